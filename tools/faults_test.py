"""The table of faults agrees with the files behind it."""

import json
import re

import faults
import pytest
from fault_tables import LIBRARIES, ROOT, RUNTIMES, read_all

EVERY = read_all(RUNTIMES, LIBRARIES)


def each(libraries):
    return pytest.mark.parametrize("library", libraries, ids=lambda library: library.name)


@each(EVERY)
def test_a_row_is_clear_with_a_reproducer_or_says_why_it_is_not(library):
    names = [fault.name for fault in library.faults]
    assert len(set(names)) == len(names)
    for fault in library.faults:
        assert fault.cause
        assert bool(fault.breaks) != bool(fault.doubt), fault.name
        if fault.clear:
            source = library.reproducer(fault).read_text()
            assert "tiebreak" not in source
            assert fault.shows
            assert source in faults.report(library, fault)
    assert {file.stem for file in library.folder.glob("reproducers/*.*")} <= set(names)


@each(read_all(LIBRARIES))
def test_every_known_finding_has_a_row_and_every_row_was_found(library):
    files = library.folder.glob("known*.json")
    notes = {entry["note"] for file in files for entry in json.loads(file.read_text())["known"]}
    assert notes == {fault.name for fault in library.faults}


@each(read_all(RUNTIMES))
def test_every_case_has_one_row(library):
    listed = [case for fault in library.faults for case in fault.cases]
    assert sorted(listed) == sorted(file.name for file in library.folder.glob("*.json"))
    assert all(fault.cases for fault in library.faults)


def test_no_case_compares_the_reference_with_itself():
    cases = sorted((ROOT / "corpus").rglob("*.json"))
    assert cases
    assert not [case for case in cases if "expected" not in json.loads(case.read_text())]


def test_the_page_and_the_headline_are_current():
    assert faults.page() == faults.PAGE.read_text()
    clear = [fault for fault in faults.counted(EVERY) if fault.clear]
    production = faults.counted(library for library in EVERY if library.production)
    headline = re.search(
        r"(\d+) clear faults.*?(\d+) of them", (ROOT / "README.md").read_text(), re.S
    )
    assert list(map(int, headline.groups())) == [len(clear), sum(each.clear for each in production)]
