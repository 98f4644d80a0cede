"""One cause is one finding, and what is said of it is true."""

import json
from pathlib import Path

import pytest


def argmax_of(tiebreak, answer, types="f32"):
    return tiebreak.adapter(f"""
    import itertools, time
    TYPES = "{types}"
    calls = itertools.count(1)
    def argmax(x, axis):
        n, best = x.shape[axis], np.argmax(x, axis)
        return {answer}
    """)


@pytest.mark.parametrize(
    ("answer", "types"),
    [
        ("np.argmax(x.view('i2'), axis)", "f16"),
        ("np.argmax(x.view('u2'), axis)", "f16"),
        ("np.where((x > -np.inf).any(axis), best, n)", "f16 f32"),
        ("np.argmax(x.astype('f2'), axis)", "f32 f64"),
        ("np.argmax(np.abs(x), axis)", "f16 f32 i32"),
        ("np.argmax(x.take(range(n - n % 8 or n), axis), axis)", "f16 f32 i8"),
        ("np.argmax(x.view(x.dtype.str.replace('u', 'i')), axis)", "u8 u16 u32 u64"),
        ("np.argmax(np.maximum(x, np.finfo(x.dtype).tiny), axis)", "f32 f64"),
        ("best if n % 100 != 33 else {}[n]", "f32"),
        ("np.where(x.max(axis) == 0, -1, best)", "u8 u16 u32 u64"),
        ("np.lib.stride_tricks.as_strided(x, None, x.copy().strides).argmax(axis)", "f32"),
    ],
)
def test_one_mistake_is_one_finding(tiebreak, answer, types):
    report = tiebreak.fuzz(argmax_of(tiebreak, answer, types), cases=600)
    assert len(report["findings"]) == 1, [f["signature"] for f in report["findings"]]


def test_wrong_answers_with_nan_at_several_lengths_are_one_finding_that_hides_no_other(tiebreak):
    answer = "np.where((x != x).any(axis), int(n > 40), best)"
    flags = ("--known=known.json",)
    adapter = argmax_of(tiebreak, answer)
    (finding,) = tiebreak.fuzz(adapter, *flags, "--accept", cases=700, status=0)["findings"]
    assert finding["explanation"] == "mishandles NaN"
    tiebreak.fuzz(adapter, *flags, cases=700, seed=2, status=0)
    (finding,) = tiebreak.fuzz(argmax_of(tiebreak, f"{answer} * (n != 9)"), *flags)["findings"]
    assert finding["signature"] == "argmax/wrong-value/f32/length-9"


def test_a_nan_that_a_fault_does_not_need_is_taken_out(tiebreak):
    adapter = argmax_of(tiebreak, "np.nan_to_num(x, nan=-np.inf)[:2].argmax()")
    case = tiebreak.case("argmax", [0, "nan", 1])
    report = tiebreak.report("shrink", case, "--target", adapter, "--profile=open", status=1)
    assert report["findings"][0]["signature"] == "argmax/wrong-value/f32"


@pytest.mark.parametrize(
    ("op", "answer"),
    [
        ("flip", "np.flip(x, axis) + 0"),
        ("sort", "np.sort(x, axis) + 0, None"),
        ("sort", "np.sort(x, axis) + 0, np.argsort(x, axis, kind='stable')"),
        ("nth_element", "np.partition(x, k, axis) + 0, None"),
    ],
)
def test_a_changed_sign_of_zero_is_one_finding_that_a_profile_may_allow(tiebreak, op, answer):
    parameters = "x, axis, k" if op == "nth_element" else "x, axis"
    adapter = tiebreak.adapter(f'TYPES = "f32 f64"\ndef {op}({parameters}): return {answer}')
    (finding,) = tiebreak.fuzz(adapter, cases=600)["findings"]
    assert finding["explanation"] == "changes the sign of a zero"
    rule = {"rule": "zero_sign", "allow": ["any"], "source": "Ours"}
    profile = {"format": 2, "name": "mine", "extends": "numpy", "rules": [rule]}
    Path("mine.json").write_text(json.dumps(profile))
    tiebreak.fuzz(adapter, "--profile=mine.json", cases=600, status=0)
    tiebreak.adapter(Path(adapter).read_text().replace("+ 0", "* 0"))
    tiebreak.fuzz(adapter, "--profile=mine.json", cases=50)


def test_faults_at_other_lengths_have_other_signatures(tiebreak):
    adapter = argmax_of(tiebreak, "best * (n != 9) * (n < 100)")
    signatures = {finding["signature"] for finding in tiebreak.fuzz(adapter)["findings"]}
    assert signatures == {"argmax/wrong-value/f32/small", "argmax/wrong-value/f32/length-9"}


@pytest.mark.parametrize(
    ("lengths", "words"),
    [
        ("n >= 96", "passes at 95 elements, fails at 96"),
        ("n == 96", "fails at 96 elements, but not at 95 or 97"),
        ("n >= 96 and n % 32 == 0", "fails at 96 elements and every 32 after, but not at 95 or 97"),
        ("96 <= n < 110", "fails at 96 to 109 elements, but not at 95 or 110"),
    ],
)
def test_a_threshold_is_told_from_other_lengths(tiebreak, lengths, words):
    adapter = argmax_of(tiebreak, f"best * (not ({lengths}))")
    case = tiebreak.case("argmax", list(range(96)))
    (finding,) = tiebreak.report("shrink", case, "--target", adapter, status=1)["findings"]
    assert finding["threshold"] == words


@pytest.mark.parametrize("period", [50, 500])
def test_a_hang_now_and_then_is_a_finding(tiebreak, period):
    adapter = argmax_of(tiebreak, f"time.sleep(999) if next(calls) % {period} == 0 else best")
    report = tiebreak.fuzz(adapter, "--timeout", 1, cases=period + 20, elements=20)
    (finding,) = report["findings"]
    assert (finding["kind"], finding["flaky"]) == ("timeout", True)


def test_a_wrong_loss_is_shown_on_a_case_where_it_is_plainly_wrong(tiebreak):
    adapter = tiebreak.adapter("""
    def softmax_cross_entropy(x, target):
        if x.ndim != 1 or target.ndim or x.any(): raise NotImplementedError
        return float(np.log(x.size) + 1e-8 * x.size**3)
    """)
    target = {"dtype": "i64", "shape": [], "data": [0]}
    case = tiebreak.case("softmax_cross_entropy", [0] * 1000, target)
    (finding,) = tiebreak.report("shrink", case, "--target", adapter, status=1)["findings"]
    (length,) = json.loads(Path(finding["case"]).read_text())["inputs"][0]["shape"]
    barely_wrong = tiebreak.case("softmax_cross_entropy", [0] * (length // 2), target)
    assert length < 1000
    tiebreak("replay", "--target", adapter, barely_wrong, status=1)


def test_an_unshrunk_finding_is_marked_in_every_report(tiebreak):
    adapter = argmax_of(tiebreak, "time.sleep(0.01) or best * 0")
    case = tiebreak.case("argmax", list(range(200)))
    flags = ("--time", 0.001, "--report", "r.xml", "--report", "r.html")
    assert "unshrunk" in tiebreak("shrink", case, "--target", adapter, *flags, status=1)
    assert "unshrunk" in Path("r.xml").read_text()
    assert "unshrunk" in Path("r.html").read_text()


def test_replay_groups_its_files_and_is_quiet_about_those_that_pass(tiebreak, last_tie):
    Path("cases").mkdir()
    for number in range(300):
        row = [number, 1000, *range(number % 40), 1000 if number % 3 else 0]
        tiebreak.case("argmax", row, name=f"cases/{number}.json")
    output = tiebreak("replay", "--target", last_tie, "cases", "--report", "r.json", status=1)
    (finding,) = json.loads(Path("r.json").read_text())["findings"]
    assert finding["count"] == 200
    assert len(output.splitlines()) < 30
