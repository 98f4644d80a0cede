"""A script that repeats one case: the adapter's own code for it, then the data, bit for bit."""

from __future__ import annotations

import ast
import base64
import sys
import textwrap
import zlib
from types import ModuleType
from typing import Any

import numpy as np
from tiebreak_adapter import Adapter

MOST_LISTED = 256

LAID_OUT = '''
def laid_out(values, strides, misalign):
    """The same values under strides in elements, `misalign` elements past a page boundary."""
    size = values.itemsize
    reach = [(n - 1) * s for n, s in zip(values.shape, strides)]
    memory = np.zeros((sum(map(abs, reach)) + misalign + 1) * size + 4096, np.uint8)
    start = -memory.ctypes.data % 4096 + (misalign - sum(r for r in reach if r < 0)) * size
    view = np.ndarray(values.shape, values.dtype, memory, start, [s * size for s in strides])
    view[...] = values
    return view
'''

COMPARE = """
def differs(expected, actual):
    print("expected", repr(expected))
    print("actual  ", repr(actual))
    actual = np.asarray(actual)
    if actual.dtype.kind in "iu" and expected.dtype.kind in "iu":
        actual = actual.astype(expected.dtype)
    return (actual.shape, actual.tobytes()) != (expected.shape, expected.tobytes())
"""

# The script needs only the target, so the declaration does nothing there.
DECLARATION = """class {}:
    kernel = staticmethod(lambda *_, **__: lambda function: function)"""


def _statements(module: ModuleType, built_in: set[str]) -> list[tuple[ast.stmt, str]]:
    """With their text. An import from one of our own modules gives way to that module's."""
    loader: Any = module.__loader__
    source = loader.get_source(module.__name__)
    lines = source.split("\n")
    statements: list[tuple[ast.stmt, str]] = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.module in built_in:
            inlined = _statements(sys.modules[node.module], built_in)
            statements += [new for new in inlined if new[1] not in (s[1] for s in statements)]
        elif isinstance(node, ast.Import) and [a.name for a in node.names] == ["tiebreak"]:
            statements.append((node, DECLARATION.format(node.names[0].asname or "tiebreak")))
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            if not statements or statements[-1][1] != text:  # Two statements on one line.
                statements.append((node, text))
    return statements


def _defined(node: ast.stmt) -> set[str]:
    """Empty for a statement that may be there for its effect, and so always stays."""
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return set() if node.decorator_list and node.name[0] != "_" else {node.name}
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", node)]
    plain = isinstance(node, (ast.Assign, ast.AnnAssign))
    return {t.id for t in targets if plain and isinstance(t, ast.Name)}


def _needed_source(module: ModuleType, built_in: set[str], roots: set[str]) -> str:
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


def _type(dtype: np.dtype) -> str:
    return "ml_dtypes.bfloat16" if dtype.name == "bfloat16" else f"np.dtype({dtype.name!r})"


def _numbers(flat: np.ndarray) -> str:
    """As decimals where those read back as the same bits, and otherwise as the bits."""
    dtype = flat.dtype
    if dtype.kind in "biu":
        return f"np.array({flat.tolist()}, {_type(dtype)})"
    words = [str(value) for value in flat]
    if np.array([float(word) for word in words]).astype(dtype).tobytes() == flat.tobytes():
        listed = ", ".join(words).replace("nan", "np.nan").replace("inf", "np.inf")
        return f"np.array([{listed}], {_type(dtype)})"
    bits = ", ".join(map(hex, flat.view(f"u{dtype.itemsize}").tolist()))
    return f"np.array([{bits}], 'u{dtype.itemsize}').view({_type(dtype)})"


def _assign(name: str, array: np.ndarray) -> str:
    flat = array.reshape(-1)
    if flat.size <= MOST_LISTED // 8:
        return f"{name} = {_numbers(flat)}.reshape({array.shape})"
    bits = flat.view(f"u{flat.itemsize}")
    values, counts = np.unique(bits, return_counts=True)
    common = values[[counts.argmax()]]
    others = np.flatnonzero(bits != common)
    if others.size <= MOST_LISTED:
        fill = f"{name} = {_numbers(common.view(flat.dtype))}.repeat({flat.size})\n"
        plant = f"{name}[{others.tolist()}] = {_numbers(flat[others])}\n" if others.size else ""
        return f"{fill}{plant}{name} = {name}.reshape({array.shape})"
    packed = "\n".join(textwrap.wrap(base64.b64encode(zlib.compress(flat.tobytes())).decode(), 96))
    unpacked = f'zlib.decompress(base64.b64decode("""\n{packed}"""))'
    return (
        f"import base64, zlib\n"
        f"{name} = np.frombuffer({unpacked}, {_type(flat.dtype)}).reshape({array.shape}).copy()"
    )


def _call_lines(adapter: Adapter, setup: dict[str, Any], call: dict[str, Any]) -> list[str]:
    """Assignments of the operands, then the call as an expression."""
    op = call["op"]
    names = [f"{name}_" for name in setup["operators"][op]["operands"]]
    lines = []
    for name, tensor in zip(names, call["inputs"]):
        lines.append(_assign(name, tensor["array"]))
        if tensor["strides"] is not None and tensor["array"].size > 0:
            lines.append(f"{name} = laid_out({name}, {tensor['strides']}, {tensor['misalign']})")
    arguments = adapter.functions[op].arguments(call["inputs"][0]["array"].ndim, call["attrs"])
    spelt = [
        f"{k}={_type(v) if isinstance(v, np.dtype) else repr(v)}" for k, v in arguments.items()
    ]
    return [*lines, f"{adapter.functions[op].name}({', '.join(names + spelt)})"]


def write_script(adapter: Adapter, setup: dict[str, Any], expected: list[np.ndarray]) -> str:
    """It exits with 1 unless the results are `expected` or, with none, the call raises."""
    lines = []
    if hasattr(adapter.module, "configure"):
        lines.append(f"configure(**{setup['options']!r})")
    for call in setup["calls"]:
        lines += _call_lines(adapter, setup, call)
    last = lines.pop()
    if not expected:
        lines += ["try:", f"    actual = {last}", "except Exception as error:"]
        lines += ['    print("refused, as it should be:", error)', "else:"]
        lines.append('    raise SystemExit(f"an invalid call was answered: {actual!r}")\n')
    elif len(expected) == 1:
        lines += [
            _assign("expected", expected[0]),
            f"raise SystemExit(differs(expected, {last}))\n",
        ]
    else:
        names = [f"expected_{name}" for name in setup["operators"][call["op"]]["results"]]
        lines += [*map(_assign, names, expected), f"actual = {last}"]
        lines.append(f"wrong = [*map(differs, [{', '.join(names)}], actual)]")
        lines.append(f"raise SystemExit(wrong != {[False] * len(names)})\n")
    body = "\n".join(lines)
    roots = {adapter.functions[call["op"]].name for call in setup["calls"]} | {"configure"}
    # Python takes the first encoding that a comment names, so the case's text cannot name another.
    comments = ["coding: utf-8", *textwrap.wrap(setup["why"], 96)]
    parts = ["\n".join(f"# {line}" for line in comments)]
    parts.append(_needed_source(adapter.module, set(setup["sources"]), roots))
    parts.append("import numpy as np" + "\nimport ml_dtypes" * ("ml_dtypes." in body))
    return "\n".join([*parts, LAID_OUT * ("laid_out(" in body), COMPARE * bool(expected), body])
