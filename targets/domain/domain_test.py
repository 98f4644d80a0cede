"""Declared limits steer every call: those of the plan, the search, the laws and the shrinker."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tiebreak import check, kernel

pytestmark = pytest.mark.usefixtures("tiebreak")
ROWS = {"rank": 2, "axis": -1, "layout": "contiguous"}


def calls_to(op, function, cases=1000, **limits):
    """What a kernel that passes was given."""
    calls = []

    def watched(*operands, **attrs):
        calls.append(([(x.shape, x.strides, x.dtype.name) for x in operands], attrs))
        return function(*operands, **attrs)

    watched.__wrapped__ = function
    check(
        kernel(op, **{"profile": "numpy", "types": "f32", **limits})(watched),
        cases=cases,
        isolate=False,
    )
    return calls


def smallest_failure(declared, cases=1000):
    with pytest.raises(AssertionError) as failure:
        check(declared, cases=cases)
    assert "1 finding in" in str(failure.value)
    lines = [line.split(None, 1) for line in str(failure.value).splitlines() if line[:3] == "  c"]
    return json.loads(Path(dict(lines)["case"]).read_text()), str(failure.value)


def test_no_stride_of_a_non_overlapping_layout_is_zero_or_negative():
    calls = calls_to("argmax", lambda x: x.argmax(), rank=1, layout="non-overlapping", cases=400)
    strides = {strides[0] for (((length,), strides, _),), _ in calls if length > 1}
    assert min(strides) == 4 < max(strides)


def test_a_gather_that_rules_out_duplicates_gets_none(capsys):
    def take(x, indices):
        taken = np.arange(len(x))[indices]
        return x[indices] if len(set(taken.flat)) == taken.size else x[indices] + 1

    calls_to("gather", take, values="duplicates", axis=0, valid_only=True, cases=400)
    assert "unsupported" not in capsys.readouterr().out


def test_a_range_in_a_window_stands_for_each_of_its_numbers():
    def pool(x, window):
        windows = np.lib.stride_tricks.sliding_window_view(x, window)
        return windows.reshape(*windows.shape[:2], -1).argmax(2)

    limits = {"padding": ((0, 0), (0, 0)), "valid_only": True, "max_elements": 300}
    calls = calls_to("argmax_pool", pool, window=(range(1, 3), range(1, 10)), **limits)
    assert {tuple(attrs["window"]) for _, attrs in calls} == {
        (rows, columns) for rows in (1, 2) for columns in range(1, 10)
    }


def test_the_calls_that_valid_only_keeps_out_are_named(capsys):
    calls_to("gather", lambda x, i: x[i], axis=0, profile="pytorch", valid_only=True, cases=100)
    assert "as only valid calls are made: empty_tensor, negative_index" in capsys.readouterr().out


def test_every_call_is_inside_and_every_boundary_is_reached(capsys):
    lengths, rows = range(64, 4097, 64), (1, 3, 8)
    calls = calls_to(
        "argmax",
        lambda x, axis: x.argmax(axis),
        **ROWS,
        length=lengths,
        rows=rows,
        types="f16 bf16",
        shapes=[(3, 1984)],
        cases=3000,
    )
    shapes = {operands[0][0] for operands, _ in calls}
    assert {n for _, n in shapes} <= set(lengths)
    assert len({n for _, n in shapes}) > 40
    assert {m for m, _ in shapes} == set(rows)
    assert {(1, 64), (8, 64), (1, 4096), (8, 4096), (3, 1984)} <= shapes
    assert all(attrs == {"axis": -1} for _, attrs in calls)
    assert all(strides == (2 * shape[1], 2) for [(shape, strides, _)], _ in calls)
    assert len(calls) > 3000  # The laws made the others.
    summary = capsys.readouterr().out
    assert "Largest calls, as rows x length: 8 x 4,096." in summary


@pytest.mark.parametrize(
    ("layout", "allowed", "reached"),
    [
        ("rows", lambda n, pitch, step: step == 4 and pitch >= 4 * n, lambda n, p, s: p > 4 * n),
        ("positive", lambda n, pitch, step: min(pitch, step) >= 0, lambda n, p, s: s > p),
        ("any", lambda *_: True, lambda n, pitch, step: step < 0),
    ],
)
def test_layouts(layout, allowed, reached):
    calls = calls_to("reduce_max", lambda x: x.max(1), rank=2, axis=1, layout=layout)
    layouts = [(shape[1], *strides) for [(shape, strides, _)], _ in calls if all(shape)]
    assert all(allowed(*each) for each in layouts)
    assert any(reached(*each) for each in layouts)


@pytest.mark.parametrize(
    ("kind", "test"),
    [
        ("nan", np.isnan),
        ("inf", np.isinf),
        ("finite", lambda x: ~np.isfinite(x)),
        ("denormal", lambda x: (x != 0) & (abs(x) < np.finfo("f4").tiny)),
        ("negative-zero", lambda x: (x == 0) & np.signbit(x)),
        ("negative", lambda x: x < 0),
    ],
)
def test_values(kind, test):
    def argmin(x, axis):
        seen.append(test(x).any())
        return x.argmin(axis)

    for limits in ({"values": kind}, {}):
        seen = []
        calls_to("argmin", argmin, cases=400, max_elements=2**17, **limits)
        assert any(seen) == (not limits)


def test_valid_only_and_the_kinds_of_index():
    def scatter(x, indices, updates, reduction):
        in_range = ((indices >= 0) & (indices < x.shape[1])).all()
        fine.append(in_range and all(len(set(row)) == len(row) for row in indices.tolist()))
        result = x.copy()
        ufunc = {"add": np.add, "mul": np.multiply}[reduction]
        ufunc.at(result, (np.arange(len(indices))[:, None], indices), updates)
        return result

    fine = []
    limits = {"values": "negative-index duplicates", "valid_only": True, "types": "i32"}
    calls = calls_to(
        "scatter_elements", scatter, **ROWS, **limits, reduction=("add", "mul"), length=(5, 12)
    )
    assert all(fine)
    assert {attrs["reduction"] for _, attrs in calls} == {"add", "mul"}


def max_pool_2x2(x):
    rows, columns = (x.shape[axis] // 2 for axis in (2, 3))
    cells = [x[:, :, i : 2 * rows : 2, j : 2 * columns : 2] for i in (0, 1) for j in (0, 1)]
    return np.argmax(cells, 0)


def cross_entropy(x, target):
    shifted = x.astype("f8") - x.max(1, keepdims=True)
    loss = np.log(np.exp(shifted).sum(1, keepdims=True)) - np.take_along_axis(shifted, target, 1)
    return loss.astype(x.dtype)


def last_argmax(x):
    return (x.shape[1] - 1 - x[:, ::-1].argmax(1, keepdims=True)).astype("i4")


WINDOWS = {"window": (1, 1, 2, 2), "stride": (1, 1, 2, 2), "padding": ((0, 0),) * 4}
LAST = {"tie": "last", "keepdims": True, "index_dtype": "i32", "profile": "strict"}


@pytest.mark.parametrize(
    ("op", "function", "limits"),
    [
        ("argmax", last_argmax, {**ROWS, **LAST, "length": (50, 200_000)}),
        ("argmax", lambda x, axis: x.argmax(axis), {"rank": (3, 4), "rows": 12, "axis": (1, -1)}),
        ("reduce_min", lambda x, axes: x.min(axes), {"length": range(6, 999, 6)}),
        ("reduce_min", lambda x: x.min((1, 2)), {"axes": (1, 2), "rank": 3}),
        ("gather", lambda x, i: x[i], {"rank": 2, "rows": 768, "valid_only": True}),
        ("argmax_pool", max_pool_2x2, {**WINDOWS, "valid_only": True, "profile": "strict"}),
        ("softmax_cross_entropy", cross_entropy, {**ROWS, "length": 100, "valid_only": True}),
        (
            "unravel",
            lambda i: np.stack(divmod(i, 7), -1),
            {
                "shape": (9, 7),
                "valid_only": True,
                "values": "negative-index",
                "types": "i64",
                "index_types": "i64",
            },
        ),
    ],
)
def test_a_narrow_kernel_of_each_family_has_nearly_every_call_compared(
    capsys, op, function, limits
):
    calls_to(op, function, cases=400, **limits)
    counts = re.search(rf"Compared 400 calls of {op}.*", capsys.readouterr().out)[0]
    assert not re.search(r"\b([2-9]\d|[\d,]{3,}) unsupported", counts)


@pytest.mark.parametrize(
    ("length", "wrong", "shape", "size"),
    [
        (range(96, 10**6, 96), lambda x: x.shape[1] > 1000, [2, 1056], "passes at 960 elements"),
        (range(64, 9999, 64), lambda x: x.shape[1] % 256 == 128, [2, 128], "and every 256 after"),
        ((100, 3000, 50257), lambda x: x.shape[1] > 100, [2, 3000], "passes at 100 elements"),
        ((128, 4096), lambda x: np.isnan(x).any(), [2, 128], ""),
    ],
)
def test_the_smallest_failure_is_the_smallest_that_the_kernel_takes(length, wrong, shape, size):
    @kernel("argmax", types="f32", **ROWS, length=length, rows=range(2, 99, 2))
    def narrow(x):
        assert x.shape[1] in length
        assert len(x) % 2 == 0
        return x.argmax(1) - wrong(x) * x.size

    case, text = smallest_failure(narrow)
    assert case["inputs"][0]["shape"] == shape
    assert size in text


def test_a_fault_at_one_declared_shape_is_found_in_a_short_run():
    @kernel("argmax", types="f32", **ROWS, shapes=[(7, 3000), (4, 50257)])
    def special(x):
        return x.argmax(1) + (x.shape == (4, 50257))

    assert smallest_failure(special, cases=100)[0]["inputs"][0]["shape"] == [4, 50257]


def test_a_shape_that_was_not_tried_fails_the_run():
    @kernel("argmax", types="f32", **ROWS, shapes=[(7, 3000)])
    def argmax(x):
        return x.argmax(1)

    with pytest.raises(AssertionError, match=r"Not tried for argmax.*shape \[7, 3000\]"):
        check(argmax, cases=1)


def test_a_declared_shape_must_be_answered():
    @kernel("argmax", types="f32", **ROWS, shapes=[(7, 3000)])
    def declines(x):
        if x.shape == (7, 3000):
            raise NotImplementedError
        return x.argmax(1)

    with pytest.raises(AssertionError, match=r"every call with shape \[7, 3000\] was unsupported"):
        check(declines, cases=200)


def test_an_end_past_the_limit_on_elements_is_a_warning():
    with pytest.warns(UserWarning, match="past the limit on elements: length 1073741823"):
        calls_to("argmax", lambda x: x.argmax(), cases=200, rank=1, length=range(1, 2**30))


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"lenght": 4}, 'unknown limit of argmax "lenght"; the choices are: rank, length'),
        ({"k": 4}, 'unknown limit of argmax "k"'),
        ({"layout": "contigous"}, "the choices are: contiguous, rows, non-overlapping, positive"),
        ({"values": "nans"}, 'unknown kind of value "nans"'),
        ({"arrays": "pytorch"}, "the choices are: numpy, torch, jax"),
        ({"device": "cuda"}, 'NumPy has no device "cuda"'),
        ({"types": "fp16"}, 'unknown type "fp16"'),
        ({"tie": "least"}, "the choices are: first, last"),
        ({"tie": ("first", "last")}, "tie has several values, but the kernel has no parameter"),
        ({"length": range(9, 3)}, "length: the range is empty"),
        ({"length": ()}, "length: it allows nothing"),
        ({"length": "64"}, "length: expected"),
        ({"rows": -1}, "rows: -1 is negative"),
        ({"rank": 9}, "rank: 9 is past the limit of 8"),
        ({"rank": 2, "axis": 2}, "axis 2 is outside data of rank 2"),
        ({"rank": 1, "rows": 4}, "has one row, not 4"),
        ({"rank": 2, "shapes": [(4,)]}, r"the shape \[4\] does not have rank 2"),
        ({"axis": -1, "length": 64, "shapes": [(64, 65)]}, "outside the declared axis, length"),
        ({"shapes": (8, 64)}, "expected a list of shapes"),
        ({"shapes": [(2**20, 2**20)]}, r"2\^28 elements"),
    ],
)
def test_bad_limits_are_refused_before_any_call(limits, message):
    with pytest.raises(ValueError, match=message):
        check(kernel("argmax", **limits)(lambda x, axis: pytest.fail("it was called")))
