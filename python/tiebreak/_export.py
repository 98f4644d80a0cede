"""Writes the exports that need Python; cli/export/through_python.cc is the other side.

Each form imports only what it needs, since the interpreter may have neither ONNX nor NumPy.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from tiebreak._messages import adopt, send
from tiebreak._replay_source import exported_test


def _load_tensors(setup: dict[str, Any]) -> None:
    import numpy as np

    from tiebreak._types import TYPES, load_types

    def load(tensor: dict[str, Any]) -> np.ndarray:
        return np.asarray(np.load(tensor["npy"]).view(TYPES[tensor["dtype"]]))

    load_types(setup["types"])
    for tensor in (t for call in setup["calls"] for t in call["inputs"]):
        tensor["array"] = load(tensor)
    for side in ("results", "actual"):
        setup[side] = [load(tensor) if tensor else None for tensor in setup.get(side, [])]


def _script(setup: dict[str, Any]) -> str:
    from tiebreak._adapter import Adapter, load_module
    from tiebreak._plain_script import demonstrate
    from tiebreak._script import write_script

    _load_tensors(setup)
    adapter = Adapter(load_module(setup["adapter"]), setup)
    if setup["form"] == "issue":
        return json.dumps(demonstrate(adapter, setup))
    return write_script(adapter, setup)


def _write(setup: dict[str, Any], into: Path) -> None:
    if setup["form"] == "onnx":
        from tiebreak._onnx_export import write_folder

        _load_tensors(setup)
        write_folder(setup, into)
    else:
        text = exported_test(setup) if setup["form"] == "pytest" else _script(setup)
        into.write_text(text, encoding="utf-8")


def main(setup: dict[str, Any]) -> None:
    sys.dont_write_bytecode = True
    reply = {}
    try:
        _write(setup, Path(setup["into"]))
    except Exception as error:
        reply = {"error": str(error)}
    send(adopt(setup["socket"]), reply)
