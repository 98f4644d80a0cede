"""Writes a case as an ONNX test folder."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx.parser
import onnx_graph
import onnx_operators

from tiebreak._function import Function
from tiebreak._onnx_import import CASE_KEY


def write_folder(setup: dict[str, Any], folder: Path) -> None:
    """Runs the operator on a backend that only records the model and what it is fed."""
    (call,) = setup["calls"]
    op, attrs = call["op"], call["attrs"]
    if op not in onnx_operators.__all__:
        raise NotImplementedError(f"ONNX has no {op}")
    function = Function(op, getattr(onnx_operators, op), setup["operators"])
    inputs = [tensor["array"] for tensor in call["inputs"]]
    for name in function.attrs:
        if function.meaning(name) != name and isinstance(attrs[name], list):
            raise NotImplementedError(f"ONNX has no {op} over other than one {name}")
    for name in call["changed"]:
        if name not in map(function.meaning, function.attrs):
            raise NotImplementedError(f'ONNX has nothing like "{name}" of {op}')
    expected = setup["results"]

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
        for replaced in [*data.glob("input_*.pb"), *data.glob("output_*.pb")]:
            replaced.unlink()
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
