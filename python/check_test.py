"""`tiebreak.check` in a user's own tests."""

import ctypes
import json
import os
import re
import sys
import textwrap
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from tiebreak import check, kernel, replay

pytestmark = pytest.mark.usefixtures("tiebreak")
SIZES = {"length": range(1, 300), "rows": range(1, 9)}
rows = kernel("argmax", types="f32", rank=2, axis=-1, layout="rows", **SIZES)
HEAD = """
import ctypes, os, numpy as np, pytest, tiebreak
rows = tiebreak.kernel("argmax", types="f32", rank=2, axis=-1, length=range(1, 99), rows=(1, 2))
"""


@rows
def last_tie(x):
    return x.shape[1] - 1 - x[:, ::-1].argmax(1)


def failure_of(declared, **settings):
    with pytest.raises(AssertionError) as failure:
        check(declared, **{"cases": 300, **settings})
    return str(failure.value)


def write_tests(source):
    Path("test_mine.py").write_text(HEAD + textwrap.dedent(source))


def test_a_declared_function_is_still_the_function():
    assert last_tie(np.ones((1, 3))) == [2]
    assert last_tie.__name__ == "last_tie"
    with pytest.raises(TypeError, match="declare the function first"):
        check(np.argmax)


def test_with_no_arguments_a_closure_gets_the_same_calls_each_time():
    def calls():
        seen = []
        check(rows(lambda x: seen.append(hash(x.tobytes())) or x.argmax(1)))
        return seen

    first = calls()
    assert len(first) >= 5000
    assert calls() == first
    assert not os.listdir()


def test_a_failure_shows_the_smallest_input_and_a_test_that_fails_until_it_is_fixed():
    text = failure_of(last_tie)
    assert text.startswith("last_tie is wrong: argmax/wrong-value/f32/tie")
    assert "f32 [1, 2] = [0, 0]" in text
    assert re.search(r"expected +i64 \[1\] +0\n +actual +i64 \[1\] +1", text)
    scope = {"tiebreak": sys.modules["tiebreak"], "last_tie": last_tie}
    exec(text.split("A test to paste:")[1], scope)
    (pasted,) = [value for name, value in scope.items() if name.startswith("test_")]
    with pytest.raises(AssertionError, match="last_tie is wrong"):
        pasted()
    scope["last_tie"] = rows(lambda x: x.argmax(1))
    pasted()


def test_a_past_failure_comes_first_and_a_fix_clears_it():
    @rows
    def changing(x):
        seen.append(x.shape)
        return x.argmax(1) + (broken and x.shape[1] > 100)

    seen, broken = [], True
    failure_of(changing)
    seen = []
    assert "still fails on an earlier input" in failure_of(changing, cases=1)
    assert seen[0] == (1, 101)
    broken = False
    check(changing, cases=300)


def test_a_case_outside_the_limits_is_no_pass():
    case = {"format": 1, "op": "argmax", "inputs": [{"dtype": "f32", "data": [1, 2]}]}
    with pytest.raises(AssertionError, match="rank 1, which is outside its limits"):
        replay(last_tie, case)


def test_a_kernel_that_answers_nothing_does_not_pass():
    def declines(x):
        raise NotImplementedError

    assert "Nothing was compared" in failure_of(rows(declines), cases=10)


def test_a_slip_in_the_kernel_shows_its_traceback():
    text = failure_of(rows(lambda x: x.arg_max(1)))
    assert "AttributeError" in text
    assert "check_test.py" in text
    assert "_serving.py" not in text


def test_a_hang_in_python_is_shrunk_like_any_other_failure():
    text = failure_of(
        rows(lambda x: time.sleep(999 * (x.shape[1] > 6)) or x.argmax(1)), timeout=0.3, cases=30
    )
    assert "argmax/timeout" in text
    assert "f32 [1, 7]" in text


def test_what_ends_a_test_ends_the_check_and_leaves_nothing_behind():
    descriptors, finders = os.listdir("/proc/self/fd"), list(sys.meta_path)
    with pytest.raises(pytest.skip.Exception):
        check(rows(lambda x: pytest.skip("no device")))
    assert (os.listdir("/proc/self/fd"), sys.meta_path) == (descriptors, finders)


def test_it_works_in_a_thread():
    texts = []
    thread = threading.Thread(target=lambda: texts.append(failure_of(last_tie)))
    thread.start()
    thread.join()
    assert "tie" in texts[0]


def one_past(x):
    """The rows with one more element each."""
    return np.lib.stride_tricks.as_strided(x, (len(x), x.shape[1] + 1), x.strides)


@pytest.mark.parametrize("op", ["argmax", "argmin"])
def test_a_stray_read_changes_the_answer(op):
    limits = {"types": "f32", "rank": 2, "axis": -1, "rows": 1, "layout": "contiguous"}
    text = failure_of(kernel(op, **limits)(lambda x: getattr(one_past(x), op)(1)))
    assert "f32 [1, 1] = [0]" in text


@pytest.mark.parametrize("place", [lambda x: -4, lambda x: x.nbytes])
def test_a_stray_write_is_caught(place):
    @kernel("argmax", types="f32", rank=1, layout="contiguous", valid_only=True)
    def scribbles(x):
        ctypes.memset(x.ctypes.data + place(x), 0, 4)
        return x.argmax()

    assert "memory beside an operand was written" in failure_of(scribbles)


@pytest.mark.parametrize("workers", [[], ["-n", 1]], ids=["alone", "xdist"])
def test_a_crash_still_names_its_input(tiebreak, workers):
    write_tests("""
    def test_it():
        tiebreak.check(rows(lambda x: ctypes.string_at(0) if x.shape[1] == 37 else x.argmax(1)))
    """)
    output = tiebreak.pytest(*workers, status=1 if workers else -11)
    assert re.search(r"kernel ended the process, on this input:\n.*\n  x +f32 \[\d+, 37\]", output)
    case = Path(re.search(r"^  case +(.*)", output, re.MULTILINE)[1])
    assert json.loads(case.read_text())["inputs"][0]["shape"][1] == 37


def test_a_hang_in_native_code_still_names_its_input(tiebreak):
    write_tests("""
    import collections, itertools
    @rows
    def spins(x):
        return collections.deque(itertools.repeat(0), 0) if x.shape[1] == 37 else x.argmax(1)
    def test_it(): tiebreak.check(spins, timeout=0.3)
    """)
    output = tiebreak.pytest(status=-6)
    assert re.search(r"spins hung where Python cannot.*\n.*\n  x +f32 \[\d+, 37\]", output)


def test_fixtures_and_parameters_under_xdist(tiebreak):
    write_tests("""
    @pytest.fixture
    def axis(): return 1
    @pytest.mark.parametrize("error", [0, 0, 1, 2])
    def test_it(axis, error): tiebreak.check(rows(lambda x: x.argmax(axis) + error), cases=200)
    """)
    assert "2 failed, 2 passed" in tiebreak.pytest("-n", 2, status=1)
    assert len(os.listdir("tiebreak-out")) == 2


def test_a_fault_can_be_accepted_and_then_hides_no_other(tiebreak):
    source = """
    def test_it():
        argmax = lambda x: x.shape[1] - 1 - x[:, ::-1].argmax(1) + OTHER * (x.shape[1] == 40)
        tiebreak.check(rows(argmax), cases=1000, known="known.json")
    """
    write_tests(source.replace("OTHER", "0"))
    tiebreak.pytest("--tiebreak-accept")
    tiebreak.pytest()
    write_tests(source.replace("OTHER", "99"))
    assert re.search(r"x +f32 \[\d+, 40\]", tiebreak.pytest(status=1))
