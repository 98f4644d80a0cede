"""pywebnn, within the types and ranks that its context says it supports."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

import numpy as np
import webnn

PROFILE = "webnn"
VERSION = version("pywebnn")
TYPES = "i8 i32 i64 u8 u32 u64 f16 f32"

_context: Any = None
_limits: dict[str, Any] = {}


def configure(device: str = "cpu") -> None:
    global _context, _limits
    _context = webnn.ML().create_context(device_type=device)
    _limits = _context.op_support_limits()


def _check_limits(method: str, operands: dict[str, np.ndarray]) -> None:
    spec_name = method[0] + method.title().replace("_", "")[1:].replace("Nd", "ND")
    for name, array in operands.items():
        limits = _limits[spec_name][name]
        ranks = limits["rankRange"]
        if array.dtype.name not in limits["dataTypes"]:
            raise NotImplementedError(f"{name} of {array.dtype}")
        if not ranks["min"] <= array.ndim <= ranks["max"]:
            raise NotImplementedError(f"{name} of rank {array.ndim}")


def _run(method: str, operands: dict[str, np.ndarray], *attrs: Any) -> np.ndarray:
    _check_limits(method, operands)
    builder = _context.create_graph_builder()
    inputs = [builder.input(name, list(a.shape), a.dtype.name) for name, a in operands.items()]
    output = getattr(builder, method)(*inputs, *attrs)
    feeds = {name: np.asarray(array, order="C") for name, array in operands.items()}
    result = _context.compute(builder.build({"y": output}), feeds)["y"]
    return np.asarray(result).astype(output.data_type)  # compute() gives f64 for every type.


def argmax(x: np.ndarray, axis: int, keepdims: bool) -> np.ndarray:
    return _run("arg_max", {"input": x}, axis % x.ndim, keepdims)


def argmin(x: np.ndarray, axis: int, keepdims: bool) -> np.ndarray:
    return _run("arg_min", {"input": x}, axis % x.ndim, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _run("reduce_max", {"input": x}, [axis % x.ndim for axis in axes], keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _run("reduce_min", {"input": x}, [axis % x.ndim for axis in axes], keepdims)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _run("gather", {"input": x, "indices": indices}, axis % x.ndim)


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int
) -> np.ndarray:
    operands = {"input": x, "indices": indices, "updates": updates}
    return _run("scatter_elements", operands, axis % x.ndim)


def scatter_nd(x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> np.ndarray:
    return _run("scatter_nd", {"input": x, "indices": indices, "updates": updates})
