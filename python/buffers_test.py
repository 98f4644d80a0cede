"""The buffers that a Python kernel gets: operands, `out`, and results in place."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from tiebreak import check, kernel

pytestmark = [pytest.mark.usefixtures("tiebreak"), pytest.mark.filterwarnings("ignore:tiebreak")]
ROWS = {"types": "f32", "rank": 2, "axis": -1, "length": range(1, 99), "rows": range(1, 4)}
PLAIN = {**ROWS, "values": "nan negative-zero"}
VECTOR = {"types": "f32", "rank": 1, "layout": "contiguous", "length": range(1, 8193)}
SCATTER = {
    "max_elements": 99,
    "types": "i32",
    "rank": 1,
    "axis": 0,
    "values": "duplicates",
    "valid_only": True,
}


def failure_of(declared, **settings):
    with pytest.raises(AssertionError) as failure:
        check(declared, **{"cases": 200, **settings})
    return str(failure.value)


def one_past(x):
    """The rows with one more element each."""
    return np.lib.stride_tricks.as_strided(x, (len(x), x.shape[1] + 1), x.strides)


@pytest.mark.parametrize("isolate", [True, False])
@pytest.mark.parametrize("op", ["argmax", "argmin"])
def test_a_stray_read_changes_the_answer(op, isolate):
    declared = kernel(op, **{**ROWS, "rows": 1}, layout="contiguous")
    text = failure_of(declared(lambda x: getattr(one_past(x), op)(1)), isolate=isolate)
    assert "f32 [1, 1] = [0]" in text


def test_a_stray_read_is_one_finding_whether_it_meets_a_margin_or_a_guard_page():
    declared = kernel("argmax", **{**ROWS, "length": (1, 2, 1024), "rows": 1}, layout="contiguous")
    text = failure_of(declared(lambda x: one_past(x).argmax(1)))
    assert text.startswith("kernel is wrong: argmax/memory/f32/page-end\n")


@pytest.mark.parametrize("aligned", [False, True])
def test_a_stray_read_that_is_not_used_meets_a_guard_page(aligned):
    @kernel("argmax", **VECTOR, aligned=aligned)
    def peeks(x):
        ctypes.string_at(x.ctypes.data + x.nbytes, 4)
        return x.argmax()

    assert failure_of(peeks, cases=300).count("\nFound: argmax/memory") == 1


@pytest.mark.parametrize("place", [lambda x: -4, lambda x: x.nbytes])
def test_a_stray_write_is_caught(place):
    @kernel("argmax", **VECTOR)
    def scribbles(x):
        ctypes.memset(x.ctypes.data + place(x), 0, 4)
        return x.argmax()

    assert "argmax/memory" in failure_of(scribbles)


def top_k(x, k, out):
    values, indices = out
    indices[...] = np.argsort(-x, 1, kind="stable")[:, :k]
    values[...] = np.take_along_axis(x, indices, 1)
    return "a launch's handle"


def sort_with_indices(x, out):
    out[...] = x.argsort(1, kind="stable")
    x.sort(1, kind="stable")


def put(x, indices, updates):
    x[indices] = updates


@pytest.mark.parametrize(
    "declared",
    [
        kernel("argmax", **ROWS)(lambda x, out: np.copyto(out, x.argmax(1))),
        kernel("argmax", types="f32 i8", profile="numpy", max_elements=99)(np.argmax),
        kernel("top_k", **PLAIN, index_dtype="i32")(top_k),
        kernel("sort", **PLAIN)(
            lambda x, out: (None, np.copyto(out[1], x.argsort(1, "stable")) or 1)
        ),
        kernel("sort", **PLAIN, in_place=True)(lambda x: x.sort(1)),
        kernel("sort", **PLAIN, in_place=True)(sort_with_indices),
        kernel("scatter_elements", **SCATTER, in_place=True)(put),
    ],
)
def test_a_right_kernel_may_write_its_results(declared):
    check(declared, cases=500)


def all_but_the_last(x, out):
    out[:-1] = x.argmax(1)[:-1]


def only_if_not_first(x, out):
    """Right on a buffer of zeros."""
    np.copyto(out, x.argmax(1), where=x.argmax(1) > 0)


def whole_blocks(x, out):
    ctypes.memset(out.ctypes.data, 0, 8 * 8)
    out[...] = x.argmax(1)


def put_and_clear(x, indices, updates):
    x[indices] = updates
    updates[...] = 0


def sort_and_clear_gaps(x):
    x.sort(1)
    if len(x) > 1 and x.strides[0] > x[0].nbytes:
        one_past(x)[0, -1] = 0


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (kernel("argmax", **ROWS)(all_but_the_last), "never written"),
        (kernel("argmax", **ROWS)(only_if_not_first), "never written"),
        (kernel("argmax", **ROWS)(lambda x, out: x.argmax(1)), "never written"),
        (kernel("argmax", **ROWS)(whole_blocks), "beside the result"),
        (kernel("sort", **PLAIN, in_place=True)(lambda x: np.sort(x, 1)[0].sort()), "wrong-value"),
        (kernel("sort", **PLAIN, in_place=True)(lambda x: x.sort(1) or x.argsort(1)), "wrong-"),
        (kernel("sort", **PLAIN, in_place=True, layout="rows")(sort_and_clear_gaps), "beside an"),
        (
            kernel("scatter_elements", **SCATTER, in_place=True)(put_and_clear),
            "operand was changed",
        ),
    ],
)
def test_a_mistake_in_writing_them_is_found(declared, message):
    assert message in failure_of(declared)


def test_each_operand_has_its_own_layout():
    seen = set()

    @kernel("gather", types="f32", axis=0, valid_only=True, layout={"indices": "contiguous"})
    def gather(x, indices):
        seen.add((x.flags.c_contiguous, indices.flags.c_contiguous))
        return x[indices]

    check(gather, cases=300, isolate=False)
    assert seen == {(True, True), (False, True)}


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"layout": {"y": "rows"}}, 'unknown operand of argmax "y"'),
        ({"layout": {"x": "row"}}, 'unknown layout "row"'),
        ({"in_place": True}, "take `out` instead"),
    ],
)
def test_a_declaration_that_makes_no_sense_is_an_error(limits, message):
    with pytest.raises(ValueError, match=message):
        check(kernel("argmax", **limits)(lambda x: None))


def test_out_is_an_error_if_the_only_result_is_in_place():
    with pytest.raises(ValueError, match='unknown parameter "out"'):
        check(kernel("scatter_elements", in_place=True)(lambda x, indices, updates, out: None))


@pytest.mark.parametrize(
    ("declared", "function"),
    [
        ('"argmax"', "f(x, out): out[WRONG:] = x.argmax(1)[WRONG:]"),
        ('"sort", in_place=True', "f(x): x[:, WRONG:].sort(1)"),
    ],
)
def test_an_export_fails_until_the_kernel_is_fixed(tiebreak, declared, function):
    target = tiebreak.adapter(f"""
    import tiebreak
    WRONG = 1
    @tiebreak.kernel({declared}, types="i32", rank=2, axis=-1, length=range(1, 9))
    def {function}
    """)
    case = tiebreak.fuzz(target, cases=50)["findings"][0]["case"]
    tiebreak("export", case, "--target", target, "--as", "python", "--out", "it.py")
    assert "expected" in tiebreak.run(sys.executable, "-I", "it.py", status=1)
    Path("it.py").write_text(re.sub("WRONG = 1", "WRONG = 0", Path("it.py").read_text()))
    tiebreak.run(sys.executable, "-I", "it.py")


def test_a_memory_contract_in_bytes(tiebreak):
    source = """
    from tiebreak import kernel
    @kernel("argmax", types="i32", rank=1, layout="contiguous", length=range(1, 99), LIMITS)
    def best(x):
        assert x.ctypes.data % 32 == 0
        np.lib.stride_tricks.as_strided(x, (len(x) + 2,)).sum()
        return x.argmax()
    """
    for limits, status in (("aligned=32, may_read_past=8", 0), ("aligned=32, may_read_past=4", 1)):
        tiebreak.fuzz(tiebreak.adapter(source.replace("LIMITS", limits)), cases=500, status=status)
