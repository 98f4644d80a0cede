"""NumPy."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

import tiebreak

PROFILE = "numpy"
VERSION = np.__version__
# bf16 arithmetic is ml_dtypes' work, not NumPy's.
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"

_UFUNCS = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


def _arg(
    function: Callable[..., np.ndarray], x: np.ndarray, axes: tuple[int, ...], keepdims: bool
) -> np.ndarray:
    if len(axes) == 1:
        return function(x, axis=axes[0], keepdims=keepdims)
    if len(axes) == x.ndim:
        return function(x, keepdims=keepdims)
    raise NotImplementedError("several axes, but not all")


def _reduce(
    function: Callable[..., np.ndarray], x: np.ndarray, axes: tuple[int, ...], keepdims: bool
) -> np.ndarray:
    return np.asarray(function(x, axis=axes, keepdims=keepdims))


def _as_intp(indices: np.ndarray) -> np.ndarray:
    if indices.dtype == np.uint64:
        raise NotImplementedError("u64 indices")
    return indices


def _update(
    x: np.ndarray, where: tuple[np.ndarray, ...], updates: np.ndarray, reduction: str
) -> np.ndarray:
    result = x.copy(order="K")
    if reduction == "none":
        result[where] = updates
    else:
        _UFUNCS[reduction].at(result, where, updates)
    return result


def _tuples(indices: np.ndarray) -> tuple[np.ndarray, ...]:
    if indices.shape[-1] == 0:
        raise NotImplementedError("empty index tuples")
    return tuple(np.moveaxis(_as_intp(indices), -1, 0))


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg(np.argmax, x, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg(np.argmin, x, axes, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _reduce(np.max, x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _reduce(np.min, x, axes, keepdims)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return np.flip(x, axes)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    if x.shape[axis] == 0:
        raise NotImplementedError("an empty axis")
    return np.take(x, _as_intp(indices), axis)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return np.take_along_axis(x, _as_intp(indices), axis)


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return x[_tuples(indices)]


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    if reduction == "none":
        result = x.copy(order="K")
        np.put_along_axis(result, _as_intp(indices), updates, axis)
        return result
    where: list[np.ndarray] = list(np.indices(indices.shape, sparse=True))
    where[axis] = _as_intp(indices)
    return _update(x, tuple(where), updates, reduction)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    return _update(x, _tuples(indices), updates, reduction)


def ravel(coords: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.asarray(np.ravel_multi_index(_tuples(coords), shape))


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.stack(np.unravel_index(_as_intp(offsets), shape), axis=-1)


@tiebreak.kernel("scatter")
def scatter(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    before: tuple[Any, ...] = (slice(None),) * (axis % x.ndim)
    return _update(x, (*before, _as_intp(indices)), updates, reduction)


@tiebreak.kernel("sort")
def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> tuple[np.ndarray, np.ndarray]:
    """An unstable sort and argsort need not agree on equal values, so then argsort gives both."""
    how: dict[str, Any] = {"kind": "stable" if stable else None}
    if descending:
        if np.lib.NumpyVersion(VERSION) < "2.5.0":
            raise NotImplementedError("a descending sort, which came in NumPy 2.5")
        how = {"stable": stable, "descending": True}
    indices = np.argsort(x, axis, **how)
    return np.sort(x, axis, **how) if stable else np.take_along_axis(x, indices, axis), indices


@tiebreak.kernel("top_k", sorted=False)
def top_k(x: np.ndarray, k: int, axis: int, largest: bool) -> tuple[None, np.ndarray]:
    n = x.shape[axis]
    if k == 0:
        raise NotImplementedError("argpartition has no element to part at")
    parted = np.argpartition(x, n - k if largest else k - 1, axis)
    return None, parted.take(range(n - k, n) if largest else range(k), axis)


@tiebreak.kernel("searchsorted", rank=1)
def searchsorted(table: np.ndarray, values: np.ndarray, side: Any) -> np.ndarray:
    return np.searchsorted(table, values, side)


@tiebreak.kernel("cummax")
def cummax(x: np.ndarray, axis: int) -> tuple[np.ndarray, None]:
    return np.maximum.accumulate(x, axis), None


@tiebreak.kernel("cummin")
def cummin(x: np.ndarray, axis: int) -> tuple[np.ndarray, None]:
    return np.minimum.accumulate(x, axis), None
