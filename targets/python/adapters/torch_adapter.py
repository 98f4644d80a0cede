"""PyTorch, from 1.6 on."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
import torch
from torch.nn import functional

import tiebreak

PROFILE = "pytorch"
VERSION = torch.__version__
TYPES = "bool i8 i16 i32 i64 u8 f16 bf16 f32 f64"  # The wider unsigned types have few kernels.
INDEX_TYPES = "i64"

_REDUCTIONS = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}
_LACKS = ("not implemented for", "not support", "Unsupported")
_device = torch.device("cpu")


def configure(device: str = "cpu", threads: str = "2") -> None:
    global _device
    _device = torch.device(device)
    torch.zeros(1, device=_device)
    torch.set_num_threads(int(threads))


def _tensor(array: np.ndarray) -> torch.Tensor:
    """Shares the array's memory, unless a stride is negative, which PyTorch does not allow."""
    if any(stride < 0 for stride in array.strides):
        array = array.copy(order="K")
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16).to(_device)
    return torch.from_numpy(array).to(_device)


def _array(result: torch.Tensor, like: np.ndarray) -> np.ndarray:
    if result.dtype == torch.bfloat16:
        return np.asarray(result.cpu().view(torch.int16).numpy()).view(like.dtype)
    return np.asarray(result.cpu().numpy())


def _call_all(function: Callable[..., Any], *arrays: np.ndarray) -> list[np.ndarray]:
    try:
        return [_array(result, arrays[0]) for result in function(*map(_tensor, arrays))]
    except RuntimeError as error:
        if any(words in str(error) for words in _LACKS):
            raise NotImplementedError(str(error)) from error
        raise


def _call(function: Callable[..., torch.Tensor], *arrays: np.ndarray) -> np.ndarray:
    return _call_all(lambda *tensors: [function(*tensors)], *arrays)[0]


def _arg(function: Any, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    if len(axes) == 1:
        return _call(lambda t: function(t, axes[0], keepdims), x)
    if len(axes) != x.ndim or keepdims:
        raise NotImplementedError("several axes, unless all are dropped")
    return _call(function, x)


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg(torch.argmax, x, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg(torch.argmin, x, axes, keepdims)


def _reduce(name: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    if len(axes) == 1 and axes[0] >= 0:  # max(dim) and amax are different kernels.
        return _call(lambda t: getattr(torch, name)(t, axes[0], keepdims)[0], x)
    if not axes or not hasattr(torch, "a" + name):
        raise NotImplementedError("this list of axes")
    return _call(lambda t: getattr(torch, "a" + name)(t, axes, keepdims), x)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _reduce("max", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _reduce("min", x, axes, keepdims)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _call(lambda t: torch.flip(t, axes), x)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    if indices.ndim == 1 and (indices >= 0).all():
        return _call(lambda t, i: torch.index_select(t, axis, i), x, indices)
    return _call(lambda t, i: t[(slice(None),) * (axis % x.ndim) + (i,)], x, indices)


def _from_start(indices: np.ndarray, extent: int) -> np.ndarray:
    """gather and scatter refuse negative indices, which other profiles may expect to wrap."""
    return np.where(indices < 0, indices + extent, indices) if (indices < 0).any() else indices


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _call(lambda t, i: torch.gather(t, axis, i), x, _from_start(indices, x.shape[axis]))


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    if indices.shape[-1] == 0:
        raise NotImplementedError("empty index tuples")
    return _call(lambda t, i: t[i.unbind(-1)], x, indices)


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    operands = (x, _from_start(indices, x.shape[axis]), updates)
    if reduction == "none":
        return _call(lambda t, i, u: t.scatter(axis, i, u), *operands)
    if not hasattr(torch, "scatter_reduce"):
        raise NotImplementedError("scatter_reduce")
    return _call(lambda t, i, u: t.scatter_reduce(axis, i, u, _REDUCTIONS[reduction]), *operands)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    if indices.shape[-1] == 0 or reduction not in ("none", "add"):
        raise NotImplementedError("index_put with empty tuples, or other than to set or add")
    add = reduction == "add"
    return _call(lambda t, i, u: t.index_put(i.unbind(-1), u, add), x, indices, updates)


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if not shape or 0 in shape or not hasattr(torch, "unravel_index"):
        raise NotImplementedError("an empty shape, or no unravel_index")
    return _call(lambda t: torch.stack(torch.unravel_index(t, shape), -1), offsets)


@tiebreak.kernel("max_pool")
def max_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    dilation: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> list[np.ndarray]:
    even = padding and all(a == b and a <= size // 2 for (a, b), size in zip(padding, window))
    if not 3 <= x.ndim <= 5 or index != "plane" or border != "ignore" or not even:
        raise NotImplementedError("other than max_pool1d to max_pool3d")
    pool = getattr(functional, f"max_pool{x.ndim - 2}d_with_indices")
    pads = [before for before, _ in padding[2:]]
    return _call_all(lambda t: pool(t, window[2:], stride[2:], pads, dilation[2:]), x)


def argmax_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    dilation: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> np.ndarray:
    return max_pool(x, window, stride, dilation, padding, border, index)[1]


def _cross_entropy(x: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    extents = tuple(target.shape) + (1,) * (x.dim() - target.dim())
    marked = [axis for axis in range(x.dim()) if extents[axis] != x.shape[axis]]
    if len(marked) != 1 or x.numel() == 0:
        raise NotImplementedError("other than one class axis")
    logits = x.unsqueeze(0).transpose(1, marked[0] + 1)
    labels = target.reshape(extents).unsqueeze(0).transpose(1, marked[0] + 1).squeeze(1)
    losses = functional.cross_entropy(logits, labels, reduction="none")
    return losses.unsqueeze(1).transpose(1, marked[0] + 1).reshape(target.shape)


def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    return _call(_cross_entropy, x, target)


def softmax_cross_entropy_grad(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    def gradient(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        losses = _cross_entropy(logits.requires_grad_(), labels)
        return torch.autograd.grad(losses, logits, torch.ones_like(losses))[0]

    return _call(gradient, x, target)


def sigmoid_cross_entropy(x: np.ndarray, condition: np.ndarray) -> np.ndarray:
    loss = functional.binary_cross_entropy_with_logits
    return _call(lambda t, c: loss(t, c.to(t.dtype), reduction="none"), x, condition)


@tiebreak.kernel("cummax")
def cummax(x: np.ndarray, axis: int) -> list[np.ndarray]:
    return _call_all(lambda t: torch.cummax(t, axis), x)


@tiebreak.kernel("cummin")
def cummin(x: np.ndarray, axis: int) -> list[np.ndarray]:
    return _call_all(lambda t: torch.cummin(t, axis), x)


@tiebreak.kernel("max_with_index")
def max_with_index(x: np.ndarray, axis: int, keepdims: bool) -> list[np.ndarray]:
    return _call_all(lambda t: torch.max(t, axis, keepdims), x)


@tiebreak.kernel("min_with_index")
def min_with_index(x: np.ndarray, axis: int, keepdims: bool) -> list[np.ndarray]:
    return _call_all(lambda t: torch.min(t, axis, keepdims), x)


@tiebreak.kernel("top_k")
def top_k(x: np.ndarray, k: int, axis: int, largest: bool, sorted: bool) -> list[np.ndarray]:
    return _call_all(lambda t: torch.topk(t, k, axis, largest, sorted), x)


@tiebreak.kernel("sort")
def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> list[np.ndarray]:
    if stable and "stable" not in (torch.sort.__doc__ or ""):
        raise NotImplementedError("a stable sort")
    how = {"stable": True} if stable else {}
    return _call_all(lambda t: torch.sort(t, dim=axis, descending=descending, **how), x)


@tiebreak.kernel("searchsorted", index_types="i32 i64")
def searchsorted(
    table: np.ndarray, values: np.ndarray, side: str, index_dtype: np.dtype
) -> np.ndarray:
    how = {"right": side == "right", "out_int32": index_dtype == np.int32}
    return _call(lambda t, v: torch.searchsorted(t, v, **how), table, values)


@tiebreak.kernel("scatter")
def scatter(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    if indices.ndim != 1:
        raise NotImplementedError("other than a list of indices")
    name = {"none": "index_copy", "add": "index_add"}.get(reduction, "index_reduce")
    if not hasattr(torch, name):
        raise NotImplementedError(name)
    how = [_REDUCTIONS[reduction]] if name == "index_reduce" else []
    return _call(lambda t, i, u: getattr(t, name)(axis, i, u, *how), x, indices, updates)
