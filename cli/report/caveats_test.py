"""Nothing that went untested passes quietly."""

import signal
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

RIGHT = "def argmax(x, axis): return np.argmax(x, axis)\n"
UNWRITTEN = "def argmin(x, axis): raise NotImplementedError('not yet')\n"


def gather_that(tiebreak, refuses):
    return tiebreak.adapter(f"""
    def gather(x, indices, axis):
        if ((indices < -x.shape[axis]) | (indices >= x.shape[axis])).any():
            {refuses}
        return x.take(indices, axis)
    """)


@pytest.mark.parametrize(
    ("slip", "shown"),
    [
        ("raise IndexErorr()", "NameError"),
        ("x.no_such_method()", "AttributeError"),
        ("import no_such_library", "ModuleNotFoundError"),
        ("x.take(indices, dim=axis)", "TypeError"),
    ],
)
def test_a_slip_in_an_adapter_is_no_refusal(tiebreak, slip, shown):
    (finding,) = tiebreak.fuzz(gather_that(tiebreak, slip), cases=500)["findings"]
    assert finding["kind"] == "error"
    assert shown in finding["traceback"]
    assert slip in tiebreak.run("bash", "-c", finding["replay"], status=1)


def test_none_is_no_refusal(tiebreak):
    (finding,) = tiebreak.fuzz(gather_that(tiebreak, "return None"), cases=500)["findings"]
    assert finding["kind"] == "error"
    assert "returned None" in finding["detail"]


def test_the_exceptions_that_counted_as_refusals_are_shown(tiebreak):
    adapter = gather_that(tiebreak, "raise KeyError")
    output = tiebreak("fuzz", "--target", adapter, "--seed", 1, "--cases", 500, "--max-elements", 9)
    assert "counted as refusals: KeyError (" in output


def test_a_plugin_that_answers_with_no_result_is_a_finding(tiebreak):
    Path("empty.c").write_text("""
    #include <tiebreak/plugin.h>
    static tiebreak_status run(void* self, const tiebreak_call* call) { return TIEBREAK_ANSWERED; }
    static const tiebreak_kernel kernel = {"gather", "f32", 0, run, "", 0};
    static const tiebreak_plugin plugin = {0, 1, &kernel};
    const tiebreak_plugin* tiebreak_plugin_v1(void) { return &plugin; }
    """)
    tiebreak.run("gcc", "-shared", "-fPIC", "-I", tiebreak.root / "include", "empty.c", "-oe.so")
    invalid = tiebreak.case("gather", [7], {"dtype": "i64", "data": [5]})
    (finding,) = tiebreak.report("replay", "--target", "./e.so", invalid, status=1)["findings"]
    assert finding["kind"] == "error"


def test_right_refusals_alone_compare_nothing(tiebreak):
    adapter = tiebreak.adapter("def argmax(x, axis): x.argmax(axis); raise NotImplementedError")
    report = tiebreak.fuzz(adapter, cases=100, status=2)
    assert report["cases"] == 0
    assert report["targets"][0]["operators"]["argmax"]["refused"]


@pytest.mark.parametrize("named", ["argmin", "flip"])
def test_an_operator_that_was_asked_for_must_be_compared(tiebreak, named):
    adapter = tiebreak.adapter(RIGHT + UNWRITTEN)
    report = tiebreak.fuzz(adapter, "--ops", f"argmax,{named}", cases=200, status=2)
    assert f"No case of {named}" in report["targets"][0]["shortfalls"][0]


def test_cases_counts_those_compared_or_gives_up(tiebreak):
    assert tiebreak.fuzz(tiebreak.adapter(RIGHT + UNWRITTEN), cases=500, status=0)["cases"] == 500
    adapter = tiebreak.adapter("""
    left = 5
    def argmax(x, axis):
        global left
        if (left := left - 1) < 0: raise NotImplementedError
        return np.argmax(x, axis)
    """)
    report = tiebreak.fuzz(adapter, cases=50, status=2)
    assert "Gave up" in report["targets"][0]["shortfalls"][0]


def test_min_compared_is_a_floor(tiebreak):
    tiebreak.fuzz("reference", "--min-compared", 100, cases=100, status=0)
    report = tiebreak.fuzz("reference", "--min-compared", 101, cases=100, status=2)
    assert "--min-compared is 101" in report["targets"][0]["shortfalls"][0]


@pytest.mark.parametrize(
    ("more", "warning"),
    [
        (UNWRITTEN, "No case of argmin was compared"),
        ("def arg_min(x, axis): pass", "is it argmin?"),
        ("def argmin(x, axis, keep_dims=False): return np.argmin(x, axis)", "keepdims"),
        ("TYPE = 'f32'", "is it TYPES?"),
        ("TYPES = {'argmin': ''}\ndef argmin(x, axis): pass", "none of its types"),
        ("", "Few cases were compared for: argmax"),
    ],
)
def test_a_warning_is_in_every_report(tiebreak, more, warning):
    flags = [word for form in ("json", "xml", "html") for word in ("--report", f"r.{form}")]
    flags += ["--seed", 1, "--cases", 50, "--max-elements", 9]
    assert warning in tiebreak("fuzz", "--target", tiebreak.adapter(RIGHT + more), *flags)
    for form in ("json", "xml", "html"):
        assert warning in Path(f"r.{form}").read_text()


def test_a_misspelt_key_in_types_is_an_error(tiebreak):
    adapter = tiebreak.adapter("TYPES = {'argmx': 'f32'}\n" + RIGHT)
    assert 'unknown key "argmx"' in tiebreak("fuzz", "--target", adapter, status=2)


def test_junit_counts_cases_and_skips_no_operator_that_the_target_lacks(tiebreak):
    tiebreak.fuzz(tiebreak.adapter(RIGHT), "--report", "r.xml", cases=200, status=0)
    (test,) = ET.parse("r.xml").iter("testcase")
    assert (test.get("name"), test.get("assertions")) == ("argmax", "200")


def test_an_interrupted_run_does_not_pass(tiebreak):
    adapter = tiebreak.adapter("def argmax(x, axis): print('called'); return np.argmax(x, axis)")
    words = [tiebreak.program, "fuzz", "--target", adapter, "--time", "600", "--report", "r.xml"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        assert any(b"called" in line for line in run.stdout)
        run.send_signal(signal.SIGINT)
        run.stdout.read()
    assert run.returncode == 2
    assert "interrupted" in ET.parse("r.xml").find(".//error").get("message")


def test_a_limit_on_elements_that_was_not_reached_is_warned_of(tiebreak):
    report = tiebreak.fuzz("reference", "--ops", "argmax", cases=100, elements=2**26, status=0)
    assert "stayed below --max-elements" in report["targets"][0]["warnings"][0]
