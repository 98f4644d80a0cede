"""Each operator as an ONNX graph, for the adapters of runtimes that load ONNX.

A graph's inputs are the case's operands and its outputs are the results, so a model stands alone.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np
import onnx
from onnx import helper, numpy_helper

import tiebreak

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

Dims = tuple[int, ...]
Pads = tuple[tuple[int, int], ...]
Runner = Callable[[dict[str, np.ndarray]], list[np.ndarray]]
OPSET = 21
IR_VERSION = 10


@dataclass
class Backend:
    load: Callable[[onnx.ModelProto], Runner] | None = None
    static_shapes: bool = False
    constant_indices: bool = False


_backend = Backend()


def use(load: Callable[[onnx.ModelProto], Runner], shapes: str, indices: str) -> None:
    """`load` compiles a model. It raises NotImplementedError for one that it does not support."""
    if shapes not in ("dynamic", "static") or indices not in ("input", "constant"):
        raise ValueError("shapes is dynamic or static, and indices is input or constant")
    _backend.load = load
    _backend.static_shapes = shapes == "static"
    _backend.constant_indices = indices == "constant"


@functools.lru_cache(maxsize=512)
def _compiled(model: bytes) -> Runner | str:
    assert _backend.load is not None
    try:
        return _backend.load(onnx.load_from_string(model))
    except NotImplementedError as error:
        return str(error)


@functools.cache
def _takes(op_type: str, element_type: int) -> bool:
    schema = onnx.defs.get_schema(op_type, OPSET)
    name = f"tensor({onnx.TensorProto.DataType.Name(element_type).lower()})"
    return name in schema.inputs[0].types


class _Graph:
    def __init__(self, **operands: np.ndarray) -> None:
        self._operands = operands
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def constant(self, values: Any, dtype: Any = np.int64) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def node(self, op_type: str, *inputs: str, output: int = 0, **attrs: Any) -> str:
        if inputs[0] in self._operands:
            dtype = self._operands[inputs[0]].dtype
            if not _takes(op_type, helper.np_dtype_to_tensor_dtype(dtype)):
                raise NotImplementedError(f"ONNX has no {op_type} of {dtype}")
        outputs = [f"{op_type}{len(self._nodes)}_{i}" for i in range(output + 1)]
        self._nodes.append(helper.make_node(op_type, inputs, outputs, **attrs))
        return outputs[-1]

    def run(self, dtype: Any, rank: int) -> np.ndarray:
        """The last node's last output, which has that type and rank."""
        return self.run_all([dtype], rank)[0]

    def run_all(self, dtypes: list[Any], rank: int) -> list[np.ndarray]:
        """As many of its outputs as there are types."""
        feeds = {name: np.asarray(array, order="C") for name, array in self._operands.items()}
        if _backend.constant_indices and "indices" in feeds:
            self._constants.append(numpy_helper.from_array(feeds.pop("indices"), "indices"))
        inputs = [_declare(name, array) for name, array in feeds.items()]
        types = [helper.np_dtype_to_tensor_dtype(np.dtype(dtype)) for dtype in dtypes]
        names = self._nodes[-1].output[-len(types) :]
        results = [
            helper.make_tensor_value_info(*pair, [None] * rank) for pair in zip(names, types)
        ]
        graph = helper.make_graph(self._nodes, "case", inputs, results, self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        runner = _compiled(model.SerializeToString())
        if isinstance(runner, str):
            raise NotImplementedError(runner)
        return runner(feeds)


def _declare(name: str, array: np.ndarray) -> onnx.ValueInfoProto:
    shape: list[int | str] = list(array.shape)
    if not _backend.static_shapes:
        shape = [f"{name}{axis}" for axis in range(array.ndim)]
    element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor_value_info(name, element_type, shape)


def _arg(op_type: str, x: np.ndarray, axis: int, keepdims: bool, tie: str) -> np.ndarray:
    graph = _Graph(x=x)
    last = int(tie == "last")
    graph.node(op_type, "x", axis=axis, keepdims=int(keepdims), select_last_index=last)
    return graph.run(np.int64, x.ndim - (not keepdims))


def argmax(x: np.ndarray, axis: int, keepdims: bool, tie: str) -> np.ndarray:
    return _arg("ArgMax", x, axis, keepdims, tie)


def argmin(x: np.ndarray, axis: int, keepdims: bool, tie: str) -> np.ndarray:
    return _arg("ArgMin", x, axis, keepdims, tie)


def _reduce(op_type: str, x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    graph = _Graph(x=x)
    noop = int(not axes)
    graph.node(
        op_type, "x", graph.constant(axes), keepdims=int(keepdims), noop_with_empty_axes=noop
    )
    return graph.run(x.dtype, x.ndim - (0 if keepdims else len(axes)))


def reduce_max(x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    return _reduce("ReduceMax", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    return _reduce("ReduceMin", x, axes, keepdims)


def flip(x: np.ndarray, axes: Dims) -> np.ndarray:
    if not axes:
        raise NotImplementedError("Slice over no axes")
    graph = _Graph(x=x)
    backwards = graph.constant([-1] * len(axes))
    ends = graph.constant([np.iinfo(np.int64).min] * len(axes))
    graph.node("Slice", "x", backwards, ends, graph.constant(axes), backwards)
    return graph.run(x.dtype, x.ndim)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    graph = _Graph(x=x, indices=indices)
    graph.node("Gather", "x", "indices", axis=axis)
    return graph.run(x.dtype, x.ndim - 1 + indices.ndim)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    graph = _Graph(x=x, indices=indices)
    graph.node("GatherElements", "x", "indices", axis=axis)
    return graph.run(x.dtype, x.ndim)


def _check_i64(indices: np.ndarray) -> None:
    if indices.dtype != np.int64:
        raise NotImplementedError("ONNX takes only i64 indices here")


def gather_nd(x: np.ndarray, indices: np.ndarray, batch_dims: int) -> np.ndarray:
    _check_i64(indices)
    if indices.shape[-1] == 0:
        raise NotImplementedError("ONNX has no empty index tuples in GatherND")
    graph = _Graph(x=x, indices=indices)
    graph.node("GatherND", "x", "indices", batch_dims=batch_dims)
    return graph.run(x.dtype, indices.ndim + x.ndim - indices.shape[-1] - 1 - batch_dims)


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    graph = _Graph(x=x, indices=indices, updates=updates)
    graph.node("ScatterElements", "x", "indices", "updates", axis=axis, reduction=reduction)
    return graph.run(x.dtype, x.ndim)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    _check_i64(indices)
    if x.ndim == 0:
        raise NotImplementedError("ONNX has no ScatterND of rank 0")
    graph = _Graph(x=x, indices=indices, updates=updates)
    graph.node("ScatterND", "x", "indices", "updates", reduction=reduction)
    return graph.run(x.dtype, x.ndim)


def _pooling(
    shape: Dims, window: Dims, stride: Dims, dilation: Dims, padding: Pads, index: str
) -> dict[str, Any]:
    """The attributes of MaxPool."""
    pooled_batch = window[:2] + stride[:2] != (1,) * 4 or any(map(any, padding[:2]))
    if len(shape) < 3 or pooled_batch or index != "tensor":
        raise NotImplementedError("ONNX pools spatial axes, with an index into the tensor")
    attrs: dict[str, Any] = {"kernel_shape": window[2:], "strides": stride[2:]}
    attrs["dilations"] = dilation[2:]
    if padding:
        if any(max(pads) >= size for pads, size in zip(padding, window)):
            raise NotImplementedError("padding as wide as the window")
        attrs["pads"] = [pads[side] for side in (0, 1) for pads in padding[2:]]
        return attrs
    if any((n - 1) % s > (w - 1) * d for n, w, s, d in zip(shape, window, stride, dilation)):
        raise NotImplementedError("automatic padding that ONNX's formula makes negative")
    return {**attrs, "auto_pad": "SAME_UPPER"}


def _max_pool(x: np.ndarray, border: str, attrs: dict[str, Any]) -> _Graph:
    if border not in ("ignore", "constant"):  # A constant border comes only without padding.
        raise NotImplementedError("a border that repeats elements")
    graph = _Graph(x=x)
    graph.node("MaxPool", "x", output=1, **attrs)
    return graph


def argmax_pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> np.ndarray:
    attrs = _pooling(x.shape, window, stride, dilation, padding, index)
    return _max_pool(x, border, attrs).run(np.int64, x.ndim)


@tiebreak.kernel("max_pool")
def max_pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> list[np.ndarray]:
    attrs = _pooling(x.shape, window, stride, dilation, padding, index)
    return _max_pool(x, border, attrs).run_all([x.dtype, np.int64], x.ndim)


def top_k_graph(x: np.ndarray, k: int, axis: int, largest: bool, sorted: bool) -> list[np.ndarray]:
    graph = _Graph(x=x)
    modes = {"largest": int(largest), "sorted": int(sorted)}
    graph.node("TopK", "x", graph.constant([k]), output=1, axis=axis, **modes)
    return graph.run_all([x.dtype, np.int64], x.ndim)


@tiebreak.kernel("top_k")
def top_k(x: np.ndarray, k: int, axis: int, largest: bool, sorted: bool) -> list[np.ndarray]:
    return top_k_graph(x, k, axis, largest, sorted)


def desample(
    x: np.ndarray,
    indices: np.ndarray,
    window: Dims,
    stride: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> np.ndarray:
    _check_i64(indices)
    if not padding or border not in ("ignore", "constant"):
        raise NotImplementedError("MaxUnpool with automatic padding or a repeating border")
    if 0 in x.shape[2:]:
        raise NotImplementedError("MaxUnpool of no windows, whose formula gives another shape")
    attrs = _pooling(x.shape, window, stride, (1,) * x.ndim, padding, index)
    del attrs["dilations"]
    graph = _Graph(x=x, indices=indices)
    graph.node("MaxUnpool", "x", "indices", **attrs)
    return graph.run(x.dtype, x.ndim)


def _marked_axis(shape: Dims, offsets: np.ndarray) -> int:
    """The one axis that `offsets` marks as reduced."""
    extents = offsets.shape + (1,) * (len(shape) - offsets.ndim)
    marked = [axis for axis in range(len(shape)) if extents[axis] != shape[axis]]
    if len(marked) != 1 or 0 in shape:
        raise NotImplementedError("other than one class axis")
    return marked[0]


def one_hot(offsets: np.ndarray, shape: Dims, dtype: np.dtype) -> np.ndarray:
    axis = _marked_axis(shape, offsets)
    if len(shape) < 2:
        raise NotImplementedError("ONNX has no OneHot of rank 0")
    graph = _Graph(indices=offsets)
    labels = graph.node("Reshape", "indices", graph.constant(shape[:axis] + shape[axis + 1 :]))
    graph.node(
        "OneHot", labels, graph.constant(shape[axis]), graph.constant([0, 1], dtype), axis=axis
    )
    return graph.run(dtype, len(shape))


def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    if _marked_axis(x.shape, target) != 1:
        raise NotImplementedError("a class axis other than 1")
    graph = _Graph(x=x, indices=target)
    labels = graph.node("Reshape", "indices", graph.constant(x.shape[:1] + x.shape[2:]))
    losses = graph.node("SoftmaxCrossEntropyLoss", "x", labels, reduction="none")
    graph.node("Reshape", losses, graph.constant(target.shape))
    return graph.run(x.dtype, target.ndim)
