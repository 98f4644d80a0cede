"""Writes the generated pages of the manual, apart from faults.md. Build the command first."""

import ast
import json
import os
import re
import runpy
import subprocess
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parent
ROOT = DOCS.parent
ADAPTERS = ROOT / "targets/python/adapters"
SCHEMA = json.loads((DOCS / "report.schema.json").read_text())


def _page(title: str, source: str, *parts: str) -> str:
    head = [f"# {title}", f"`docs/generate.py` writes this page from {source}."]
    return "\n\n".join([*head, *parts]) + "\n"


def _table(*rows: list[str]) -> str:
    rule = ["---"] * len(rows[0])
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])


def laws() -> str:
    rows = [
        ["any" if file.stem == "laws" else file.stem, f"`{name}`", statement]
        for file in sorted(ROOT.glob("properties/laws/*.cc"))
        if (table := file.read_text().partition("Laws() {")[2])
        for name, statement in re.findall(r'\{"([\w-]+)",\s+"([^"]+)"', table)
    ]
    return _page(
        "Laws",
        "`properties/laws/`",
        "A law relates a target's answers to each other, so it needs no reference. Each is\n"
        "checked on small cases, if the target has the operators that it uses and its limits\n"
        "allow the calls.",
        _table(["Family", "Law", "Statement"], *rows),
    )


def profile_tables(command: Path) -> str:
    return _page(
        "Built-in profiles",
        "`tiebreak profiles --markdown`",
        "Each column shows one [rule](profiles.md#rules) for one operator. A profile may treat\n"
        "other operators differently, and `tiebreak profiles NAME` prints all of it.",
        subprocess.check_output([command, "profiles", "--markdown"], text=True).strip(),
    )


def _constant(module: ast.Module, name: str) -> Any:
    """The value that a module assigns to a name; of a conditional one, the first."""
    for node in module.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            value = node.value
            return ast.literal_eval(value.body if isinstance(value, ast.IfExp) else value)
    return {}


def _quoted(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _adapter(file: Path) -> str:
    module = ast.parse(file.read_text())
    name = file.stem.removesuffix("_adapter").replace("_", "-")
    facts = [f"Its profile is `{_constant(module, 'PROFILE')}`."]
    for node in module.body:
        if isinstance(node, ast.FunctionDef) and node.name == "configure" and node.args.args:
            pairs = zip(node.args.args, map(ast.literal_eval, node.args.defaults))
            facts.append(f"Its options default to {_quoted([f'{a.arg}={v}' for a, v in pairs])}.")
            facts.append(ast.get_docstring(node) or "")
    for option, values in _constant(module, "VARIANTS").items():
        facts.append(f"Unless you set `{option}`, each of {_quoted(values)} is tried.")
    return f"## `{name}`\n\n{ast.get_docstring(module)}\n\n" + "\n".join(filter(None, facts))


def targets() -> str:
    graph = ast.parse((ADAPTERS / "onnx_graph.py").read_text())
    oldest = _constant(graph, "OLDEST_OPSET")
    choices = [
        [f"`{option}`", _quoted(each)] for option, each in _constant(graph, "CHOICES").items()
    ]
    return _page(
        "Built-in runtimes",
        "`targets/python/adapters/`",
        "`./run tiebreak fuzz --target NAME` installs that library into `.pixi/runtimes/` on\n"
        "first use, which for PyTorch takes several gigabytes. An installed `tiebreak` installs\n"
        "nothing. To test your own build, name its interpreter with `--python`. `--option\n"
        "KEY=VALUE` sets an option.",
        f"The runtimes that take ONNX models have an `opset`, from {oldest} on, and most of these.",
        _table(["Option", "Values"], *choices),
        *map(_adapter, sorted(ADAPTERS.glob("*_adapter.py"))),
    )


def resolved(schema: dict[str, Any]) -> dict[str, Any]:
    return SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _type(schema: dict[str, Any]) -> str:
    whole = resolved(schema)
    kind, *others = [whole["type"]] if isinstance(whole["type"], str) else whole["type"]
    if "title" in whole:
        kind = f"[{whole['title']}](#{whole['title'].lower()})"
    elif inner := whole.get("items") or whole.get("additionalProperties"):
        kind += f" of {_type(inner)}"
    return ", or ".join([kind, *others])


def report_fields() -> str:
    parts = []
    for each in [SCHEMA, *SCHEMA["$defs"].values()]:
        rows = [
            [f"`{name}`", _type(it), it["description"]] for name, it in each["properties"].items()
        ]
        parts += [f"## {each['title']}", _table(["Field", "Type", "Meaning"], *rows)]
    return _page(
        "Report fields",
        "[`report.schema.json`](report.schema.json)",
        "`--report FILE.json` writes a Report, and so does `Check` in C++. Later releases may\n"
        "add fields.",
        *parts,
    )


def pages(command: Path) -> dict[str, str]:
    return {
        "benchmarks.md": runpy.run_path(str(ROOT / "bench/record.py"))["page"](),
        "laws.md": laws(),
        "profile-tables.md": profile_tables(command),
        "report-fields.md": report_fields(),
        "scores.md": runpy.run_path(str(ROOT / "fuzz/score/scores_page.py"))["page"](),
        "targets.md": targets(),
    }


if __name__ == "__main__":
    build = Path(os.environ.get("TIEBREAK_BUILD", ROOT / "build/release"))
    for name, text in pages(build / "bin/tiebreak").items():
        (DOCS / name).write_text(text)
