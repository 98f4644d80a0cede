import os
import pty
import re
import subprocess
import xml.etree.ElementTree as ET
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path

import pytest

MARKUP = "</pre><script>alert(1)</script>]]>&\"'"


def test_the_summary_of_one_kernel_is_a_few_short_lines(tiebreak):
    adapter = tiebreak.adapter("def argmax(x, axis): return np.argmax(x, axis)")
    lines = tiebreak("fuzz", "--target", adapter, "--seed=1", "--cases=150").splitlines()
    assert lines[2].startswith("Compared 150 calls of argmax in all types")
    assert lines[-1].startswith("No findings in 150 cases")
    assert any(line.startswith("Covered ") for line in lines)
    assert any("Not tried for argmax" in line for line in lines)
    assert len(lines) <= 10
    assert not [line for line in lines if "argmin" in line or len(line) > 300]


def test_the_json_report_has_its_contract_fields(tiebreak, last_tie):
    report = tiebreak.fuzz(last_tie)
    assert report["cases"] > 1000
    assert report["seconds"] > 0
    finding = report["findings"][0]
    assert (finding["op"], finding["kind"]) == ("argmax", "wrong-value")
    assert finding["signature"] == "argmax/wrong-value/f32/tie"
    assert Path(finding["case"]).is_file()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_a_targets_words_stay_text_in_every_report(tiebreak):
    words = MARKUP + "\x1b[2J\x00\ud800\uffff"
    adapter = tiebreak.adapter(
        f"VERSION = {words!r}\ndef argmax(x, axis): raise ValueError({words!r})"
    )
    flags = ("--cases", 50, "--max-elements", 9, "--report", "r.xml", "--report", "r.html")
    assert "\x1b" not in tiebreak("fuzz", "--target", adapter, *flags, status=1)
    failure = ET.parse("r.xml").find(".//failure")
    assert MARKUP in failure.text + failure.get("message")
    page = Page("r.html")
    assert MARKUP in page.text
    assert "script" not in page.tags
    assert "src" not in page.attributes


def test_the_page_has_a_column_for_each_target(tiebreak, last_tie):
    flags = ("--cases", 500, "--max-elements", 50, "--seed", 1, "--report", "r.html")
    tiebreak("fuzz", "--target", last_tie, "--target", "numpy", *flags, status=1)
    page = Page("r.html")
    assert "mark" in page.tags
    for words in (
        last_tie,
        "numpy",
        "unsupported",
        "argmax/wrong-value/f32/tie",
        "replay --target",
    ):
        assert words in page.text


def on_a_terminal(tiebreak, **environment):
    ours, theirs = pty.openpty()
    words = [tiebreak.program, "fuzz", "--cases", "3000", "--max-elements", "50"]
    environment = {**{k: v for k, v in os.environ.items() if k != "NO_COLOR"}, **environment}
    output = b""
    with subprocess.Popen(words, stdout=theirs, stderr=theirs, env=environment), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            output += chunk
    return output


def test_colour_and_redrawing_are_for_terminals(tiebreak):
    assert b"\x1b[32mNo findings" in on_a_terminal(tiebreak)
    plain = on_a_terminal(tiebreak, NO_COLOR="1")
    assert b"a second" in plain
    assert b"\x1b[32m" not in plain
    assert not {"\x1b", "\r"} & set(tiebreak("fuzz", "--cases", 3000, "--max-elements", 50))


@pytest.mark.parametrize("name", ["r.json", "r.xml", "r.html"])
def test_a_report_replaces_only_an_empty_file_or_a_report(tiebreak, name):
    replay = ("replay", tiebreak.case("argmax", [1]), "--report", name)
    Path(name).write_text('{"findings": "mine"}')
    assert "passed" not in tiebreak(*replay, status=2)
    assert "mine" in Path(name).read_text()
    Path(name).write_text("")
    tiebreak(*replay)
    tiebreak(*replay)


def test_every_report_shows_the_cell_that_differs(tiebreak):
    # The judge names no element of a result whose type is wrong.
    adapter = tiebreak.adapter("def flip(x): return x + 76.0 * (np.arange(99) == 60)")
    case = tiebreak.case("flip", {"dtype": "f32", "shape": [99], "fill": 1})
    reports = ("--report", "r.xml", "--report", "r.html")
    text = tiebreak("replay", "--target", adapter, case, *reports, status=1)
    for shown in (text, Path("r.xml").read_text()):
        assert re.search(r"at +58 +59 +60 .*\n.*\n +actual +f64 \[99\] +1 +1 +77 ", shown)
    assert "<mark>77</mark>" in Path("r.html").read_text()
