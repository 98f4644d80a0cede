"""`tiebreak.check` in a user's own tests."""

import os
import re
import sys
import textwrap
import threading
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
        check(rows(lambda x: seen.append(hash(x.tobytes())) or x.argmax(1)), isolate=False)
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
    assert "still fails on an earlier input" in failure_of(changing, cases=1, isolate=False)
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


def test_it_works_in_a_thread():
    texts = []
    thread = threading.Thread(target=lambda: texts.append(failure_of(last_tie)))
    thread.start()
    thread.join()
    assert "tie" in texts[0]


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
