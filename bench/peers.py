"""How each peer is asked for a workload, in the quickest way known to us.

A peer prepares outside the timed call, and gives None if it lacks the operator.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import onnxruntime as ort
import torch
import tsdownsample
from onnx import helper

from eager import NUMPY_STEPS, TORCH_STEPS
from workloads import FLOATS, TYPE_NAMES


@dataclass
class Job:
    op: str
    attrs: dict[str, Any]
    inputs: list[np.ndarray]
    threads: int
    module: ctypes.CDLL  # Ours, which also holds VQSelect.

    @property
    def x(self) -> np.ndarray:
        return self.inputs[0]


@dataclass
class Call:
    run: Callable[[], Any]
    # For the comparison, which is not timed: the last result, or all if the judge is to see them.
    as_ours: Callable[[Any], Any] = np.asarray


def _axes_last(job: Job, x: Any) -> tuple[list[int], list[int]]:
    """The permutation and then the shape that make several axes into one, the last."""
    axes = job.attrs["axes"]
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    return kept + axes, [x.shape[axis] for axis in kept] + [-1]


def _argmax(job: Job, x: Any, flip: Any, permute: Any) -> Call:
    """NumPy and PyTorch have neither several axes nor a last tie, so this is what users write."""
    axis, *others = job.attrs["axes"]
    if others:
        order, shape = _axes_last(job, x)
        return Call(lambda: permute(x, order).reshape(shape).argmax(-1))
    if job.attrs.get("tie") == "last":
        return Call(lambda: x.shape[axis] - 1 - flip(x, [axis]).argmax(axis))
    return Call(lambda: x.argmax(axis))


def _numpy_top_k(x: np.ndarray, k: int, ordered: bool) -> np.ndarray:
    chosen = x.argpartition(-k)[:, -k:]
    if not ordered:
        return chosen
    return np.take_along_axis(chosen, np.take_along_axis(x, chosen, -1).argsort()[:, ::-1], -1)


def numpy_call(job: Job) -> Call | None:
    x, attrs = job.x, job.attrs
    if job.threads > 1:
        return None
    if steps := NUMPY_STEPS.get(job.op):
        return Call(lambda: steps(attrs, *job.inputs), list)
    match job.op:
        case "argmax":
            return _argmax(job, x, np.flip, np.transpose)
        case "reduce_max":
            return Call(lambda: x.max(attrs["axes"][0]))
        case "top_k":
            return Call(lambda: _numpy_top_k(x, attrs["k"], attrs["sorted"]))
        case "sort":  # Narrow integers have a radix sort. The vector sort of the rest is unstable.
            narrow = x.dtype.kind in "iu" and x.itemsize <= 2
            return Call(lambda: x.argsort(stable=narrow))
        case "gather":
            return Call(lambda: x.take(job.inputs[1], attrs["axis"]))
        case "gather_elements":
            return Call(lambda: np.take_along_axis(x, job.inputs[1], attrs["axis"]))
        case "scatter_elements":
            starts = np.arange(len(x))[:, None] * x.shape[1]

            def scatter() -> np.ndarray:
                result = x.copy()
                np.add.at(result.ravel(), (starts + job.inputs[1]).ravel(), job.inputs[2].ravel())
                return result

            return Call(scatter)
        case "ravel":
            coords = tuple(x.T)
            return Call(lambda: np.ravel_multi_index(coords, attrs["shape"]))
        case "unravel":
            return Call(lambda: np.unravel_index(x, attrs["shape"]), lambda r: np.stack(r, -1))
    return None


def _from_torch(tensor: torch.Tensor) -> np.ndarray:
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(FLOATS["bf16"])
    return tensor.numpy()


def torch_call(job: Job) -> Call | None:
    torch.set_num_threads(job.threads)
    x, *rest = (
        torch.from_numpy(a.view(np.int16)).view(torch.bfloat16)
        if a.dtype.name == "bfloat16"
        else torch.from_numpy(a)
        for a in job.inputs
    )
    attrs = job.attrs
    if steps := TORCH_STEPS.get(job.op):
        return Call(lambda: steps(attrs, x, *rest), lambda results: [*map(_from_torch, results)])
    match job.op:
        case "argmax":
            return _argmax(job, x, torch.flip, torch.permute)
        case "reduce_max":
            return Call(lambda: x.amax(attrs["axes"]), _from_torch)
        case "top_k":
            return Call(lambda: x.topk(attrs["k"], sorted=attrs["sorted"])[1])
        case "sort":
            return Call(lambda: x.sort()[1])
        case "gather":
            return Call(lambda: torch.nn.functional.embedding(rest[0], x))
        case "scatter":
            return Call(lambda: x.index_add(attrs["axis"], *rest))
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


def _onnx_nodes(job: Job, x: np.ndarray) -> list[Any]:
    """From the inputs a, b and c to the output y, and any output z."""
    attrs, node = job.attrs, helper.make_node
    match job.op:
        case "argmax" if len(attrs["axes"]) > 1:
            order, shape = _axes_last(job, x)
            return [
                node("Transpose", ["a"], ["moved"], perm=order),
                node("Constant", [], ["shape"], value_ints=shape),
                node("Reshape", ["moved", "shape"], ["rows"]),
                node("ArgMax", ["rows"], ["y"], axis=-1, keepdims=0),
            ]
        case "argmax":
            last = int(attrs.get("tie") == "last")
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
        case "top_k" | "sort":
            flags = {"largest": int(job.op == "top_k"), "sorted": int(attrs.get("sorted", True))}
            return [
                node("Constant", [], ["k"], value_ints=[attrs.get("k", x.shape[-1])]),
                node("TopK", ["a", "k"], ["values", "y"], **flags),
            ]
        case "gather":
            return [node("Gather", ["a", "b"], ["y"], **attrs)]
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
        case "cross_entropy" if attrs == {"reduction": "mean"}:
            return [node("SoftmaxCrossEntropyLoss", ["a", "b"], ["y"])]
        case "grouped_top_k" if attrs.get("activation") == "softmax" and "groups" not in attrs:
            k = node("Constant", [], ["k"], value_ints=[attrs["k"]])
            if attrs.get("renormalize"):
                return [k, node("TopK", ["a", "k"], ["t", "z"]), node("Softmax", ["t"], ["y"])]
            return [k, node("Softmax", ["a"], ["t"]), node("TopK", ["t", "k"], ["y", "z"])]
    return []


def onnxruntime_call(job: Job) -> Call | None:
    x = job.x
    nodes = _onnx_nodes(job, x)
    if not nodes or x.dtype.name in ("bfloat16", "int16"):
        return None
    feeds = dict(zip("abc", job.inputs))
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
        for name, a in feeds.items()
    ]
    names = [name for name in "yz" if any(name in node.output for node in nodes)]
    graph = helper.make_graph(
        nodes, "bench", declared, [helper.make_empty_tensor_value_info(name) for name in names]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = ort.SessionOptions()
    options.intra_op_num_threads = job.threads
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    if job.op in TORCH_STEPS:
        return Call(lambda: session.run(None, feeds), list)
    if job.op == "argmax_pool":  # Its indices count from the start of the tensor.
        return Call(lambda: session.run(None, feeds)[0], lambda r: r % x[0, 0].size)
    return Call(lambda: session.run(None, feeds)[0])


def argminmax_call(job: Job) -> Call | None:
    """For contiguous rows, as the bins of tsdownsample. It finds the minimum in the same pass."""
    x = job.x
    along_rows = job.op == "argmax" and job.attrs["axes"] == [x.ndim - 1] and x.flags.c_contiguous
    if not along_rows or job.attrs.get("tie") == "last" or job.threads > 1:
        return None
    length, flat = x.shape[-1], x.ravel()
    if length <= 2 or x.dtype.name == "bfloat16":
        return None

    def as_ours(pairs: np.ndarray) -> np.ndarray:
        early, late = pairs.astype(np.int64).reshape(-1, 2).T
        return (np.where(flat[late] > flat[early], late, early) % length).reshape(x.shape[:-1])

    # What MinMaxDownsampler.downsample calls, after checks that take longer than a small array.
    downsampler = tsdownsample.MinMaxDownsampler()
    downsample = downsampler._switch_mod_with_y(x.dtype, downsampler.mod_single_core)
    return Call(lambda: downsample(flat, 2 * x.size // length), as_ours)


def vqselect_call(job: Job) -> Call | None:
    x = job.x
    if job.op != "top_k" or job.threads > 1 or TYPE_NAMES[x.dtype] not in ("f16", "bf16", "f32"):
        return None
    (rows, length), k = x.shape, job.attrs["k"]
    words = np.empty(length, np.uint64)
    arguments = x.ctypes.data, x.itemsize, rows, length, k, job.attrs["sorted"]

    def run() -> np.ndarray:
        indices = np.empty((rows, k), np.int64)
        job.module.VqTopK(*arguments, words.ctypes.data, indices.ctypes.data)
        return indices

    return Call(run)


PEERS = {
    "NumPy": numpy_call,
    "PyTorch": torch_call,
    "ONNX Runtime": onnxruntime_call,
    "argminmax": argminmax_call,
    "VQSelect": vqselect_call,
}
VERSIONS = {
    "NumPy": np.__version__,
    "PyTorch": torch.__version__,
    "ONNX Runtime": ort.__version__,
    "tsdownsample": version("tsdownsample"),
}
