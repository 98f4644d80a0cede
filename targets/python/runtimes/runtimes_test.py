"""Each built-in adapter on its real library, which is installed on first use, against its table."""

import json
import os
import re
import subprocess
from pathlib import Path

import fault_tables
import pytest

RUNTIMES = fault_tables.read_all(fault_tables.RUNTIMES)
FAULTS = [
    pytest.param(runtime, fault, id=f"{runtime.name}/{fault.name}")
    for runtime in RUNTIMES
    for fault in runtime.faults
]
# Under their faults' options a case takes seconds to compile, or hangs, so those are only replayed.
DEFAULTS_ONLY = {"iree", "numpy", "torch"}
# Each of IREE's many faults in pooling takes hundreds of compilations to shrink. Likewise.
SOME_OPERATORS = {
    "iree": "argmax argmin reduce_max reduce_min gather gather_elements gather_nd scatter_elements "
    "scatter_nd top_k"
}


def flags(options):
    return [f"--option={key}={value}" for key, value in options.items()]


def operator(case):
    return case.split("-")[0]


def runs():
    """Each runtime with its defaults, and with each set of options that a fault needs."""
    for runtime in RUNTIMES:
        faults = [] if runtime.name in DEFAULTS_ONLY else runtime.faults
        for options in sorted({(), *(tuple(fault.options.items()) for fault in faults)}):
            name = "/".join([runtime.name, *map("=".join, options)])
            yield pytest.param(runtime, dict(options), id=name)


def known_entry(runtime, fault, case):
    """It excuses only what shrinks to the same finding as the case.

    An intermittent entry is not replayed, so its signature must give the kind of failure.
    """
    return {
        "kernel": runtime.name,
        "signature": f"{operator(case)}/wrong-value/{case}" if fault.intermittent else case,
        "note": fault.name,
        "intermittent": fault.intermittent,
        "case": json.loads((runtime.folder / case).read_text()),
    }


def for_any_nan(entries):
    """A wrong value with NaN takes other forms at each length, and on each instruction set."""
    wider = {"rule": {"nan": "undefined"}, "when": {"with": "nan"}}
    named = re.compile(r"-nan-(?!out-of-range|refused)")
    return [{**entry, **wider} for entry in entries if named.search(entry["signature"])]


@pytest.mark.parametrize(("runtime", "options"), list(runs()))
def test_every_finding_is_a_listed_fault(tiebreak, runtime, options):
    own = {case for fault in runtime.faults if fault.options == options for case in fault.cases}
    known = [known_entry(runtime, fault, case) for fault in runtime.faults for case in fault.cases]
    words, cases = ["--known=known.json", *flags(options)], runtime.test_cases
    operators = set(map(operator, own) if options else SOME_OPERATORS.get(runtime.name, "").split())
    if operators:
        known = [entry for entry in known if entry["case"]["op"] in operators]
        words.append(f"--ops={','.join(sorted(operators))}")
    if options:
        cases //= 8  # It has only the operators of those faults.
    Path("known.json").write_text(json.dumps({"format": 1, "known": known + for_any_nan(known)}))

    report = tiebreak.fuzz(runtime.name, *words, cases=cases, status=(0, 1))
    (target,) = report["targets"]
    assert target["version"].startswith(runtime.version)
    assert [finding["signature"] for finding in report["findings"]] == []
    # A case that is listed under other options may pass here, and then excuses nothing.
    assert not own.intersection(target["stale"])
    rows = target["operators"]
    assert not [op for op, row in rows.items() if row["implemented"] and not row["compared"]]
    assert report["cases"] >= cases


@pytest.mark.parametrize(
    ("runtime", "fault"), [each for each in FAULTS if not each.values[1].intermittent]
)
def test_each_case_of_a_fault_fails(tiebreak, runtime, fault):
    grades = set()
    for case in fault.cases:  # One at a time, or they would be shrunk in order to group them.
        words = ["--target", runtime.name, *flags(fault.options), runtime.folder / case]
        (finding,) = tiebreak.report("replay", *words, status=1)["findings"]
        grades.add(finding["grade"])
    if fault.clear:
        assert "promise" in grades


@pytest.mark.parametrize(("runtime", "fault"), [each for each in FAULTS if each.values[1].clear])
def test_a_reproducer_shows_its_fault(tiebreak, runtime, fault):
    python = subprocess.check_output([os.environ["TIEBREAK_INSTALLER"], runtime.name], text=True)
    tiebreak.reproduce(fault, python.strip(), runtime.reproducer(fault))


@pytest.mark.parametrize(
    "folder", sorted(fault_tables.RUNTIMES.glob("*/fixed")), ids=lambda folder: folder.parent.name
)
def test_fixed_faults_stay_fixed(tiebreak, folder):
    report = tiebreak.report("replay", "--target", folder.parent.name, folder)
    assert report["cases"] + sum(
        sum(row["refused"].values()) for row in report["targets"][0]["operators"].values()
    ) == len(list(folder.glob("*.json")))
