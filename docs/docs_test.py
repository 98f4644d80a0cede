"""The manual, against the product. libraries/readme_test.py runs the README's opening test."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parent
ROOT = DOCS.parent
README = "../README.md"
WRITTEN = [README, "python.md", "cpp.md", "findings.md", "operators.md", "profiles.md"]
WRITTEN += ["contributing.md"]
GENERATE = runpy.run_path(str(DOCS / "generate.py"))
JSON_TYPES = {"object": [dict], "array": [list], "string": [str], "boolean": [bool]}
JSON_TYPES |= {"integer": [int], "number": [int, float], "null": [type(None)]}


def text(page):
    return (DOCS / page).read_text()


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)
    assert found
    return found


def quoted(page):
    return set(re.findall(r"`([\w-]+)[`=(]", text(page)))


def choices(output):
    return set(output.split("the choices are: ")[1].splitlines()[0].split(", "))


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *DOCS.glob("*.md")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([\w-]+))?\)", prose):
        linked = page.parent / path if path else page
        assert linked.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_source_names_only_pages_that_exist():
    folders = [path for path in ROOT.glob("[a-z]*/") if path.name not in ("build", "dist")]
    suffixes = (".h", ".cc", ".py", ".cmake", ".json")
    files = [file for each in folders for file in each.rglob("*") if file.suffix in suffixes]
    missing = [
        f"{file.relative_to(ROOT)}: {name}"
        for file in files
        for name in re.findall(r"(?<![/\w])docs/([\w-]+\.md)", file.read_text())
        if not (DOCS / name).exists()
    ]
    assert missing == []


def test_the_manual_is_short():
    assert sum(len(text(page).split()) for page in WRITTEN) <= 7000


def test_the_generated_pages_are_current(tiebreak):
    pages = GENERATE["pages"](tiebreak.program)
    for name, page in pages.items():
        assert text(name) == page, "./run exec python docs/generate.py writes it"
    assert text("faults.md").rstrip() == runpy.run_path(ROOT / "tools/faults.py")["page"]().rstrip()
    assert {page.name for page in DOCS.glob("*.md")} == {*WRITTEN[1:], *pages, "faults.md"}


def test_the_readme_quotes_the_recorded_figures():
    readme = " ".join(text(README).split())
    sets = json.loads(text("../fuzz/score/recorded.json"))["speed"].values()
    planted, found, soon, _ = map(sum, zip(*sets))
    assert found == planted
    assert f"all {planted} [planted faults]" in readme
    assert f"{soon} of them within 100 calls" in readme
    grid = text("benchmarks.md").partition("### The grid")[2]
    figures = r" \| (\S+)" * 4
    cells, mean, median, worst = re.findall(r"\| argmax" + figures, grid)[0]
    assert f"[{mean} times as fast]" in readme
    assert f"over {cells} types and shapes (median {median}, worst {worst})" in readme
    _, mean, median, worst = re.findall("f32 rows" + figures, grid)[0]
    assert f"f32 it is {mean} times as fast (median {median}, worst {worst})" in readme


def test_the_score_is_read_as_it_is_printed(tiebreak):
    page = runpy.run_path(ROOT / "fuzz/score/scores_page.py")
    flags = ("--cases", 300, "--seeds", 1, "--pairs", 0, "--methods", "tiebreak")
    output = tiebreak.run(tiebreak.build / "bin/score", *flags, "tie-takes-last")
    assert page["parse_speed"](output)["classic"][:3] == [1, 1, 1]
    assert page["parse_grouping"](output) == ["1 of 1", "1.00", "1", "0", "0", "0", "0"]


def test_every_operator_law_and_rule_is_listed(tiebreak):
    assert choices(tiebreak("fuzz", "--ops", "?", status=2)) <= quoted("operators.md")
    laws = choices(tiebreak("replay", tiebreak.case("argmax", [1], law="?"), status=2))
    assert laws == set(re.findall(r"\| `([\w-]+)` \|", text("laws.md")))
    rules = re.findall(r"^  (\w+) = ", tiebreak("profiles", "strict"), re.MULTILINE)
    assert rules
    assert set(rules) <= quoted("profiles.md")


def test_every_argument_and_limit_is_described():
    from tiebreak import check, kernel

    assert {*kernel.__kwdefaults__, *check.__kwdefaults__} <= quoted("python.md")
    header = text("../include/tiebreak/kernel_limits.h").partition("private:")[0]
    methods = set(re.findall(r"KernelLimits& (\w+)\(", header))
    assert methods <= set(re.findall(r"[`.](\w+)[`(]", text("python.md") + text("cpp.md")))


def test_the_example_files_load(tiebreak):
    known, case = blocks("findings.md", "json")
    Path("known.json").write_text(known)
    Path("case.json").write_text(case)
    kernel = ("--kernel", "kernels.py::best")
    report = tiebreak.report("replay", "--known", "known.json", *kernel, "case.json")
    assert report["cases"] == 1
    assert report["targets"][0]["stale"] == ["argmax/wrong-value/f32/tie"]
    Path("mine.json").write_text(*blocks("profiles.md", "json"))
    assert "Our manual, 4.2" in tiebreak("profiles", "mine.json")


def validate(value, schema):
    """For the keywords that our schema uses. A field that it does not describe fails too."""
    schema = GENERATE["resolved"](schema)
    names = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    assert any(type(value) in JSON_TYPES[name] for name in names), schema
    if isinstance(value, list):
        for item in value:
            validate(item, schema["items"])
    elif isinstance(value, dict) and "properties" in schema:
        assert set(value) == set(schema["properties"]) == set(schema["required"])
        for name, field in value.items():
            validate(field, schema["properties"][name])
    elif isinstance(value, dict) and "additionalProperties" in schema:
        for field in value.values():
            validate(field, schema["additionalProperties"])


def test_reports_follow_the_schema(tiebreak, last_tie):
    fuzzed = tiebreak.fuzz(last_tie, cases=300)
    replayed = tiebreak.report("replay", "--target", last_tie, "tiebreak-out", status=1)
    for report in (fuzzed, replayed):
        assert report["findings"][0]["promise"]
        validate(report, GENERATE["SCHEMA"])


def test_the_python_snippets_pass(tiebreak):
    *tests, adapter = blocks("python.md", "python")
    source = "".join(tests)
    kernels = ", ".join(re.findall(r"^def (?!test_)(\w+)", source, re.MULTILINE))
    checks = f"[tiebreak.check(each, cases=200) for each in [{kernels}]]"
    Path("test_it.py").write_text(source.replace("tiebreak.check(my_top_k)", checks))
    assert "1 passed" in tiebreak.pytest()
    assert adapter in text("../examples/python/my_adapter.py")


def test_the_cpp_snippets_are_the_examples():
    files = ROOT.glob("examples/*/*")
    sources = [path.read_text() for path in files if path.suffix in (".cc", ".txt")]
    for snippet in blocks("cpp.md", "(?:cpp|cmake)"):
        assert any(snippet in source for source in sources), snippet


def test_the_readme_has_no_snippet_that_goes_untested():
    languages = re.findall(r"```(\w*)\n.*?```", text(README), re.DOTALL)
    assert languages == ["python", "sh", "text", "sh", "cpp"]


def test_the_commands_of_the_readme_pass(tiebreak):
    for line in blocks(README, "sh")[1].splitlines():
        if line.startswith("./run tiebreak "):
            tiebreak(*shlex.split(line)[2:])
        else:
            assert f"step {line}\n" in text("../.ci/run")


def test_the_program_of_the_readme_passes(tiebreak):
    Path("main.cc").write_text(*blocks(README, "cpp"))
    folder = tiebreak.build / "lib/tiebreak"
    link = (f"-L{folder}", f"-Wl,-rpath,{folder}", "-ltiebreak_check")
    tiebreak.run("clang++", "-std=c++17", f"-I{ROOT}/include", "main.cc", *link)
    assert "No findings" in tiebreak.run("./a.out")
