"""A finding says whether it breaks a written promise."""

import json
from pathlib import Path

import pytest

MANUAL = "https://example.org/manual"
PROFILE = {
    "format": 1,
    "name": "mine",
    "extends": "open",
    "rules": [
        {"rule": "ties", "allow": ["requested"], "source": "Manual 1", "quote": "The first wins"},
        {"rule": "zeros", "allow": ["tie"], "source": "As observed", "promised": False},
    ],
    "definitions": [
        {"ops": ["argmax"], "source": "Manual 2", "quote": "Finds the largest", "link": MANUAL}
    ],
}


def finding(tiebreak, data, answer, profile="mine.json"):
    Path("mine.json").write_text(json.dumps(PROFILE))
    adapter = tiebreak.adapter(f"def argmax(x): return {answer}")
    flags = ["--target", adapter, "--profile", profile, tiebreak.case("argmax", data)]
    return tiebreak.report("replay", *flags, status=1)["findings"][0]


@pytest.mark.parametrize(
    ("data", "answer", "quote"),
    [
        ([5, 5], 1, "The first wins"),
        ([5, 4], 1, "Finds the largest"),
        ([5, 4], 2, "Finds the largest"),
    ],
)
def test_a_broken_promise_is_quoted(tiebreak, data, answer, quote):
    found = finding(tiebreak, data, answer)
    assert (found["grade"], found["promise"]["quote"]) == ("promise", quote)


@pytest.mark.parametrize(
    ("data", "answer"),
    [([5, "nan", 4], 2), ([5, "nan", 5], 2), (["nan", 1], 2), ([-0.0, 0], 1), (["-inf", 1], 0)],
)
def test_what_rests_on_no_promise_is_only_inconsistent(tiebreak, data, answer):
    found = finding(tiebreak, data, answer)
    assert (found["grade"], found["promise"]) == ("consistency", None)


@pytest.mark.parametrize("data", [[5, "nan", 4], [5, 5, "-inf"]])
def test_the_same_answer_breaks_a_promise_where_such_values_have_one(tiebreak, data):
    assert finding(tiebreak, data, 2, "strict")["grade"] == "promise"


def test_an_infinity_is_promised_by_the_words_that_cover_it(tiebreak):
    words = {"ops": ["argmax"], "covers": ["inf"], "source": "Manual 3", "quote": "-inf is least"}
    both = {**PROFILE, "definitions": [words, *PROFILE["definitions"]]}
    Path("both.json").write_text(json.dumps(both))
    assert finding(tiebreak, ["-inf", 1], 0, "both.json")["promise"]["quote"] == "-inf is least"
    assert finding(tiebreak, [0, 1], 0, "both.json")["promise"]["quote"] == "Finds the largest"


def test_a_crash_or_a_wrong_copy_needs_no_word_on_infinities(tiebreak):
    assert finding(tiebreak, ["-inf", 1], "__import__('os').abort()")["grade"] == "promise"
    adapter = tiebreak.adapter("def flip(x): return x * 0")
    flags = ["--target", adapter, "--profile=open", tiebreak.case("flip", ["-inf"])]
    assert tiebreak.report("replay", *flags, status=1)["findings"][0]["grade"] == "promise"


def test_a_wrong_answer_to_a_stray_index_cites_the_rule_for_those(tiebreak):
    adapter = tiebreak.adapter("def gather(x, indices): return x[indices * 0]")
    case = tiebreak.case("gather", [1, 2], {"dtype": "i64", "data": [7]})
    report = tiebreak.report("replay", "--target", adapter, "--profile=jax-clip", case, status=1)
    assert "clamp" in report["findings"][0]["promise"]["quote"]


def test_a_slip_in_the_adapter_has_no_grade(tiebreak):
    assert finding(tiebreak, [5, 4], "misspelt")["grade"] is None


def test_the_terminal_shows_the_grade(tiebreak):
    output = tiebreak.run("bash", "-c", finding(tiebreak, [5, 4], 1)["replay"], status=1)
    assert f'grade     promise: "Finds the largest" {MANUAL}' in output
