import json
import signal
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fuz"], "the choices are: fuzz"),
        (["fuzz", "--ops", "argmx"], "the choices are: argmax"),
        (["fuzz", "--target", "nump"], "numpy"),
        (["fuzz", "--target", "highway:avx9"], "highway:emu128"),
        (["fuzz", "--target", "missing.py"], "no such adapter"),
        (["fuzz", "--target", "missing.so"], "cannot be loaded"),
        (["fuzz", "--profile", "onx"], "onnx"),
        (["fuzz", "--report", "report.txt"], ".html"),
        (["fuzz", "--time", "-1"], "--time"),
        (["fuzz", "--shard", "3/2"], "--shard"),
        (["fuzz", "--target", "numpy", "--ops", "sample"], "none of the operators"),
        (["fuzz", "--target", "numpy", "--python", "no-such-python"], "cannot run"),
        (["fuzz", "--target", "recorded", "--cases", "9"], "only replays ONNX"),
        (["replay", "missing.json"], "no such file"),
        (["replay", "."], "Nothing was compared"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_cause(tiebreak, arguments, message):
    assert message in tiebreak(*arguments, status=2)


def test_help_and_version(tiebreak):
    assert "tiebreak fuzz --target my_adapter.py" in tiebreak("--help")
    assert tiebreak("--version").startswith("tiebreak 0.")


def test_a_run_that_compares_nothing_fails(tiebreak):
    adapter = tiebreak.adapter("def argmax(x, axis): raise NotImplementedError('not yet')")
    argmax = tiebreak.fuzz(adapter, cases=300, status=2)["targets"][0]["operators"]["argmax"]
    assert argmax["compared"] == {}
    assert sum(argmax["unsupported"].values()) > 100


def test_a_wrong_expectation_fails_a_right_target(tiebreak):
    case = tiebreak.case("argmax", [1, 5], expected=[{"dtype": "i64", "shape": [], "data": [0]}])
    assert "expected" in tiebreak("replay", case, status=1)


def test_the_printed_command_replays_the_finding(tiebreak, last_tie):
    (finding,) = tiebreak.fuzz(last_tie, "--out", "it's; $(here) é", "--ops", "argmax")["findings"][
        :1
    ]
    assert "argmax/wrong-value" in tiebreak.run("bash", "-c", finding["replay"], status=1)
    tiebreak("replay", finding["case"])


def test_shrink_takes_a_case_file_or_a_raw_input(tiebreak, last_tie):
    case = tiebreak.case("argmax", [[3, 1, 4, 1], [5, 9, 2, 9]], attrs={"axes": [1]})
    (finding,) = tiebreak.report("shrink", case, "--target", last_tie, status=1)["findings"]
    assert json.loads(Path(finding["case"]).read_text())["inputs"][0]["data"] == [0, 0]
    seeds = sorted((tiebreak.root / "corpus/seeds/reduce").iterdir())[:100]
    failing = tiebreak("replay", "--target", last_tie, *seeds, status=1).split(": argmax/")[0]
    Path("crash-1").write_bytes(Path(failing.splitlines()[-1]).read_bytes())
    assert "[2] = " in tiebreak("shrink", "crash-1", "--target", last_tie, status=1)


def test_shrinking_ends_on_an_index_of_stride_0(tiebreak):
    adapter = tiebreak.adapter("""
    def gather_elements(x, indices, axis):
        return np.take_along_axis(x, indices * (0 not in indices.strides), axis)
    """)
    case = tiebreak.case(
        "gather_elements", [0, 1], {"dtype": "i64", "strides": [0], "data": [1, 1]}
    )
    assert tiebreak.report("shrink", case, "--target", adapter, status=1)["findings"][0]["minimal"]


def test_keep_names_a_raw_input_and_overwrites_nothing(tiebreak):
    Path("crash-1").write_bytes(b"\x00abcdef")
    tiebreak("keep", "crash-1", "kept.json", "--why", "A reason.")
    assert json.loads(Path("kept.json").read_text())["why"] == "A reason."
    tiebreak("replay", "kept.json")
    assert "exists" in tiebreak("keep", "crash-1", "kept.json", "--why", "Again.", status=2)
    Path("large.0.npy").write_text("mine")
    case = tiebreak.case("argmax", list(range(5000)))
    assert "exists" in tiebreak("keep", case, "large.json", "--why", "It is large.", status=2)


def test_known_findings_pass_hide_nothing_and_go_stale(tiebreak):
    source = """
    TYPES = "f32"
    def reduce_max(x, axis):
        return {}
    """
    floor = "np.maximum(np.max(x, axis), np.finfo(x.dtype).min)"
    adapter = tiebreak.adapter(source.format(floor))
    tiebreak.fuzz(adapter, "--known", "known.json", "--accept", status=0)
    assert len(tiebreak.fuzz(adapter, "--known", "known.json", status=0)["known"]) == 1

    tiebreak.adapter(source.format(f"np.nan_to_num({floor}, nan=0, posinf=np.inf)"))
    (new,) = tiebreak.fuzz(adapter, "--known", "known.json")["findings"]
    assert "nan" in new["signature"]

    tiebreak.adapter(source.format("np.max(x, axis)"))
    (stale,) = tiebreak.fuzz(adapter, "--known", "known.json", status=0)["targets"][0]["stale"]
    assert stale.startswith("reduce_max/")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_or_a_kill_loses_no_finding(tiebreak, last_tie, how):
    words = [tiebreak.program, "fuzz", "--target", last_tie, "--time", "600", "--out", "out"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as run:
        assert any(line.startswith("  replay") for line in run.stdout)
        run.send_signal(how)
        rest = run.stdout.read()
    assert how == signal.SIGKILL or (run.returncode == 1 and "interrupted" in rest)
    tiebreak("replay", "--target", last_tie, "out", status=1)


def test_the_corpus_carries_over(tiebreak):
    tiebreak.fuzz("highway", "--corpus", "corpus", status=0)
    first = set(Path("corpus").iterdir())
    tiebreak.fuzz("highway", "--corpus", "corpus", "--jobs", 2, cases=8000, status=0)
    assert first
    assert first < set(Path("corpus").iterdir())


def test_probe_shows_where_behaviour_changes(tiebreak):
    adapter = tiebreak.adapter("""
    TYPES = "f32 f64"
    def reduce_max(x, axis):
        return np.nanmax(x, axis) if x.size > 100 and x.dtype == "f4" else np.max(x, axis)
    """)
    output = tiebreak("probe", "--target", adapter)
    assert "NaN is skipped (breaks the promise): f32 at length 5000, 70000" in output
    assert "breaks" not in tiebreak("probe")


def test_a_users_profile_decides_the_verdict(tiebreak, last_tie):
    rule = {"rule": "ties", "allow": ["last"], "source": "Our manual"}
    profile = {"format": 1, "name": "ours", "extends": "numpy", "rules": [rule]}
    Path("ours.json").write_text(json.dumps(profile))
    assert tiebreak.fuzz(last_tie, "--profile", "ours.json", status=0)["cases"] > 1000
    assert "Our manual" in tiebreak("profiles", "ours.json")


def test_a_repeatable_flag_takes_one_value_and_leaves_the_paths(tiebreak):
    cases = [tiebreak.case("argmax", [1, 2], name=f"{number}.json") for number in range(3)]
    flags = ("--report", "r.xml", "--target", "reference", "--target", "highway")
    assert tiebreak.report("replay", *flags, *cases)["cases"] == 6
    tiebreak("probe", "--target", "reference", "--target", "highway", status=2)


def test_a_finding_expects_what_the_profile_allows_where_strict_has_no_answer(tiebreak):
    adapter = tiebreak.adapter("def gather(x, indices, axis): return x[indices % len(x)]")
    case = tiebreak.case("gather", [7, 9], {"dtype": "i64", "data": [2]})
    flags = ("--target", adapter, "--profile", "jax-clip")
    assert "expected  f32 [1]  9" in tiebreak("replay", *flags, case, status=1)
    assert "expected_values = np.array([9.0]" in tiebreak("export", *flags, "--as", "python", case)
