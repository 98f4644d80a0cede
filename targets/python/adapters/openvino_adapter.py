"""OpenVINO on the CPU, through its ONNX importer."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from onnx_graph import Model, use
from onnx_operators import *  # noqa: F403

from tiebreak._library import Library

PROFILE = "openvino"
VERSION = version("openvino")
# The CPU device computes in f32, i32 or 8 bits, so it does not claim to keep wider values.
TYPES = "bool i8 i32 u8 f16 f32"
COMPILES = "per-shape"

_library = Library(
    """
import os
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import onnx.parser
import openvino as ov

core = ov.Core()
core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
""",
    kept=32,
)


def _run(model: Model) -> Any:
    load = 'compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU")'
    call = "compiled([{arguments}])"
    return model.run(_library, load, f"{call}[0]", f"{call}.to_tuple()")


def configure(
    opset: str = "21",
    shapes: str = "static",
    indices: str = "input",
    pool: str = "indices",
    padding: str = "pads",
) -> None:
    """`opset` is 12 or later."""
    global COMPILES
    if opset.isdigit() and int(opset) < 12:
        raise ValueError("opset is 12 or later, which is what the profile describes")
    use(_run, opset, shapes=shapes, indices=indices, pool=pool, padding=padding)
    COMPILES = "per-graph" if shapes == "dynamic" else "per-shape"
