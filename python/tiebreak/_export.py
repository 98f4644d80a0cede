"""Writes reproducers that need Python; cli/commands/export.cc is the other side."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from tiebreak._adapter import Adapter, load_module
from tiebreak._function import AdapterError, Function
from tiebreak._messages import adopt, send
from tiebreak._plain_script import demonstrate
from tiebreak._script import write_script
from tiebreak._types import TYPES, load_types


def _load(tensor: dict[str, Any]) -> np.ndarray:
    return np.asarray(np.load(tensor["npy"]).view(TYPES[tensor["dtype"]]))


def _write_onnx(setup: dict[str, Any], folder: Path) -> None:
    """Runs the operator on a backend that only records the model and what it is fed."""
    import onnx.parser
    import onnx_graph
    import onnx_operators

    from tiebreak._onnx_import import CASE_KEY

    (call,) = setup["calls"]
    op, attrs = call["op"], call["attrs"]
    if op not in onnx_operators.__all__:
        raise NotImplementedError(f"ONNX has no {op}")
    function = Function(op, getattr(onnx_operators, op), setup["operators"])
    inputs = [_load(tensor) for tensor in call["inputs"]]
    for name in function.attrs:
        if function.meaning(name) != name and isinstance(attrs[name], list):
            raise NotImplementedError(f"ONNX has no {op} over other than one {name}")
    for name in call["changed"]:
        if name not in map(function.meaning, function.attrs):
            raise NotImplementedError(f'ONNX has nothing like "{name}" of {op}')
    expected = list(map(_load, setup["expected"]))

    def record(written: onnx_graph.Model) -> Any:
        model = onnx.parser.parse_model(written.text)
        case = {"op": op, "attrs": {name: attrs[name] for name in call["changed"]}}
        onnx.helper.set_model_props(model, {CASE_KEY: json.dumps(case)})
        for output, result in zip(model.graph.output, expected):
            for dimension, extent in zip(output.type.tensor_type.shape.dim, result.shape):
                dimension.dim_value = extent
        model.doc_string = setup["why"]
        data = folder / "test_data_set_0"
        data.mkdir(parents=True, exist_ok=True)
        onnx.save(model, str(folder / "model.onnx"))
        for kind, values, arrays in (
            ("input", model.graph.input, inputs),
            ("output", model.graph.output, expected),
        ):
            for i, (value, array) in enumerate(zip(values, arrays)):
                tensor = onnx.numpy_helper.from_array(np.asarray(array, order="C"), value.name)
                onnx.save_tensor(tensor, str(data / f"{kind}_{i}.pb"))
        return expected if len(expected) > 1 else expected[0]

    onnx_graph.use(record)
    function(inputs, attrs)


def _write_python(setup: dict[str, Any], file: Path) -> None:
    adapter = Adapter(load_module(setup["adapter"]), setup)
    for tensor in (t for call in setup["calls"] for t in call["inputs"]):
        tensor["array"] = _load(tensor)
    for side in ("expected", "actual"):
        setup[side] = [_load(tensor) if tensor else None for tensor in setup[side]]
    if setup["form"] == "issue":
        text = json.dumps(demonstrate(adapter, setup, setup["adapter"] in setup["sources"]))
    else:
        text = write_script(adapter, setup, setup["expected"])
    file.write_text(text, encoding="utf-8")


def main(setup: dict[str, Any]) -> None:
    load_types(setup["types"])
    reply = {}
    try:
        (_write_onnx if setup["form"] == "onnx" else _write_python)(setup, Path(setup["into"]))
    except (NotImplementedError, AdapterError, ImportError, OSError) as error:
        reply = {"error": str(error)}
    send(adopt(setup["socket"]), reply)
