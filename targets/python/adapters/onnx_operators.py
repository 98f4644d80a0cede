"""Each operator as an ONNX graph, for the adapters of runtimes that load ONNX."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx_graph import Graph, backend
from onnx_windows import Axis, Dims, Pads, spatial_axes, window_attributes

__all__ = [
    "argmax",
    "argmax_pool",
    "argmin",
    "desample",
    "flip",
    "gather",
    "gather_elements",
    "gather_nd",
    "max_pool",
    "one_hot",
    "reduce_max",
    "reduce_min",
    "scatter_elements",
    "scatter_nd",
    "softmax_cross_entropy",
    "top_k",
]


def _check_axes(*axes: int) -> None:
    if backend.opset < 11 and min(axes, default=0) < 0:
        raise NotImplementedError("a negative axis, which came in opset 11")


def _arg(op_type: str, x: np.ndarray, axis: int, keepdims: bool, tie: str) -> np.ndarray:
    _check_axes(axis)
    graph = Graph(x=x)
    last = tie == "last" or None
    graph.node("y", op_type, "x", axis=axis, keepdims=keepdims, select_last_index=last)
    return graph.run(x.ndim - (not keepdims), y=np.int64)


def argmax(x: np.ndarray, axis: int, keepdims: bool, tie: str) -> np.ndarray:
    return _arg("ArgMax", x, axis, keepdims, tie)


def argmin(x: np.ndarray, axis: int, keepdims: bool, tie: str) -> np.ndarray:
    return _arg("ArgMin", x, axis, keepdims, tie)


def _reduce(op_type: str, x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    _check_axes(*axes)
    if backend.opset == 12 and any(x.shape[axis] == 0 for axis in axes):
        raise NotImplementedError("an empty set, of which opset 12 alone says nothing")
    graph = Graph(x=x)
    if axes == tuple(range(x.ndim)):
        graph.node("y", op_type, "x", keepdims=keepdims)
    elif not axes:
        graph.node("y", op_type, "x", keepdims=keepdims, noop_with_empty_axes=1)
    elif backend.opset < 18:
        graph.node("y", op_type, "x", axes=axes, keepdims=keepdims)
    else:
        graph.node("y", op_type, "x", graph.constant("axes", axes), keepdims=keepdims)
    return graph.run(x.ndim - (0 if keepdims else len(axes)), y=x.dtype)


def reduce_max(x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    return _reduce("ReduceMax", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    return _reduce("ReduceMin", x, axes, keepdims)


def flip(x: np.ndarray, axes: Dims) -> np.ndarray:
    _check_axes(*axes)
    if not axes:
        raise NotImplementedError("Slice over no axes")
    graph = Graph(x=x)
    back = graph.constant("back", [-1] * len(axes))
    ends = graph.constant("ends", [np.iinfo(np.int64).min] * len(axes))
    graph.node("y", "Slice", "x", back, ends, graph.constant("axes", axes), back)
    return graph.run(x.ndim, y=x.dtype)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    graph = Graph(x=x, indices=indices)
    graph.node("y", "Gather", "x", "indices", axis=axis)
    return graph.run(x.ndim - 1 + indices.ndim, y=x.dtype)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    graph = Graph(x=x, indices=indices)
    graph.node("y", "GatherElements", "x", "indices", axis=axis)
    return graph.run(x.ndim, y=x.dtype)


def gather_nd(x: np.ndarray, indices: np.ndarray, batch_dims: int) -> np.ndarray:
    if indices.shape[-1] == 0:
        raise NotImplementedError("ONNX has no empty index tuples in GatherND")
    graph = Graph(x=x, indices=indices)
    graph.symbols["indices"][:batch_dims] = graph.symbols["x"][:batch_dims]
    graph.symbols["indices"][-1] = None  # The rank of the result depends on it.
    graph.node("y", "GatherND", "x", "indices", batch_dims=batch_dims or None)
    return graph.run(indices.ndim + x.ndim - indices.shape[-1] - 1 - batch_dims, y=x.dtype)


def _reduction(reduction: str, x: np.ndarray) -> str | None:
    if reduction != "none" and x.dtype == bool:
        raise NotImplementedError("a reduction of bool, which ONNX's scatters do not define")
    if reduction in ("max", "min") and backend.opset < 18:
        raise NotImplementedError("max and min, which came in opset 18")
    return None if reduction == "none" else reduction


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    graph = Graph(x=x, indices=indices, updates=updates)
    graph.symbols["updates"] = graph.symbols["indices"]
    attrs = {"axis": axis, "reduction": _reduction(reduction, x)}
    graph.node("y", "ScatterElements", "x", "indices", "updates", **attrs)
    return graph.run(x.ndim, y=x.dtype)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    if x.ndim == 0:
        raise NotImplementedError("ONNX has no ScatterND of rank 0")
    graph = Graph(x=x, indices=indices, updates=updates)
    symbols = graph.symbols
    symbols["indices"][-1] = None  # The rank of the updates depends on it.
    symbols["updates"] = symbols["indices"][:-1] + symbols["x"][indices.shape[-1] :]
    graph.node("y", "ScatterND", "x", "indices", "updates", reduction=_reduction(reduction, x))
    return graph.run(x.ndim, y=x.dtype)


def _max_pool(x: np.ndarray, axes: list[Axis], **outputs: Any) -> Any:
    """The outputs are y for the values, i for the indices, or both."""
    graph = Graph(x=x)
    if "i" not in outputs:
        graph.node("y", "MaxPool", "x", **window_attributes(axes, backend.padding))
    elif backend.pool == "column-major":
        # A column-major offset into the transposed planes is a row-major one into x.
        perm = [0, 1, *range(x.ndim - 1, 1, -1)]
        attrs = window_attributes(axes[::-1], backend.padding)
        graph.node("xt", "Transpose", "x", perm=perm)
        graph.node("yt, it", "MaxPool", "xt", **attrs, storage_order=1)
        for name in outputs:
            graph.node(name, "Transpose", f"{name}t", perm=perm)
    else:
        graph.node("y, i", "MaxPool", "x", **window_attributes(axes, backend.padding))
    return graph.run(x.ndim, "i" not in outputs, **outputs)


def argmax_pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> np.ndarray:
    axes = spatial_axes(x.shape, window, stride, dilation, padding, border, index)
    return _max_pool(x, axes, i=np.int64)


def max_pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> list[np.ndarray | None]:
    axes = spatial_axes(x.shape, window, stride, dilation, padding, border, index)
    if backend.pool == "values":
        return _max_pool(x, axes, y=x.dtype)
    return _max_pool(x, axes, y=x.dtype, i=np.int64)


def top_k(x: np.ndarray, k: int, axis: int, largest: bool, sorted: bool) -> list[np.ndarray]:
    graph = Graph(x=x)
    modes = {"largest": None if largest else 0, "sorted": None if sorted else 0}
    graph.node("y, i", "TopK", "x", graph.constant("k", [k]), axis=axis, **modes)
    return graph.run(x.ndim, y=x.dtype, i=np.int64)


def desample(
    x: np.ndarray,
    indices: np.ndarray,
    window: Dims,
    stride: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> np.ndarray:
    if not padding:
        raise NotImplementedError("MaxUnpool with automatic padding")
    if 0 in x.shape[2:]:
        raise NotImplementedError("MaxUnpool of no windows, whose formula gives another shape")
    axes = spatial_axes(x.shape, window, stride, (1,) * x.ndim, padding, border, index)
    graph = Graph(x=x, indices=indices)
    if backend.static_unpool:
        graph.symbols["x"] = [None] * x.ndim
    graph.symbols["indices"] = graph.symbols["x"]
    graph.node("y", "MaxUnpool", "x", "indices", **window_attributes(axes))
    return graph.run(x.ndim, y=x.dtype)


def _marked_axis(shape: Dims, offsets: np.ndarray) -> int:
    """The one axis that `offsets` marks as reduced."""
    extents = offsets.shape + (1,) * (len(shape) - offsets.ndim)
    marked = [axis for axis in range(len(shape)) if extents[axis] != shape[axis]]
    if len(marked) != 1 or 0 in shape:
        raise NotImplementedError("other than one class axis")
    return marked[0]


def _labels(graph: Graph, shape: Dims, axis: int) -> None:
    """Drops the class axis from the indices."""
    graph.node(
        "labels", "Reshape", "indices", graph.constant("s", shape[:axis] + shape[axis + 1 :])
    )


def one_hot(offsets: np.ndarray, shape: Dims, dtype: np.dtype) -> np.ndarray:
    axis = _marked_axis(shape, offsets)
    if len(shape) < 2:
        raise NotImplementedError("ONNX has no OneHot of rank 0")
    graph = Graph(indices=offsets)
    _labels(graph, shape, axis)
    depth, values = graph.constant("depth", shape[axis]), graph.constant("values", [0, 1], dtype)
    graph.node("y", "OneHot", "labels", depth, values, axis=axis)
    return graph.run(len(shape), y=dtype)


def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    if _marked_axis(x.shape, target) != 1:
        raise NotImplementedError("a class axis other than 1")
    graph = Graph(x=x, indices=target)
    _labels(graph, x.shape, 1)
    graph.node("loss", "SoftmaxCrossEntropyLoss", "x", "labels", reduction="none")
    graph.node("y", "Reshape", "loss", graph.constant("t", target.shape))
    return graph.run(target.ndim, y=x.dtype)
