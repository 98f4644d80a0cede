"""Mistakes that the compiler or an assertion must catch."""

from pathlib import Path

import pytest


def compile_(tiebreak, header, body, *flags, status=0):
    Path("a.cc").write_text(f'#include "{header}"\nusing namespace tiebreak;\n{body}')
    return tiebreak.run("clang++", "-std=c++20", "-I", tiebreak.root, "a.cc", *flags, status=status)


def test_an_index_past_the_end_of_a_shape_aborts(tiebreak):
    compile_(tiebreak, "core/dims.h", "int main(int n, char**) { return Dims{7, 0}[n]; }")
    tiebreak.run("./a.out")
    assert "i < size_" in tiebreak.run("./a.out", "one more", status=-6)


def test_a_table_that_leaves_a_family_out_does_not_compile(tiebreak):
    table = "constexpr FamilyTable<int> kTable({{Family::kReduce, 1}, {Family::kGather, 2}});"
    output = compile_(tiebreak, "core/families.h", table, "-fsyntax-only", status=1)
    assert "needs a row for each family" in output


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("core", ("reference/", "targets/", "properties/", "fuzz/", "cli/")),
        ("reference", ("targets/", "properties/", "fuzz/", "cli/")),
        ("targets", ("reference/", "properties/", "fuzz/", "cli/")),
    ],
)
def test_a_layer_includes_nothing_that_it_may_not(tiebreak, folder, forbidden):
    sources = [p for p in (tiebreak.root / folder).rglob("*") if p.suffix in (".h", ".cc")]
    assert sources
    for path in sources:
        if not path.stem.endswith("_test"):
            assert not [f for f in forbidden if f'#include "{f}' in path.read_text()], path
