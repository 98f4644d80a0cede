"""A script that repeats one case: the adapter's own code for it, then the data, bit for bit."""

from __future__ import annotations

import base64
import re
import textwrap
import zlib
from importlib import import_module
from typing import Any

import numpy as np

from tiebreak import _script_parts
from tiebreak._adapter import Adapter
from tiebreak._source import needed_source
from tiebreak._types import TYPES

MOST_LISTED = 256

# It comes before the target's imports, so that it sees them fail.
EXIT_STATUS = '''
import os, sys, traceback

calling = False


def on_error(kind, error, frames):
    """The status is 1 if the call raised, and 2 if it could not be made."""
    traceback.print_exception(kind, error, frames)
    if not calling or isinstance(error, ImportError):
        print("The call could not be made, so this says nothing about the fault.", flush=True)
        os._exit(2)


sys.excepthook = on_error
'''

SCRIPT = """
{setup}
calling = True
try:
    actual = {call}
except ImportError:
    raise
except Exception as error:
    actual = error
raise SystemExit({complaint})
"""

# What goes wrong in the fixture is an error to pytest, and not a failure.
PYTEST = """
import pytest


@pytest.fixture
def outcome():
{setup}
    try:
        return {expected}, {call}
    except ImportError:
        raise
    except Exception as error:
        return {expected}, error


def test_{op}(outcome):
    expected, actual = outcome
    assert not {complaint}
"""


def _type(dtype: np.dtype) -> str:
    return "ml_dtypes.bfloat16" if dtype.name == "bfloat16" else f"np.dtype({dtype.name!r})"


def _numbers(flat: np.ndarray) -> str:
    """As decimals where those read back as the same bits, and otherwise as the bits."""
    dtype = flat.dtype
    spelt = _type(dtype) if dtype.name == "bfloat16" else repr(dtype.name)
    if dtype.kind in "biu":
        return f"np.array({flat.tolist()}, {spelt})"
    words = [str(value) for value in flat]
    if np.array([float(word) for word in words]).astype(dtype).tobytes() == flat.tobytes():
        listed = ", ".join(words).replace("nan", "np.nan").replace("inf", "np.inf")
        return f"np.array([{listed}], {spelt})"
    bits = ", ".join(map(hex, flat.view(f"u{dtype.itemsize}").tolist()))
    return f"np.array([{bits}], 'u{dtype.itemsize}').view({spelt})"


def assignment(name: str, array: np.ndarray | None) -> str:
    if array is None:
        return f"{name} = None"
    flat = array.reshape(-1)
    reshape = "" if array.ndim == 1 else f".reshape({array.shape})"
    if flat.size <= MOST_LISTED // 8:
        return f"{name} = {_numbers(flat)}{reshape}"
    bits = flat.view(f"u{flat.itemsize}")
    values, counts = np.unique(bits, return_counts=True)
    common = values[[counts.argmax()]]
    others = np.flatnonzero(bits != common)
    if others.size <= MOST_LISTED:
        fill = f"{name} = {_numbers(common.view(flat.dtype))}.repeat({flat.size})\n"
        plant = f"{name}[{others.tolist()}] = {_numbers(flat[others])}\n" if others.size else ""
        return f"{fill}{plant}{name} = {name}{reshape}" if reshape else f"{fill}{plant}".strip()
    packed = "\n".join(textwrap.wrap(base64.b64encode(zlib.compress(flat.tobytes())).decode(), 96))
    unpacked = f'zlib.decompress(base64.b64decode("""\n{packed}"""))'
    return (
        f"import base64, zlib\n"
        f"{name} = np.frombuffer({unpacked}, {_type(flat.dtype)}){reshape}.copy()"
    )


def _call_lines(adapter: Adapter, setup: dict[str, Any], call: dict[str, Any]) -> list[str]:
    """Assignments of the operands, then the call as an expression."""
    function = adapter.functions[call["op"]]
    names = [f"{name}_" for name in setup["operators"][function.op]["operands"]]
    declaration = function.declaration
    device = repr(declaration.device) if declaration.device else ""
    lines = [f"arrays_ = {type(function.arrays).__name__}({device})"]
    written = names[: declaration.in_place]
    for name, tensor in zip(names, call["inputs"]):
        lines.append(assignment(name, tensor["array"]))
        if function.declared or setup["memory_fault"] or not tensor["plain"]:
            place = f"{tensor['strides']}, {tensor['misalign']}, poison={tensor['poison']:#x}"
            place += ", written=True" * (name in written)
            lines.append(f"{name} = laid_out(arrays_, {name}, {place})")
    out: list[str] = []
    for result in call["results"][len(written) :] if function.takes_out else ():
        out.append(f"out_{len(out)}_")
        like = f"{result['shape']}, np.dtype({_type(TYPES[result['dtype']])})"
        lines.append(f"{out[-1]} = result_buffer(arrays_, {like}, at_end={call['at_page_end']})")
    for key, value in function.arguments(call["attrs"]).items():
        spelt = _type(value) if isinstance(value, np.dtype) else repr(value)
        converts = isinstance(value, np.dtype) and function.declared
        names.append(f"{key}=arrays_.dtype({spelt})" if converts else f"{key}={spelt}")
    names += [f"out=({', '.join(out)})"] * bool(out)
    expression = f"{function.name}({', '.join(names)})"
    if written := written + out:
        count = len(setup["operators"][function.op]["results"])
        expression = f"results_of({expression}, [{', '.join(written)}], {count})" + "[0]" * (
            count == 1
        )
    if declaration.arrays == "torch" and setup["memory_fault"] and call is setup["calls"][-1]:
        widths = {dtype.name: dtype.itemsize for dtype in TYPES.values()}
        lines.append(f"Allocations(allocate, {widths}).for_call(arrays_).__enter__()")
    lines.append(expression)
    return lines if any("(arrays_" in line for line in lines) else lines[1:]


def write_script(adapter: Adapter, setup: dict[str, Any], expected: list[np.ndarray | None]) -> str:
    """It fails unless the results are `expected` or, with none, the call raises."""
    op = setup["calls"][-1]["op"]
    lines = [f"configure(**{setup['options']!r})"] if hasattr(adapter.module, "configure") else []
    names = [f"expected_{name}" for name in setup["operators"][op]["results"]][: len(expected)]
    lines += map(assignment, names, expected)
    for call in setup["calls"]:
        lines += _call_lines(adapter, setup, call)
    last, preparation, listed = lines.pop(), "\n".join(lines), f"[{', '.join(names)}]"
    if expected and (setup["any_order"] or setup["any_tie"]):
        operands = ", ".join(f"{name}_" for name in setup["operators"][op]["operands"])
        axis = setup["calls"][-1]["attrs"].get("axis", -1)
        freedom = f"any_order={setup['any_order']}, any_tie={setup['any_tie']}"
        listed = f"Chosen({listed}, [{operands}], {axis}, {freedom})"
    damage = "memory_was_written() or " if "laid_out(" in preparation else ""
    built_in = set(setup["sources"])
    roots = {adapter.functions[call["op"]].name for call in setup["calls"]} | {"configure"}
    target = needed_source(adapter.module, built_in, roots)
    if setup["form"] == "pytest":
        body = PYTEST.format(
            setup=textwrap.indent(preparation, "    "),
            call=last,
            expected=listed,
            op=op,
            complaint=f"({damage}is_wrong(expected, actual))",
        )
    else:
        complaint = f"{damage}is_wrong({listed}, actual)"
        body = SCRIPT.format(setup=preparation, call=last, complaint=complaint)
        future = "".join(re.findall(r"^from __future__ .*\n", target, re.MULTILINE))
        target = future + EXIT_STATUS + target[len(future) :]
    used = set(re.findall(r"\w+", body))
    # Python takes the first encoding that a comment names, so the case's text cannot name another.
    comments = "\n".join(
        f"# {line}" for line in ["coding: utf-8", *textwrap.wrap(setup["why"], 96)]
    )
    helpers = needed_source(_script_parts, built_in, used)
    if "Allocations" in used:
        helpers += "\n" + needed_source(import_module("tiebreak._allocations"), built_in, used)
    return "\n".join(
        [comments, target, "import ml_dtypes\n" * ("ml_dtypes" in used) + helpers, body]
    )
