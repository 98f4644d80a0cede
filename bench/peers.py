"""How each peer is asked for a workload, in the quickest way known to us.

A peer prepares outside the timed call, and gives None if it lacks the operator.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime as ort
import torch
from onnx import helper

from workloads import Workload


@dataclass
class Call:
    run: Callable[[], Any]
    as_ours: Callable[[Any], np.ndarray] = np.asarray  # For the comparison; it is not timed.


def _axes_last(workload: Workload, x: Any) -> tuple[list[int], list[int]]:
    """The permutation and then the shape that make several axes into one, the last."""
    axes = workload.attrs["axes"]
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    return kept + axes, [x.shape[axis] for axis in kept] + [-1]


def _argmax(workload: Workload, x: Any, flip: Any, permute: Any) -> Call:
    """NumPy and PyTorch have neither several axes nor a last tie, so this is what users write."""
    axis, *others = workload.attrs["axes"]
    if others:
        order, shape = _axes_last(workload, x)
        return Call(lambda: permute(x, order).reshape(shape).argmax(-1))
    if workload.attrs["tie"] == "last":
        return Call(lambda: x.shape[axis] - 1 - flip(x, [axis]).argmax(axis))
    return Call(lambda: x.argmax(axis))


def numpy_call(workload: Workload, inputs: list[np.ndarray], threads: int) -> Call | None:
    x, attrs = inputs[0], workload.attrs
    if threads > 1:
        return None
    match workload.op:
        case "argmax":
            return _argmax(workload, x, np.flip, np.transpose)
        case "reduce_max":
            return Call(lambda: x.max(attrs["axes"][0]))
        case "gather_elements":
            return Call(lambda: np.take_along_axis(x, inputs[1], attrs["axis"]))
        case "scatter_elements":
            starts = np.arange(len(x))[:, None] * x.shape[1]

            def scatter() -> np.ndarray:
                result = x.copy()
                np.add.at(result.ravel(), (starts + inputs[1]).ravel(), inputs[2].ravel())
                return result

            return Call(scatter)
        case "ravel":
            coords = tuple(x.T)
            return Call(lambda: np.ravel_multi_index(coords, attrs["shape"]))
        case "unravel":
            return Call(lambda: np.unravel_index(x, attrs["shape"]), lambda r: np.stack(r, -1))
    return None


def torch_call(workload: Workload, inputs: list[np.ndarray], threads: int) -> Call | None:
    torch.set_num_threads(threads)
    x, *rest = (
        torch.from_numpy(a.view(np.int16)).view(torch.bfloat16)
        if a.dtype.name == "bfloat16"
        else torch.from_numpy(a)
        for a in inputs
    )
    attrs = workload.attrs
    match workload.op:
        case "argmax":
            return _argmax(workload, x, torch.flip, torch.permute)
        case "reduce_max":
            return Call(lambda: x.amax(attrs["axes"]))
        case "gather_elements":
            return Call(lambda: x.gather(attrs["axis"], rest[0]))
        case "scatter_elements":
            return Call(lambda: x.scatter_add(attrs["axis"], *rest))
        case "argmax_pool":
            geometry = attrs["window"][2:], attrs["stride"][2:], attrs["padding"][2][0]
            return Call(
                lambda: torch.nn.functional.max_pool2d(x, *geometry, return_indices=True)[1]
            )
        case "softmax_cross_entropy":
            return Call(lambda: torch.nn.functional.cross_entropy(x, rest[0], reduction="none"))
        case "unravel":
            return Call(lambda: torch.unravel_index(x, attrs["shape"]), lambda r: np.stack(r, -1))
    return None


def _onnx_nodes(workload: Workload, x: np.ndarray) -> list[Any]:
    """From the inputs a, b and c to the output y."""
    attrs, node = workload.attrs, helper.make_node
    match workload.op:
        case "argmax" if len(attrs["axes"]) > 1:
            order, shape = _axes_last(workload, x)
            return [
                node("Transpose", ["a"], ["moved"], perm=order),
                node("Constant", [], ["shape"], value_ints=shape),
                node("Reshape", ["moved", "shape"], ["rows"]),
                node("ArgMax", ["rows"], ["y"], axis=-1, keepdims=0),
            ]
        case "argmax":
            last = int(attrs["tie"] == "last")
            return [
                node(
                    "ArgMax",
                    ["a"],
                    ["y"],
                    axis=attrs["axes"][0],
                    keepdims=0,
                    select_last_index=last,
                )
            ]
        case "reduce_max":
            return [node("ReduceMax", ["a"], ["y"], axes=attrs["axes"], keepdims=0)]
        case "gather_elements":
            return [node("GatherElements", ["a", "b"], ["y"], **attrs)]
        case "scatter_elements":
            return [node("ScatterElements", ["a", "b", "c"], ["y"], **attrs)]
        case "argmax_pool":
            geometry = {"kernel_shape": attrs["window"][2:], "strides": attrs["stride"][2:]}
            return [
                node("MaxPool", ["a"], ["values", "y"], pads=attrs["padding"][2] * 2, **geometry)
            ]
        case "softmax_cross_entropy":
            return [node("SoftmaxCrossEntropyLoss", ["a", "b"], ["y"], reduction="none")]
    return []


def onnxruntime_call(workload: Workload, inputs: list[np.ndarray], threads: int) -> Call | None:
    x = inputs[0]
    nodes = _onnx_nodes(workload, x)
    if not nodes or x.dtype.name == "bfloat16":
        return None
    feeds = dict(zip("abc", inputs))
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
        for name, a in feeds.items()
    ]
    graph = helper.make_graph(nodes, "bench", declared, [helper.make_empty_tensor_value_info("y")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    if workload.op == "argmax_pool":  # Its indices count from the start of the tensor.
        return Call(lambda: session.run(None, feeds)[0], lambda r: r % x[0, 0].size)
    return Call(lambda: session.run(None, feeds)[0])


PEERS = {"NumPy": numpy_call, "PyTorch": torch_call, "ONNX Runtime": onnxruntime_call}
VERSIONS = dict(zip(PEERS, (np.__version__, torch.__version__, ort.__version__)))
