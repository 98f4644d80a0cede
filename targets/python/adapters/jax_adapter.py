"""JAX, with 64-bit types on. Each call is one jitted function."""

from __future__ import annotations

import functools
from typing import Any, Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import tiebreak

PROFILE = "jax"
VERSION = jax.__version__
COMPILES = "per-shape"

jax.config.update("jax_enable_x64", True)
_UPDATES = {"none": "set", "add": "add", "mul": "multiply", "max": "max", "min": "min"}


def configure(platform: str = "cpu") -> None:
    jax.config.update("jax_platforms", platform)
    jax.devices()


@functools.lru_cache(maxsize=64)
def _jitted(function: Callable[..., Any], attrs: tuple[Any, ...], _shapes: object) -> Any:
    """Keyed by shape too, so that old executables are let go."""
    return jax.jit(lambda *arrays: function(*arrays, *attrs))


def _call_all(
    function: Callable[..., Any], arrays: list[np.ndarray], *attrs: Any
) -> list[np.ndarray]:
    shapes = tuple((array.shape, array.dtype) for array in arrays)
    return list(map(np.asarray, jax.tree.leaves(_jitted(function, attrs, shapes)(*arrays))))


def _call(function: Callable[..., Any], arrays: list[np.ndarray], *attrs: Any) -> np.ndarray:
    return _call_all(function, arrays, *attrs)[0]


def _arg(x: Any, function: Callable[..., Any], axes: tuple[int, ...], keepdims: bool) -> Any:
    if len(axes) not in (1, x.ndim):
        raise NotImplementedError("several axes, but not all")
    return function(x, axis=axes[0] if len(axes) == 1 else None, keepdims=keepdims)


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _call(_arg, [x], jnp.argmax, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _call(_arg, [x], jnp.argmin, axes, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _call(jnp.max, [x], axes, None, keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _call(jnp.min, [x], axes, None, keepdims)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _call(jnp.flip, [x], axes)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _call(jnp.take, [x, indices], axis)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _call(jnp.take_along_axis, [x, indices], axis)


def _gather_nd(x: Any, indices: Any) -> Any:
    if indices.shape[-1] == 0:
        raise NotImplementedError("empty index tuples")
    return x[tuple(jnp.moveaxis(indices, -1, 0))]


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return _call(_gather_nd, [x, indices])


def _update(x: Any, where: tuple[Any, ...], updates: Any, reduction: str) -> Any:
    if x.dtype == bool and reduction in ("add", "mul"):
        raise NotImplementedError("arithmetic on bool")
    return getattr(x.at[where], _UPDATES[reduction])(updates)


def _scatter_elements(x: Any, indices: Any, updates: Any, axis: int, reduction: str) -> Any:
    where = list(jnp.indices(indices.shape, indices.dtype, sparse=True))
    where[axis] = indices
    return _update(x, tuple(where), updates, reduction)


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    return _call(_scatter_elements, [x, indices, updates], axis, reduction)


def _scatter_nd(x: Any, indices: Any, updates: Any, reduction: str) -> Any:
    if indices.shape[-1] > 0 or x.dtype == bool:
        if indices.shape[-1] == 0:
            raise NotImplementedError("empty index tuples on bool")
        return _update(x, tuple(jnp.moveaxis(indices, -1, 0)), updates, reduction)
    # Indexing cannot spell empty tuples, each of which updates all of x.
    whole = lax.ScatterDimensionNumbers(tuple(range(indices.ndim - 1, updates.ndim)), (), ())
    scatter = lax.scatter if reduction == "none" else getattr(lax, f"scatter_{reduction}")
    return scatter(x, indices, updates, whole)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    return _call(_scatter_nd, [x, indices, updates], reduction)


def _unravel(offsets: Any, shape: tuple[int, ...]) -> Any:
    if not shape or 0 in shape or max(shape) > np.iinfo(offsets.dtype).max:
        raise NotImplementedError("an empty shape, or one that the offsets' type cannot hold")
    return jnp.stack(jnp.unravel_index(offsets, shape), axis=-1)


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return _call(_unravel, [offsets], shape)


def _scatter(x: Any, indices: Any, updates: Any, axis: int, reduction: str) -> Any:
    return _update(x, (slice(None),) * (axis % x.ndim) + (indices,), updates, reduction)


@tiebreak.kernel("scatter")
def scatter(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    return _call(_scatter, [x, indices, updates], axis, reduction)


@tiebreak.kernel("top_k")
def top_k(x: np.ndarray, k: int) -> list[np.ndarray]:
    return _call_all(lax.top_k, [x], k)


def _sort(x: Any, axis: int, descending: bool, stable: bool) -> Any:
    """An unstable sort and argsort need not agree on equal values, so then argsort gives both."""
    indices = jnp.argsort(x, axis, descending=descending, stable=stable)
    if stable:
        return jnp.sort(x, axis, descending=descending), indices
    return jnp.take_along_axis(x, indices, axis), indices


@tiebreak.kernel("sort")
def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> list[np.ndarray]:
    return _call_all(_sort, [x], axis, descending, stable)


@tiebreak.kernel("searchsorted", rank=1)
def searchsorted(table: np.ndarray, values: np.ndarray, side: str) -> np.ndarray:
    return _call(jnp.searchsorted, [table, values], side)


@tiebreak.kernel("cummax", types="i8 i32 i64 u8 u32 f16 bf16 f32 f64")
def cummax(x: np.ndarray, axis: int) -> tuple[np.ndarray, None]:
    return _call(lax.cummax, [x], axis % x.ndim), None


@tiebreak.kernel("cummin", types="i8 i32 i64 u8 u32 f16 bf16 f32 f64")
def cummin(x: np.ndarray, axis: int) -> tuple[np.ndarray, None]:
    return _call(lax.cummin, [x], axis % x.ndim), None
