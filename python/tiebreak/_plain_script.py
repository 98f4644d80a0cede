"""A reproducer in a library's own API, made of the text that a built-in adapter runs."""

from __future__ import annotations

import contextlib
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from tiebreak._adapter import Adapter
from tiebreak._library import Call, Library, keeping_result
from tiebreak._script import assignment, write_script

HANG_SECONDS = 60
MOST_PRINTED = 1500
MOST_SHOWN_WHOLE = 24


def _strided(tensor: dict[str, Any]) -> np.ndarray:
    values = tensor["array"]
    reach = [max(n - 1, 0) * s for n, s in zip(values.shape, tensor["strides"])]
    memory = np.zeros(sum(map(abs, reach)) + 1, values.dtype)
    start, *strides = (
        n * values.itemsize for n in [-sum(r for r in reach if r < 0), *tensor["strides"]]
    )
    view = np.ndarray(values.shape, values.dtype, memory, start, strides)
    view[...] = values
    return view


def _calls(adapter: Adapter, setup: dict[str, Any]) -> list[Call]:
    """What a built-in adapter would run. Nothing is run here, for it may crash."""
    if setup["adapter"].endswith(".py"):
        return []
    Library.dry = True
    calls = []
    for call in setup["calls"]:
        with contextlib.suppress(Exception):  # The adapter itself turns it down.
            inputs = list(map(_strided, call["inputs"]))
            calls.append(adapter.functions[call["op"]](inputs, call["attrs"]))
    whole = sum(isinstance(call, Call) for call in calls) == len(setup["calls"])
    return calls if whole else []


def _operand(name: str, array: np.ndarray, conversion: str, exact: bool) -> str:
    """Unless `exact`, an axis of one element may get another stride."""
    order = sorted(range(array.ndim), key=lambda axis: -array.strides[axis])
    dense = array.flags.c_contiguous
    if not exact and (dense or array.transpose(order).flags.c_contiguous):
        text = assignment(name, array if dense else array.transpose(order))
        text += "" if dense else f".transpose{tuple(np.argsort(order).tolist())}"
    else:
        reach = [max(n - 1, 0) * s // array.itemsize for n, s in zip(array.shape, array.strides)]
        memory = f"np.zeros({sum(map(abs, reach)) + 1}, values.dtype)"
        start = -sum(r for r in reach if r < 0)
        view = f"{memory}{f'[{start}:]' if start else ''}, {array.shape}, {array.strides}"
        text = assignment("values", array)
        text += f"\n{name} = np.lib.stride_tricks.as_strided({view})\n{name}[...] = values"
    if conversion == "{}":
        return text
    if "\n" in text:
        return f"{text}\n{name} = {conversion.format(name)}"
    return f"{name} = {conversion.format(text.partition(' = ')[2])}"


def _script(calls: list[Call], exact: bool) -> str:
    library, parts = calls[0].library, []
    for call in calls:
        operands = [
            _operand(name, x, library.operand(x), exact) for name, x in call.operands.items()
        ]
        parts += [call.setup, "\n".join([*operands, keeping_result(call.code)])]
    body = "\n\n".join(filter(None, parts))
    imports = ["import ml_dtypes" * ("ml_dtypes" in body), "import numpy as np", library.imports]
    return "\n".join(filter(None, imports)) + f"\n\n{body}\nprint(result)\n"


def _run_alone(script: str) -> tuple[int | None, str]:
    """Its exit status, which is None if it hangs, and the end of what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "reproduce.py").write_text(script, encoding="utf-8")
        try:
            done = subprocess.run(
                [sys.executable, "-I", "reproduce.py"],
                cwd=folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=HANG_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return None, ""
    # Of a traceback only the error is kept, since its frames name local paths.
    frames = done.stderr.rpartition("Traceback (most recent call last):\n")[2].split("\n")
    start = next((i for i, line in enumerate(frames) if line[:1].strip()), 0)
    error = "\n".join(frames[start:]) if done.returncode > 0 else ""
    return done.returncode, (done.stdout + error).replace(folder, ".")[:MOST_PRINTED].strip()


def _same(result: np.ndarray | None, actual: np.ndarray | None) -> bool:
    if result is None or actual is None:
        return result is actual
    if result.dtype.kind in "iu" and actual.dtype.kind in "iu":
        result = result.astype(actual.dtype)
    return result.shape == actual.shape and result.tobytes() == actual.tobytes()


def _ends_alike(status: int | None, output: str, setup: dict[str, Any]) -> bool:
    if setup["hang_seconds"] or status is None:
        return bool(setup["hang_seconds"]) and status is None
    if setup["crashed"]:
        return status < 0
    if setup["exception"]:
        heads = [line.partition(":")[0] for line in output.split("\n")]
        return status == 1 and any(head.endswith(setup["exception"]) for head in heads)
    return status == 0


def _line_for_the_cell(result: Any, setup: dict[str, Any]) -> str:
    """Prints the wrong element of a result that is too long to read, or to be printed whole."""
    number, position = setup["place"]
    if position < 0 or setup["actual"][number].size <= MOST_SHOWN_WHOLE:
        return ""
    where = tuple(map(int, np.unravel_index(position, setup["actual"][number].shape)))
    cell = "result" + f"[{number}]" * isinstance(result, (tuple, list)) + str(list(where))
    known = setup["goal"] == "results"
    expected = f"  # Expected: {setup['results'][number][where]}" if known else ""
    return f'print("{cell} is", {cell}){expected}\n'


def _shown_alone(calls: list[Call], setup: dict[str, Any], exact: bool) -> tuple[str, str] | None:
    """The script and what it prints, if that is what the adapter gave."""
    script = _script(calls, exact)
    status, output = _run_alone(script)
    if not _ends_alike(status, output, setup):
        return None
    if status != 0:
        return script, output
    names: dict[str, Any] = {"print": lambda _: None}
    exec(script, names)
    results = calls[0].library.as_numpy(names["result"])
    results = results if isinstance(results, list) else [results]
    if len(results) != len(setup["actual"]) or not all(map(_same, results, setup["actual"])):
        return None
    if line := _line_for_the_cell(names["result"], setup):
        script = script[: script.rindex("print(")] + line
        output = _run_alone(script)[1]
    return script, output


def demonstrate(adapter: Adapter, setup: dict[str, Any]) -> dict[str, Any]:
    """The plain script if it shows the fault when run alone, and otherwise the full one."""
    environment = (
        f"NumPy {np.__version__}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}"
    )
    calls = _calls(adapter, setup)
    shown = calls and (_shown_alone(calls, setup, False) or _shown_alone(calls, setup, True))
    code, output = shown or (write_script(adapter, setup), "")
    return {"code": code, "output": output, "environment": environment, "plain": bool(shown)}
