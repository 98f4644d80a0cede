"""The manual, against the product."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def text(page):
    return (DOCS / page).read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def choices(output):
    return output.split("the choices are: ")[1].splitlines()[0].split(", ")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([\w-]+))?\)", prose):
        linked = page.parent / path if path else page
        assert linked.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_profile_tables_are_current(tiebreak):
    assert tiebreak("profiles", "--markdown").strip() in text("profiles.md")


def test_every_operator_and_law_has_a_row(tiebreak):
    for name in choices(tiebreak("fuzz", "--ops", "?", status=2)):
        assert f"`{name}`" in text("operators.md")
    laws = choices(tiebreak("replay", tiebreak.case("argmax", [1], law="?"), status=2))
    assert sorted(laws) == sorted(re.findall(r"^\| `([\w-]+)` \|", text("laws.md"), re.MULTILINE))


def test_the_example_files_load(tiebreak):
    np.save("indices.npy", np.arange(4))
    for case in blocks("case-files.md", "json"):
        Path("case.json").write_text(case)
        tiebreak("replay", "case.json")
    Path("mine.json").write_text(*blocks("profiles.md", "json"))
    assert "Our manual, 4.2" in tiebreak("profiles", "mine.json")
    Path("known.json").write_text(*blocks("findings.md", "json"))
    kernel = ("--kernel", "kernels.py::best")
    report = tiebreak.report("replay", "--known", "known.json", *kernel, "case.json")
    assert report["targets"][0]["stale"] == ["argmax/wrong-value/f32/tie"]


def test_every_report_field_is_described(tiebreak, last_tie):
    report = tiebreak.fuzz(last_tie, cases=300)
    (target,) = report["targets"]
    for field in [*report, *target, *target["operators"]["argmax"], *report["findings"][0]]:
        assert f"`{field}`" in text("findings.md")


@pytest.mark.parametrize("page", ["your-kernel.md", "cpp.md", "cpp-fuzzing.md"])
def test_the_snippets_are_the_examples(page):
    files = (DOCS.parent / "examples").rglob("*")
    sources = [path.read_text() for path in files if path.suffix in (".py", ".cc", ".txt")]
    snippets = blocks(page, "(?:python|cpp|cmake)")
    assert snippets
    for snippet in snippets:
        assert any(snippet in source for source in sources), snippet


def test_the_pytest_snippets_pass(tiebreak):
    source = "".join(blocks("pytest.md", "python"))
    kernels = ", ".join(re.findall(r"^def (?!test_)(\w+)", source, re.MULTILINE))
    checks = f"[tiebreak.check(each, cases=300) for each in ({kernels})]"
    Path("test_it.py").write_text(source.replace("tiebreak.check(my_argmax)", checks))
    assert "1 passed" in tiebreak.pytest()


def test_the_table_of_faults_is_current():
    table = runpy.run_path(str(DOCS.parent / "tools/faults.py"))
    assert table["page"]() == text("faults.md").rstrip()
    cases = sorted(table["FINDINGS"].glob("*/*.json"))
    assert cases
    for case in cases:
        assert text("faults.md").count(f"findings/{case.parent.name}/{case.name})") == 1
        assert json.loads(case.read_text())["why"]
