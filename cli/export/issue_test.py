"""Reads what `tiebreak export --as issue` writes, and runs its script."""

import json
import re
import sys
from pathlib import Path

import pytest

HOSTILE = "<img src=x> [a](b) @all ```"


def export(tiebreak, case, target, *flags):
    tiebreak(
        "export", case, "--as", "issue", "--target", target, *flags, "--out", "issue.md", "--force"
    )
    return Path("issue.md").read_text()


def run_script(tiebreak, issue, status=0):
    (script,) = re.findall(r"^(`{3,})python\n(.*?)^\1$", issue, re.DOTALL | re.MULTILINE)
    Path("script.py").write_text(script[1])
    return script[1], tiebreak.run(sys.executable, "-I", "script.py", status=status).strip()


def last_tie_profile(**citation):
    """NumPy breaks it."""
    rule = {"rule": "ties", "allow": ["last"], "source": "The manual", **citation}
    profile = {"format": 1, "name": "last", "extends": "numpy", "rules": [rule]}
    Path("last.json").write_text(json.dumps(profile))
    return "--profile=last.json"


def test_a_library_gets_a_few_lines_in_its_own_api(tiebreak):
    profile = last_tie_profile(quote="The last one wins.", link="https://example.org/argmax")
    issue = export(tiebreak, tiebreak.case("argmax", [3, 3]), "numpy", profile)
    assert issue.startswith("# `argmax` gives a wrong result on f32 (tie)\n")
    assert re.search(r"NumPy \d.*, Python 3", issue)
    assert "> The last one wins.\n\nSource: The manual <https://example.org/argmax>" in issue
    assert "| See below | `i64 [] = [0]` |" in issue
    script, output = run_script(tiebreak, issue)
    assert "np.argmax(x" in script
    assert "def " not in script
    assert len(script.splitlines()) <= 8
    assert f"It prints:\n\n```text\n{output}\n```" in issue


@pytest.mark.parametrize("strides", [[1, 2], [-1, 3], [0, 1]])
def test_the_script_keeps_the_layout(tiebreak, strides):
    x = {"dtype": "f32", "shape": [2, 2], "strides": strides, "data": [3, 3, 3, 3]}
    issue = export(tiebreak, tiebreak.case("argmax", x), "numpy", last_tie_profile())
    script, _ = run_script(tiebreak, issue)
    Path("strides.py").write_text(f"{script}print(x.strides)")
    assert str(tuple(4 * s for s in strides)) in tiebreak.run(sys.executable, "strides.py")


def test_the_wrong_cell_of_a_long_result_is_shown(tiebreak):
    x = {"dtype": "f32", "shape": [2000, 1], "fill": 1}
    adapter = tiebreak.adapter("def flip(x): return x + (np.arange(2000) == 1234)[:, None]")
    assert re.search(r"at +1232 +1233 +1234 ", export(tiebreak, tiebreak.case("flip", x), adapter))
    x = {"dtype": "f32", "shape": [2000, 2], "fill": 1, "set": [[2 * i, 0] for i in range(1234)]}
    case = tiebreak.case("argmax", x, attrs={"axes": [1]})
    assert "result[1234] is 0" in export(tiebreak, case, "numpy", last_tie_profile())


def test_an_inconsistency_comes_with_an_answer_that_it_contradicts(tiebreak):
    adapter = tiebreak.adapter("def reduce_max(x): return x[-1]")
    case = tiebreak.case("reduce_max", [5, "nan", 4])
    issue = export(tiebreak, case, adapter, "--profile=open")
    assert "| `f32 [] = [nan]` | `f32 [] = [4]` |" in issue
    assert "No written promise" in issue
    assert "`f32 [3] = [5, 4, nan]`, it gives `f32 [] = [nan]`" in issue
    assert "actual   np.float32(4.0)" in run_script(tiebreak, issue, status=1)[1]


def test_text_stays_text(tiebreak):
    adapter = tiebreak.adapter(f"def argmax(x): raise ValueError({HOSTILE!r})")
    issue = export(tiebreak, tiebreak.case("argmax", [3]), adapter)
    assert HOSTILE in run_script(tiebreak, issue, status=1)[1]
    assert not re.search(r"(?<!\\)(<img|\[a\]|@all)", issue.rpartition("````")[2])
    profile = last_tie_profile(quote=HOSTILE, link=f"https://{HOSTILE}")
    issue = export(tiebreak, tiebreak.case("argmax", [3, 3]), "numpy", profile)
    assert not re.search(r"(?<!\\)(<img|\[a\]|@all)", issue)


def test_native_code_gets_its_case_and_a_command(tiebreak):
    issue = export(tiebreak, tiebreak.case("argmax", [3, 3]), "reference", last_tie_profile())
    assert "f32 [2] = [3, 3]" in issue
    assert "replay --target reference --profile last.json case.json" in issue


def test_a_case_that_passes_is_no_issue(tiebreak):
    output = tiebreak("export", tiebreak.case("argmax", [3]), "--as", "issue", status=2)
    assert "nothing to report" in output
