"""Takes from a module's source the statements that some of its names need."""

from __future__ import annotations

import ast
import importlib
from types import ModuleType
from typing import Any

# A script needs only the target, so the declaration does nothing there.
NO_DECLARATION = "lambda *_, **__: lambda function: function"


def _stand_in(node: ast.stmt) -> str | None:
    """What replaces an import of the package."""
    if isinstance(node, ast.ImportFrom) and node.module == "tiebreak":
        return "\n".join(f"{a.asname or a.name} = {NO_DECLARATION}" for a in node.names)
    if not isinstance(node, ast.Import) or "tiebreak" not in [a.name for a in node.names]:
        return None
    return "\n".join(
        f"class {a.asname or a.name}:\n    kernel = staticmethod({NO_DECLARATION})"
        if a.name == "tiebreak"
        else f"import {a.name}" + (f" as {a.asname}" if a.asname else "")
        for a in node.names
    )


def _statements(module: ModuleType, built_in: set[str]) -> list[tuple[ast.stmt, str]]:
    """With their text. An import from one of our own modules gives way to that module's."""
    loader: Any = module.__loader__
    source = loader.get_source(module.__name__)
    lines = source.split("\n")
    statements: list[tuple[ast.stmt, str]] = []
    for node in ast.parse(source).body:
        if stand_in := _stand_in(node):
            statements.append((node, stand_in))
        elif isinstance(node, ast.ImportFrom) and node.module in built_in:
            inlined = _statements(importlib.import_module(node.module), built_in)
            statements += [new for new in inlined if new[1] not in (s[1] for s in statements)]
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            if not statements or statements[-1][1] != text:  # Two statements on one line.
                statements.append((node, text))
    return statements


def _defined(node: ast.stmt) -> set[str]:
    """Empty for a statement that may be there for its effect, and so always stays."""
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        decorators = "".join(map(ast.dump, node.decorator_list))
        inert = not decorators or "'kernel'" in decorators or "'pytest'" in decorators
        return {node.name} if inert or node.name[0] == "_" else set()
    if isinstance(node, ast.Import) and [alias.name for alias in node.names] == ["tiebreak"]:
        return {node.names[0].asname or "tiebreak"}
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", node)]
    plain = isinstance(node, (ast.Assign, ast.AnnAssign))
    return {t.id for t in targets if plain and isinstance(t, ast.Name)}


def needed_source(module: ModuleType, built_in: set[str], roots: set[str]) -> str:
    statements = _statements(module, built_in)
    kept: set[int] = set()
    while more := [
        i
        for i, (node, _) in enumerate(statements)
        if i not in kept and (not _defined(node) or _defined(node) & roots)
    ]:
        kept.update(more)
        for i in more:
            roots |= {n.id for n in ast.walk(statements[i][0]) if isinstance(n, ast.Name)}
    chosen = [statements[i] for i in sorted(kept)]
    chosen.sort(key=lambda pair: getattr(pair[0], "module", "") != "__future__")
    parts = []
    for node, text in chosen:
        if "__main__" not in ast.dump(getattr(node, "test", ast.Pass())):
            parts.append(f"\n{text}\n" if "\n" in text else text)
    return "\n".join(parts).replace("\n\n\n", "\n\n")
