"""No run destroys a file, or finds out only at its end that it cannot write one."""

import shutil
from pathlib import Path

import pytest


def wrong_at(tiebreak, length, name="adapter.py"):
    Path(name).parent.mkdir(exist_ok=True)
    source = f"def argmax(x, axis): return np.argmax(x, axis) * (x.shape[axis] != {length})"
    return tiebreak.adapter('TYPES = "f32"\n' + source, name)


def test_targets_of_one_name_keep_their_own_cases(tiebreak):
    first, second = wrong_at(tiebreak, 3, "a/kernel.py"), wrong_at(tiebreak, 4, "b/kernel.py")
    findings = tiebreak.fuzz(first, "--target", second, cases=300)["findings"]
    assert len(findings) == 2
    for finding in findings:
        tiebreak.run("bash", "-c", finding["replay"], status=1)


def test_a_reused_folder_keeps_another_faults_case_and_gains_no_copies(tiebreak):
    saved = []
    for length in (3, 4, 4):
        tiebreak.fuzz(wrong_at(tiebreak, length), "--out", "out", cases=300)
        saved.append({path: path.read_text() for path in Path("out").iterdir()})
    assert saved[0].items() < saved[1].items() == saved[2].items()
    tiebreak("replay", "--target", wrong_at(tiebreak, 3), "out", status=1)


@pytest.mark.parametrize("report", ["known.json", "./known.json", "link.json"])
def test_a_report_never_replaces_the_known_file(tiebreak, report):
    original = tiebreak.root / "compatibility/format_1/known.json"
    shutil.copy(original, "known.json")
    Path("link.json").symlink_to("known.json")
    tiebreak("fuzz", "--cases", 9, "--known", "known.json", "--report", report, status=2)
    assert Path("known.json").read_text() == original.read_text()


def test_a_report_never_replaces_a_replayed_case(tiebreak):
    case = tiebreak.case("argmax", [1, 2])
    tiebreak("replay", case, "--report", case, status=2)
    assert "passed" in tiebreak("replay", case)


@pytest.mark.parametrize(
    "flags",
    [
        "--report file/r.json",
        "--report folder.json",
        "--out file",
        "--corpus file/corpus",
        "--accept --known file/known.json",
        "--time nan",
        "--timeout nan",
        "--sweep nan",
    ],
)
def test_what_would_spoil_a_run_is_refused_before_it(tiebreak, flags):
    Path("file").touch()
    Path("folder.json").mkdir()
    assert "Fuzzing" not in tiebreak("fuzz", "--cases", 9, *flags.split(), status=2)
