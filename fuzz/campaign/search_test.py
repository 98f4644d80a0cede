"""Where a run spends its calls: learnt domains, laws, model shapes and each operator's share."""

import pytest

NARROW_POOL = """
import tiebreak

@tiebreak.kernel("max_pool", profile="pytorch", types="f32 f64")
def max_pool2d(x, window, stride, dilation, padding, border, index):
    if x.ndim != 4 or not x.size or (border, index) != ("ignore", "plane") or not padding:
        raise NotImplementedError
    (kh, kw), (sh, sw), ((ph, after_h), (pw, after_w)) = window[2:], stride[2:], padding[2:]
    if set(dilation) != {1} or (ph, pw) != (after_h, after_w) or 2 * ph > kh or 2 * pw > kw:
        raise NotImplementedError
    if window[:2] + stride[:2] + padding[0] + padding[1] != (1,) * 4 + (0,) * 4:
        raise NotImplementedError
    padded = np.pad(x, padding, constant_values=-np.inf)
    cells = np.lib.stride_tricks.sliding_window_view(padded, (kh, kw), (2, 3))[:, :, ::sh, ::sw]
    cells = cells.reshape(*cells.shape[:4], -1)
    return np.take_along_axis(cells, cells.argmax(-1)[..., None], -1)[..., 0], None
"""
NARROW_ARGMAX = """
def argmax(x, axis):
    if x.ndim != 2 or axis % 2 != 1 or not x.flags.c_contiguous or not x.size or x.shape[1] % 64:
        raise NotImplementedError
    return x.argmax(1)
"""


def share_compared(operator):
    compared = sum(operator["compared"].values())
    return compared / (compared + sum(operator["unsupported"].values()))


@pytest.mark.parametrize(
    ("source", "op", "learnt"),
    [(NARROW_POOL, "max_pool", "dilation"), (NARROW_ARGMAX, "argmax", "x permuted")],
    ids=["pool", "argmax"],
)
def test_an_undeclared_domain_is_learnt(tiebreak, source, op, learnt):
    report = tiebreak.fuzz(tiebreak.adapter(source), cases=2500, elements=5000, status=0)
    operator = report["targets"][0]["operators"][op]
    assert share_compared(operator) > 0.6
    assert learnt in operator["learnt"]
    assert 0 < operator["steered"] < report["cases"] + sum(operator["unsupported"].values())


def test_a_second_domain_is_still_found_once_the_first_is_learnt(tiebreak):
    source = """
    def argmax(x, axis):
        if x.ndim == 4 and axis % 4 == 1 and x.size and x.dtype == np.float32:
            return x.shape[1] - 1 - x[:, ::-1].argmax(1)
        if x.ndim != 2 or axis % 2 != 1:
            raise NotImplementedError
        return x.argmax(1)
    """
    report = tiebreak.fuzz(tiebreak.adapter(source), cases=5000, elements=2000)
    assert {finding["kind"] for finding in report["findings"]} == {"wrong-value"}


def test_laws_get_their_share_and_are_listed(tiebreak):
    adapter = tiebreak.adapter("def argmax(x, axis):\n    return x.argmax(axis)")
    target = tiebreak.fuzz(adapter, "--profile", "onnx", "--ops", "argmax", status=0)["targets"][0]
    laws = target["laws"]
    assert target["law_checks"] == sum(law["checked"] for law in laws.values())
    assert target["law_checks"] * 10 >= target["cases"]
    assert min(laws[name]["checked"] for name in ("layout", "repeat", "transpose")) > 10
    assert laws["flip"]["checked"] == 0 < laws["flip"]["inapplicable"]  # It takes no `tie`.
    assert laws["gather-argmax"]["checked"] >= 600
    assert "scatter-gather" not in laws


def test_a_fast_path_for_wide_rows_is_reached(tiebreak):
    source = """
    def gather(x, indices, axis):
        result = x.take(indices, axis)
        if x.ndim == 2 and axis % 2 == 0 and x.shape[1] > 4096 and x.shape[1] % 32 == 0:
            result[..., x.shape[1] // 1024 * 1024 :] = 0
        return result
    """
    report = tiebreak.fuzz(tiebreak.adapter(source), cases=5000, elements=100_000)
    (finding,) = report["findings"]
    assert finding["threshold"].startswith("fails at 4128 elements and every 32 after")
    pairs = report["targets"][0]["operators"]["gather"]["workloads"]["pairs"]
    assert pairs["possible"] / 2 < pairs["met"] <= pairs["possible"]


def test_an_operator_that_always_fails_starves_no_other(tiebreak):
    source = """
    def argmax(x, axis):
        return x.argmax(axis) + 1
    def argmin(x, axis):
        return x.argmin(axis)
    def flip(x, axes):
        return np.flip(x, axes)
    """
    operators = tiebreak.fuzz(tiebreak.adapter(source), cases=3000)["targets"][0]["operators"]
    counts = [sum(operators[op]["compared"].values()) for op in ("argmax", "argmin", "flip")]
    assert max(counts) < 1.5 * min(counts)
