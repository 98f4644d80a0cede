"""NumPy.

With the option `form=out`, a function that takes `out` writes to an array that is not contiguous.
The option `mode` goes to `take`, `put` and `ravel_multi_index`, and chooses the profile.
"""

from __future__ import annotations

from typing import Any

import numpy as np

import tiebreak
from tiebreak._library import Library

PROFILE = "numpy"
VERSION = np.__version__
# bf16 arithmetic is ml_dtypes' work, not NumPy's.
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"

_UFUNCS = {"add": "np.add", "mul": "np.multiply", "max": "np.maximum", "min": "np.minimum"}
_PROFILES = {"raise": "numpy", "wrap": "numpy-wrap", "clip": "numpy-clip"}
_TUPLES = "tuple(np.moveaxis(indices, -1, 0))"

_library = Library()
_into_out = False
_mode = ""  # As the last argument of a call.


def configure(form: str = "new", mode: str = "raise") -> None:
    """`form` is new or out; `mode` is raise, wrap or clip."""
    global PROFILE, _into_out, _mode
    if form not in ("new", "out"):
        raise ValueError(f'unknown form "{form}"; the choices are: new, out')
    if mode not in _PROFILES:
        raise ValueError(f'unknown mode "{mode}"; the choices are: {", ".join(_PROFILES)}')
    PROFILE = _PROFILES[mode]
    _into_out = form == "out"
    _mode = "" if mode == "raise" else f", mode={mode!r}"


def _call(function: str, arguments: str, shape: tuple[int, ...], dtype: str = "x.dtype") -> str:
    """Of a function that takes `out`, whose result has this shape and type."""
    if not _into_out:
        return f"np.{function}({arguments})"
    out = f"np.ones({shape}, {dtype}, order='F')"
    if len(shape) == 1:
        out = f"np.ones({2 * shape[0]}, {dtype})[::2]"
    return f"out = {out}\nnp.{function}({arguments}, out=out)\nout"


def _reduced(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> tuple[int, ...]:
    gone = {axis % x.ndim for axis in axes}
    return tuple(1 if i in gone else n for i, n in enumerate(x.shape) if keepdims or i not in gone)


def _arg(name: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    if len(axes) not in (1, x.ndim):
        raise NotImplementedError("several axes, but not all")
    arguments = f"x, axis={axes[0] if len(axes) == 1 else None}, keepdims={keepdims}"
    return _library.run(_call(name, arguments, _reduced(x, axes, keepdims), "np.intp"), x=x)


def _reduce(name: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    arguments = f"x, axis={axes}, keepdims={keepdims}"
    return _library.run(_call(name, arguments, _reduced(x, axes, keepdims)), x=x)


def _update(statements: str, x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> Any:
    """They change y, a copy of x."""
    return _library.run(f"y = x.copy('K')\n{statements}\ny", x=x, indices=indices, updates=updates)


def _assignment(where: str, reduction: str) -> str:
    if reduction == "none":
        return f"y[{where}] = updates"
    return f"{_UFUNCS[reduction]}.at(y, {where}, updates)"


def _require_tuples(indices: np.ndarray) -> None:
    if indices.shape[-1] == 0:
        raise NotImplementedError("empty index tuples")


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    return _arg("argmax", x, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    return _arg("argmin", x, axes, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    return _reduce("max", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> Any:
    return _reduce("min", x, axes, keepdims)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> Any:
    return _library.run(f"np.flip(x, {axes})", x=x)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> Any:
    if x.shape[axis] == 0:
        raise NotImplementedError("an empty axis")
    shape = x.shape[:axis] + indices.shape + x.shape[axis:][1:]
    return _library.run(_call("take", f"x, indices, {axis}{_mode}", shape), x=x, indices=indices)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> Any:
    return _library.run(f"np.take_along_axis(x, indices, {axis})", x=x, indices=indices)


def gather_nd(x: np.ndarray, indices: np.ndarray) -> Any:
    _require_tuples(indices)
    return _library.run(f"x[{_TUPLES}]", x=x, indices=indices)


def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> Any:
    if reduction == "none":
        return _update(f"np.put_along_axis(y, indices, updates, {axis})", x, indices, updates)
    where = f"where = list(np.indices(indices.shape, sparse=True))\nwhere[{axis}] = indices"
    return _update(f"{where}\n{_assignment('tuple(where)', reduction)}", x, indices, updates)


def scatter_nd(x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str) -> Any:
    _require_tuples(indices)
    return _update(_assignment(_TUPLES, reduction), x, indices, updates)


def ravel(coords: np.ndarray, shape: tuple[int, ...]) -> Any:
    _require_tuples(coords)
    return _library.run(f"np.ravel_multi_index({_TUPLES}, {shape}{_mode})", indices=coords)


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> Any:
    return _library.run(f"np.stack(np.unravel_index(offsets, {shape}), axis=-1)", offsets=offsets)


def scatter(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> Any:
    if not _mode:
        where = f"np.s_[{':, ' * (axis % x.ndim)}indices,]"
        return _update(_assignment(where, reduction), x, indices, updates)
    if x.ndim != 1 or not x.size or reduction != "none":
        raise NotImplementedError("a mode, other than to set elements of a vector")
    return _update(f"np.put(y, indices, updates{_mode})", x, indices, updates)


def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> Any:
    """An unstable sort and argsort need not agree on equal values, so then argsort gives both."""
    how = f"x, {axis}" + ", kind='stable'" * stable
    if descending:
        if np.lib.NumpyVersion(VERSION) < "2.5.0":
            raise NotImplementedError("a descending sort, which came in NumPy 2.5")
        how = f"x, {axis}, stable={stable}, descending=True"
    values = f"np.sort({how})" if stable else f"np.take_along_axis(x, indices, {axis})"
    return _library.run(f"indices = np.argsort({how})\n{values}, indices", x=x)


@tiebreak.kernel("top_k", sorted=False)
def top_k(x: np.ndarray, k: int, axis: int, largest: bool) -> Any:
    n = x.shape[axis]
    if k == 0:
        raise NotImplementedError("argpartition has no element to part at")
    kth, chosen = (n - k, range(n - k, n)) if largest else (k - 1, range(k))
    return _library.run(f"None, np.argpartition(x, {kth}, {axis}).take({chosen}, {axis})", x=x)


@tiebreak.kernel("searchsorted", rank=1)
def searchsorted(table: np.ndarray, values: np.ndarray, side: str) -> Any:
    return _library.run(f"np.searchsorted(table, values, {side!r})", table=table, values=values)


def cummax(x: np.ndarray, axis: int) -> Any:
    return _library.run(_call("maximum.accumulate", f"x, {axis}", x.shape) + ", None", x=x)


def cummin(x: np.ndarray, axis: int) -> Any:
    return _library.run(_call("minimum.accumulate", f"x, {axis}", x.shape) + ", None", x=x)
