"""What was written or stored for release 0.1 still works. Nothing here may be loosened."""

import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ADAPTER = HERE / "adapter.py"
KNOWN = HERE / "format_1/accepted.json"
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64"
LIMITS = ("--seed", 1, "--cases", 300, "--max-elements", 40)


def compared(report):
    operators = report["targets"][0]["operators"]
    return {op: set(row["compared"]) for op, row in operators.items() if row["implemented"]}


def build_plugin(tiebreak, *flags):
    source = ("-I", HERE / "include", HERE / "plugin.c")
    tiebreak.run("gcc", "-std=c99", "-shared", "-fPIC", *source, *flags, "-o", "plugin.so")
    return "plugin.so"


def test_a_c_plugin_gets_the_types_of_format_1(tiebreak):
    report = tiebreak.fuzz(build_plugin(tiebreak), cases=8000, status=0)
    assert compared(report) == {"argmax": {"i32"}, "scatter_elements": set(TYPES.split())}


def test_a_wrong_c_plugin_is_found_and_exported(tiebreak):
    plugin = build_plugin(tiebreak, "-DBEATS=>=")
    (finding,) = tiebreak.fuzz(plugin)["findings"]
    tiebreak("export", finding["case"], "--target", plugin, "--as", "cpp", "--out", "r.cc")
    tiebreak.run("g++", "-std=c++17", "r.cc", "-ldl")
    tiebreak.run("./a.out", status=1)


def test_the_cpp_headers_keep_their_names(tiebreak):
    flags = ("-std=c++20", "-fsyntax-only", "-Wall", "-Werror", "-I", tiebreak.root / "include")
    assert tiebreak.run("g++", *flags, "-x", "c++", HERE / "headers.cc.in") == ""


def test_an_adapter_keeps_its_meaning(tiebreak):
    report = tiebreak.fuzz(ADAPTER, cases=6000, status=0)
    (target,) = report["targets"]
    assert (target["profile"], target["version"]) == ("whole", "1.2.3")
    assert target["members"] == [f"{ADAPTER}:fast", f"{ADAPTER}:slow"]
    types = compared(report)
    assert types.pop("argmax_pool") <= {"i16"}
    assert types == {
        "argmax": {"f32", "i32"},
        "reduce_min": {"f64", "u8"},
        "gather": {"i16"},
        "unravel": {"i32", "i64"},
    }
    assert 100 < target["operators"]["argmax"]["longest_axis"] <= 200
    attrs = {"window": [1], "padding": [[0, 0]]}
    pool = tiebreak.case("argmax_pool", {"dtype": "i16", "data": [1, 2]}, attrs=attrs)
    assert tiebreak.report("replay", "--target", ADAPTER, pool)["cases"] == 1


def test_an_adapter_without_types_gets_those_of_format_1(tiebreak):
    adapter = tiebreak.adapter("def flip(x, axes): return np.flip(x, axes)")
    assert compared(tiebreak.fuzz(adapter, status=0)) == {"flip": set(TYPES.split())}


def test_a_profile_that_extends_none_still_decides(tiebreak, last_tie):
    profile = HERE / "format_1/whole_profile.json"
    assert "Our manual, on offsets" in tiebreak("profiles", profile)
    (finding,) = tiebreak.fuzz(last_tie, "--profile", profile, cases=300)["findings"]
    assert "Our manual" in finding["detail"]


@pytest.mark.parametrize("seed", [2, 3])
def test_accepted_findings_stay_excused(tiebreak, seed):
    flags = ("--target", ADAPTER, "--option", "broken=tie,nan,negative", "--option", "path=fast")
    limits = ("--seed", seed, "--cases", 2000)
    report = tiebreak.report("fuzz", *flags, *limits, "--known", KNOWN)
    assert {finding["op"] for finding in report["known"]} == {"argmax", "reduce_min", "gather"}
    assert report["targets"][0]["stale"] == []


def test_an_unwritten_result_that_was_accepted_as_a_wrong_value_stays_excused(tiebreak):
    target = tiebreak.adapter("""
    import tiebreak
    @tiebreak.kernel("argmax", types="f32", rank=2, axis=-1, rows=range(1, 5))
    def three_rows(x, out):
        out[:3] = x.argmax(1)[:3]
    """)
    x = {"dtype": "f32", "shape": [4, 1], "data": [0, 0, 0, 0]}
    case = {"format": 1, "op": "argmax", "attrs": {"axes": [1]}, "inputs": [x]}
    entry = {"signature": "argmax/wrong-value/f32/matrix", "origin": "wrong-value: index-range"}
    Path("known.json").write_text(json.dumps({"format": 1, "known": [{**entry, "case": case}]}))
    assert len(tiebreak.fuzz(target, "--known", "known.json", cases=300, status=0)["known"]) == 1


def test_a_known_finding_does_not_hang_on_its_signature(tiebreak, last_tie):
    stored = (HERE / "format_1/known.json").read_text()
    Path("known.json").write_text(stored.replace("argmax/wrong-value/f32/tie", "spelt otherwise"))
    assert len(tiebreak.fuzz(last_tie, "--known", "known.json", status=0)["known"]) == 1


def test_every_command_takes_its_flags(tiebreak):
    target = ("--target", ADAPTER, "--profile", "numpy", "--python", "python", "--timeout", 20)
    target += ("--option", "broken=tie", "--option", "path=fast")
    output = ("--out", "out", "--report", "r.json", "--report", "r.xml", "--report", "r.html")
    search = ("--ops", "argmax,reduce_min", "--time", 600, "--jobs", 2, "--corpus", "corpus")
    search += ("--sweep", 0.5, "--shard", "1/2", *LIMITS)
    tiebreak("fuzz", *target, *search, *output, status=1)
    case = json.loads(Path("r.json").read_text())["findings"][0]["case"]
    assert Path(case).parent == Path("out").absolute()
    assert ET.parse("r.xml").find("testsuite/testcase/failure") is not None
    assert "<html" in Path("r.html").read_text()
    tiebreak("fuzz", *target, *search, "--known", "known.json", "--accept")
    tiebreak("replay", case, *target, *output, status=1)
    tiebreak("replay", case, *target, "--known", "known.json")
    tiebreak("shrink", case, *target, *output, "--time", 60, status=1)
    tiebreak("export", case, *target, "--as", "python", "--out", "r.py")
    tiebreak.run("python", "r.py", status=1)
    tiebreak("keep", case, "kept.json", *target, "--why", "A reason.")
    assert "the last (breaks the promise)" in tiebreak("probe", *target)
    assert "| strict |" in tiebreak("profiles", "--markdown")
    assert "--huge" in tiebreak("fuzz", "--help")
    assert "onnx" in tiebreak("export", "--help")


def test_the_built_in_names_remain(tiebreak):
    def choices(*arguments):
        output = tiebreak(*arguments, status=2)
        return set(output.split("the choices are: ")[1].strip().split(", "))

    targets = """highway highway:ISA highway:threads reference jax nnef nnef-torch numpy
        onnx-reference onnxruntime tensorflow torch tvm webnn"""
    profiles = """coreml directml jax nnef numpy onnx onnx-11 open pytorch pytorch-1.6 strict
        tensorflow tosa tvm webnn"""
    assert set(targets.split()) <= choices("fuzz", "--target", "?")
    assert set(profiles.split()) <= choices("profiles", "?")


def test_every_task_of_the_run_script_remains(tiebreak):
    tasks = "fuzz test tiebreak score bench runtimes cross threads engines corpus lint exec"
    listed = re.findall(r"^  (\w+) ", tiebreak.run(tiebreak.root / "run", "help"), re.MULTILINE)
    assert set(tasks.split()) <= set(listed)
    flags = "--methods --time --cases --seeds --seed --whole --huge"
    assert set(flags.split()) <= set(tiebreak.run(tiebreak.build / "bin/score", "--help").split())


def fields(**names_by_type):
    return {name: kind for kind, names in names_by_type.items() for name in names.split()}


REPORT = fields(int="cases", float="seconds", list="findings known errors targets")
TARGET = fields(
    str="name version profile",
    int="seed cases swept law_checks",
    float="seconds",
    bool="interrupted",
    list="members stale",
    dict="operators",
)
OPERATOR = fields(
    bool="implemented",
    int="undefined avoided largest_rank longest_axis",
    dict="compared unsupported legal_differences",
)
FINDING = fields(
    str="op kind signature case target broke detail threshold replay",
    int="count",
    bool="minimal flaky",
    list="types failing agreeing",
)


def test_every_report_field_keeps_its_type(tiebreak, last_tie):
    report = tiebreak.fuzz(last_tie, cases=300)
    (target,) = report["targets"]
    for wanted, found in (
        (REPORT, report),
        (TARGET, target),
        (OPERATOR, target["operators"]["argmax"]),
        (OPERATOR, target["operators"]["flip"]),
        (FINDING, report["findings"][0]),
    ):
        assert {name: type(found[name]).__name__ for name in wanted} == wanted


def test_a_profile_of_format_1_promises_nothing_about_later_operators(tiebreak):
    adapter = tiebreak.adapter("def cummax(x): return np.fmax.accumulate(x, -1), None")
    case = tiebreak.case("cummax", [1, "nan"])
    rule = {"rule": "nan", "allow": ["wins"], "source": "Our manual"}
    for number, status in ((1, 0), (2, 1)):
        profile = {"format": number, "name": "mine", "extends": "open", "rules": [rule]}
        Path("mine.json").write_text(json.dumps(profile))
        tiebreak("replay", "--target", adapter, "--profile", "mine.json", case, status=status)
