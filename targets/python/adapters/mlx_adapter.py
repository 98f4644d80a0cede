"""MLX on the CPU."""

import importlib
from typing import Any

import ml_dtypes
import numpy as np

import tiebreak
from tiebreak._library import Library

_mx = importlib.import_module("mlx.core")

PROFILE = "mlx"
VERSION = _mx.__version__
TYPES = {
    "*": "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64",
    "max_pool": "f16 bf16 f32 f64",  # It pads with -inf.
}
INDEX_TYPES = "i8 i16 i32 i64 u8 u16 u32 u64"

_UPDATES = {"add": "add", "mul": "multiply", "max": "maximum", "min": "minimum"}
_top_k: str


def _copy(x: np.ndarray, source: str) -> str:
    if x.dtype == ml_dtypes.bfloat16:
        return f"mx.array({source}.view(np.uint16)).view(mx.bfloat16)"
    return f"mx.array({source}, mx.float64)" if x.dtype == np.float64 else f"mx.array({source})"


def _operand(x: np.ndarray) -> str:
    """`mx.array` makes a row-major copy, so MLX's own views then restore the layout."""
    if x.flags.c_contiguous and min(x.strides, default=0) >= 0:
        return _copy(x, "{}")
    order = sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis]))
    source, views = "{}", ""
    if 0 in x.strides:
        source += f"[{', '.join(':' if stride else ':1' for stride in x.strides)}]"
    if min(x.strides) < 0:
        views = f"[{', '.join('::-1' if stride < 0 else ':' for stride in x.strides)}]"
        source += views
    if order != sorted(order):
        source += f".transpose{tuple(order)}"
        views = f".transpose{tuple(np.argsort(order).tolist())}{views}"
    if source == "{}":
        return _copy(x, "{}.repeat(2, -1)") + "[..., ::2]"
    view = _copy(x, f"{source}.copy()") + views
    return f"mx.broadcast_to({view}, {x.shape})" if 0 in x.strides else view


def _to_numpy(result: Any) -> np.ndarray:
    if result.dtype == _mx.bfloat16:
        return np.array(result.view(_mx.uint16)).view(ml_dtypes.bfloat16)
    _mx.eval(result)  # An error that is raised inside the buffer protocol would abort.
    return np.array(result)


_library = Library(
    "import mlx.core as mx\nimport mlx.nn as nn\nmx.set_default_device(mx.cpu)",
    operand=_operand,
    to_numpy=_to_numpy,
)


def configure(top_k: str = "argpartition") -> None:
    """`argpartition` gives only the indices, and `topk` only the values."""
    global _top_k
    if top_k not in ("argpartition", "topk"):
        raise ValueError(f"top_k must be argpartition or topk, not {top_k!r}")
    _top_k = top_k


def _arg(name: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    if len(axes) not in (1, x.ndim):
        raise NotImplementedError("several axes, but not all")
    axis = axes[0] if len(axes) == 1 else None
    return _library.run(f"mx.{name}(x, {axis}, {keepdims})", x=x)


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg("argmax", x, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg("argmin", x, axes, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _library.run(f"mx.max(x, {axes}, {keepdims})", x=x)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _library.run(f"mx.min(x, {axes}, {keepdims})", x=x)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _library.run(f"mx.flip(x, {axes})", x=x)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _library.run(f"mx.take(x, indices, {axis})", x=x, indices=indices)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _library.run(f"mx.take_along_axis(x, indices, {axis})", x=x, indices=indices)


def _tuples(indices: np.ndarray) -> str:
    if indices.shape[-1] == 0:
        raise NotImplementedError("empty index tuples")
    return ", ".join(f"indices[..., {i}]" for i in range(indices.shape[-1]))


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return _library.run(f"x[{_tuples(indices)}]", x=x, indices=indices)


def _update(where: str, reduction: str) -> str:
    if reduction == "none":
        return f"x[{where}] = updates\nx"
    return f"x.at[{where}].{_UPDATES[reduction]}(updates)"


def scatter(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    code = _update(":, " * (axis % x.ndim) + "indices", reduction)
    return _library.run(code, x=x, indices=indices, updates=updates)


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    code = f"mx.put_along_axis(x, indices, updates, {axis})"
    if reduction != "none":
        # MLX brings all the indices to one type, and int32 with uint64 would make a float.
        dtype = "mx.uint32" if indices.dtype.kind == "u" else "mx.int32"
        code = f"ranges = [mx.arange(n, dtype={dtype}) for n in indices.shape]\n"
        code += "where = list(mx.meshgrid(*ranges, indexing='ij'))\n"
        code += f"where[{axis}] = indices\n{_update('tuple(where)', reduction)}"
    return _library.run(code, x=x, indices=indices, updates=updates)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    code = _update(_tuples(indices), reduction)
    return _library.run(code, x=x, indices=indices, updates=updates)


@tiebreak.kernel("max_pool", rank=(3, 4, 5), border="ignore")
def max_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
) -> list[np.ndarray | None]:
    if not padding or any(before != after for before, after in padding):
        raise NotImplementedError("uneven padding")
    if window[:2] != (1, 1) or stride[:2] != (1, 1) or padding[:2] != ((0, 0), (0, 0)):
        raise NotImplementedError("pooling over the batch or the channels")
    pads = tuple(before for before, _ in padding[2:])
    pool = f"pool = nn.MaxPool{x.ndim - 2}d({window[2:]}, {stride[2:]}, {pads})"
    return _library.run(f"{pool}\npool(x.moveaxis(1, -1)).moveaxis(-1, 1), None", x=x)


def _cross_entropy(x: np.ndarray, target: np.ndarray) -> tuple[str, int]:
    """The call, and the axis of the classes."""
    ones = [axis for axis, extent in enumerate(target.shape) if extent == 1]
    classes = [axis for axis in ones if target.ndim == x.ndim and x.shape[axis] != 1] or ones[-1:]
    if target.ndim != x.ndim or len(classes) != 1:
        raise NotImplementedError("other than one axis of classes")
    (axis,) = classes
    return f"nn.losses.cross_entropy(x, target.squeeze({axis}), axis={axis})", axis


def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    loss, axis = _cross_entropy(x, target)
    return _library.run(f"mx.expand_dims({loss}, {axis})", x=x, target=target)


def softmax_cross_entropy_grad(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    loss, _ = _cross_entropy(x, target)
    return _library.run(f"mx.grad(lambda x: {loss}.sum())(x)", x=x, target=target)


def sigmoid_cross_entropy(x: np.ndarray, condition: np.ndarray) -> np.ndarray:
    code = "nn.losses.binary_cross_entropy(x, target, reduction='none')"
    return _library.run(code, x=x, target=condition)


def cummax(x: np.ndarray, axis: int) -> list[np.ndarray | None]:
    return _library.run(f"mx.cummax(x, {axis}), None", x=x)


def cummin(x: np.ndarray, axis: int) -> list[np.ndarray | None]:
    return _library.run(f"mx.cummin(x, {axis}), None", x=x)


@tiebreak.kernel("top_k", sorted=False)
def top_k(x: np.ndarray, k: int, axis: int, largest: bool) -> list[np.ndarray | None]:
    if _top_k == "topk":
        if not largest:
            raise NotImplementedError("the smallest")
        return _library.run(f"mx.topk(x, {k}, {axis}), None", x=x)
    if k == 0:
        raise NotImplementedError("argpartition has no element to part at")
    kth, part = (-k, f"-{k}:") if largest else (k - 1, f":{k}")
    where = ":, " * (axis % x.ndim) + part
    return _library.run(f"None, mx.argpartition(x, {kth}, {axis})[{where}]", x=x)


def sort(x: np.ndarray, axis: int) -> list[np.ndarray]:
    return _library.run(f"mx.sort(x, {axis}), mx.argsort(x, {axis})", x=x)


@tiebreak.kernel("searchsorted", rank=1)
def searchsorted(table: np.ndarray, values: np.ndarray, side: str) -> np.ndarray:
    return _library.run(f"mx.searchsorted(table, x, {side!r})", table=table, x=values)
