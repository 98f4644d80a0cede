"""A default check passes only once the whole declaration has been tried."""

import warnings

import numpy as np
import pytest

from tiebreak import check, kernel

pytestmark = pytest.mark.usefixtures("tiebreak")
ROWS = {"rank": 2, "axis": -1, "layout": "contiguous"}
SMALL = {**ROWS, "length": range(1, 300), "rows": range(1, 9)}


def failure_of(op, function, settings=None, **limits):
    with pytest.raises(AssertionError) as failure:
        check(kernel(op, **limits)(function), **settings or {})
    return str(failure.value)


def test_a_default_check_reaches_batches_and_each_threshold(capsys):
    def argmax(x):
        answer = x.argmax(1)
        seen.append((*x.shape, answer.max(initial=0)))
        return answer

    seen = []
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check(kernel("argmax", types="f32", **ROWS)(argmax), isolate=False)
    for rows, length in [(32, 128_000), (1024, 32_000), (4096, 4096), (2**24 + 1, 2)]:
        assert any(m >= rows and n >= length for m, n, _ in seen)
    assert any(answer > 2**24 and answer % 2 for _, _, answer in seen)
    assert "as rows x length: 1 x 16,777,475; " in capsys.readouterr().out


def test_a_gather_gets_a_models_table():
    def embed(x, indices):
        tables.append((*x.shape, indices.size))
        return x[indices]

    tables = []
    limits = {"rank": 2, "axis": 0, "layout": "contiguous", "valid_only": True}
    check(kernel("gather", types="i8", index_types="i32", **limits)(embed), isolate=False)
    assert any(n >= 30_000 and width >= 768 and count >= 512 for n, width, count in tables)


def test_every_listed_number_of_groups_is_sent():
    def route(scores, bias, groups):
        seen.add(groups)
        at = (scores.astype("f8") + bias).argmax(1)[:, None]
        return np.take_along_axis(scores, at, 1), at

    seen = set()
    limits = {"k": 1, "groups": (1, 2, 4, 8), "groups_kept": 1, "values": "finite"}
    declared = kernel("grouped_top_k", profile="pytorch", types="f32", max_elements=2048, **limits)
    with pytest.warns(UserWarning, match="ended before its plan"):
        check(declared(route), cases=12, isolate=False)
    assert seen == {1, 2, 4, 8}


@pytest.mark.parametrize(
    ("declines", "named"),
    [
        (lambda x, k: x.dtype.name == "bfloat16", "bf16 was"),
        (lambda x, k: k == 8, "k = 8 was"),
        (lambda x, k: k == 2 and x.dtype == "f2", "f16 with k = 2 was"),
        (lambda x, k: x.shape[1] > 256, "length 299"),
        (lambda x, k: x.shape[1] == 37, "length 37 was"),
    ],
)
def test_what_is_declared_must_be_answered(declines, named):
    def top_k(x, k):
        if declines(x, k):
            raise NotImplementedError("not built")
        return None, x.shape[1] - 1 - np.argsort(x[:, ::-1].astype("f4"), 1, "stable")[
            :, : -k - 1 : -1
        ]

    text = failure_of("top_k", top_k, {"cases": 3000}, types="f16 bf16 f32", k=(1, 2, 8), **SMALL)
    assert f"every call with {named}" in text
    assert "1 finding in" in text


def test_what_was_left_to_default_may_be_unsupported(capsys):
    def argmax(x):
        if x.dtype.kind != "f" or not x.flags.c_contiguous or len(x) % 2 or np.isnan(x).any():
            raise NotImplementedError
        return x.argmax(1)

    check(kernel("argmax", rank=2, axis=-1, length=range(8, 99, 8), max_elements=5000)(argmax))
    assert "Not tried for argmax, being unsupported: bf16; " in capsys.readouterr().out


def test_an_unanswered_type_can_be_accepted_and_hides_no_other(tiebreak):
    source = """
    import tiebreak
    @tiebreak.kernel("argmax", types="f16 f32 f64", rank=1)
    def argmax(x):
        if x.itemsize in SIZES: raise NotImplementedError
        return x.argmax()
    """
    known = ("--known", "known.json")
    one = tiebreak.adapter(source.replace("SIZES", "[2]"))
    tiebreak.fuzz(one, *known, "--accept", cases=300, status=0)
    assert len(tiebreak.fuzz(one, *known, cases=300, seed=2, status=0)["known"]) == 1
    two = tiebreak.adapter(source.replace("SIZES", "[2, 8]"), "two.py")
    assert "f64" in tiebreak.fuzz(two, *known, cases=300)["findings"][0]["detail"]


def test_a_call_that_meets_a_known_fault_is_tried_again_without_it(tiebreak):
    source = """
    TYPES = "f32"
    def argmax(x, axis):
        wide = SECOND and x.ndim == 2 and min(x.shape) >= 32 and not np.isnan(x).any()
        return np.argmax(np.where(np.isnan(x), -np.inf, x), axis) + wide
    """
    flags = {"cases": 40, "elements": 200_000}
    known = ("--known", "known.json")
    tiebreak.fuzz(
        tiebreak.adapter(source.replace("SECOND", "False")), *known, "--accept", **flags, status=0
    )
    report = tiebreak.fuzz(tiebreak.adapter(source.replace("SECOND", "True")), *known, **flags)
    assert "nan" not in report["findings"][0]["signature"]


def test_a_plan_whose_calls_meet_a_known_fault_still_ends(tiebreak):
    adapter = tiebreak.adapter("""
    import tiebreak
    @tiebreak.kernel("scatter_elements", types="i32", rank=2, axis=1, reduction="add",
                     layout="contiguous", length=range(1, 65), rows=range(1, 9), valid_only=True)
    def adds_once(x, indices, updates):
        x = x.copy()
        x[np.arange(len(indices))[:, None], indices] += updates
        return x
    """)
    flags = ("fuzz", "--target", adapter, "--plan", "--known", "known.json", "--max-elements", 300)
    tiebreak.fuzz(adapter, "--known", "known.json", "--accept", cases=100, status=0)
    assert "as each such call met a known fault" in tiebreak(*flags, "--seed", 2)


def test_a_small_error_in_a_long_loss_is_seen():
    def sums_in_bf16(x, target):
        z = x - x.max(1, keepdims=True)
        total = np.exp(z).sum(1, keepdims=True).astype("bfloat16").astype("f4")
        return np.log(total) - np.take_along_axis(z, target, 1)

    limits = {"types": "f32", "length": 128_256, "rows": 1, "valid_only": True, **ROWS}
    text = failure_of("softmax_cross_entropy", sums_in_bf16, {"cases": 30}, **limits)
    assert "error-bound" in text


def test_a_plan_that_is_not_completed_is_inconclusive_and_names_what_is_left():
    def declines(x):
        raise NotImplementedError

    text = failure_of("argmax", declines, types="f16 f32", **ROWS, length=20_000, rows=(8, 9))
    assert "was not tested enough to pass" in text
    assert "as no such call could be compared: f32; f16; " in text


def test_a_short_run_warns_of_what_is_left():
    with pytest.warns(UserWarning, match=r"ended before its plan did: rows .*; and \d\d more"):
        check(kernel("argmax", types="f32", **ROWS)(lambda x: x.argmax(1)), cases=30)


def test_a_kernel_that_compiles_for_each_shape_gets_few():
    def argmax(x):
        seen.add((x.shape, x.dtype))
        return x.astype("f4").argmax(1)

    seen = set()
    limits = {"types": "f16 bf16 f32", "length": range(64, 2**20, 64), "max_elements": 2**21}
    check(kernel("argmax", compiles="per-shape", **ROWS, **limits)(argmax), isolate=False)
    assert 20 < len(seen) <= 100


@pytest.mark.parametrize(
    ("op", "limits", "message"),
    [
        ("top_k", {"k": (1, 64), "length": range(1, 33)}, "no valid call .* has k = 64"),
        ("top_k", {"k": 8, "length": (8, 16), "rank": (0, 2)}, "no valid call .* has rank 0"),
        ("top_k", {"k": 1, "shapes": [(9, 99)], "max_elements": 500}, "own max_elements"),
        ("grouped_top_k", {"k": 1, "groups": (2, 3), "length": 64}, "has groups = 3"),
        ("grouped_top_k", {"k": 1, "types": "f32 i32"}, "does not take i32"),
    ],
)
def test_a_declaration_that_cannot_be_met_is_an_error_before_any_call(op, limits, message):
    def never(x, bias=None, k=1, groups=1):
        pytest.fail("it was called")

    function = never if op == "grouped_top_k" else lambda x, k: never(x)
    with pytest.raises(ValueError, match=message):
        check(kernel(op, **limits)(function))
