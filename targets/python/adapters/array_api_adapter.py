"""Any library of the Python array API standard, on the calls that the standard defines."""

from __future__ import annotations

import importlib
import keyword

import numpy as np

import tiebreak
from tiebreak._library import Library

PROFILE = "array-api"
VERSION = ""
COMPILES = "never"
TYPES: dict[str, list[str]] = {}
INDEX_TYPES: dict[str, list[str]] = {}

_LACKS = r"index_select\(\): Expected dtype int32 or int64 for index"  # PyTorch's.
_library: Library


def _operand(x: np.ndarray) -> str:
    """A library need not take in negative strides, and may narrow a type that is not named."""
    source = "{}.copy()" if min(x.strides, default=0) < 0 else "{}"
    dtype = "" if x.dtype == bool else f", dtype=xp.{x.dtype.name}"
    return f"xp.asarray({source}{dtype})"


def _to_numpy(result: np.ndarray) -> np.ndarray:
    return np.from_dlpack(result) if hasattr(result, "__dlpack__") else np.asarray(result)


def _short(name: str) -> str:
    """Such as u8 for uint8."""
    return name if name == "bool" else f"{np.dtype(name).kind}{np.dtype(name).itemsize * 8}"


def configure(module: str = "array_api_strict") -> None:
    """`module` is any namespace of the standard, such as `jax.numpy`."""
    global _library, VERSION, COMPILES
    parts = module.split(".")
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        raise ValueError(f"module must be a name such as jax.numpy, not {module!r}")
    xp = importlib.import_module(module)
    if not hasattr(xp, "__array_namespace_info__"):
        raise ValueError(f"{module} is no array API namespace: it lacks __array_namespace_info__")
    _library = Library(f"import {module} as xp", operand=_operand, to_numpy=_to_numpy, lacks=_LACKS)
    package = importlib.import_module(parts[0])
    VERSION = f"{getattr(package, '__version__', getattr(xp, '__version__', '?'))} ({module})"
    COMPILES = "per-shape" if parts[0] == "jax" else "never"

    info = xp.__array_namespace_info__()
    integers = info.dtypes(kind="integral")
    TYPES["*"] = list(map(_short, [*integers, *info.dtypes(kind="real floating")]))
    for op in ("flip", "gather", "gather_elements", "gather_nd"):
        TYPES[op] = ["bool", *TYPES["*"]]
    # Only `take` must accept indices of any integer type.
    usual = info.default_dtypes()["indexing"]
    INDEX_TYPES["*"] = [_short(name) for name, dtype in integers.items() if dtype == usual]
    INDEX_TYPES["gather"] = list(map(_short, integers))


def _arg(name: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    if len(axes) not in (1, x.ndim):
        raise NotImplementedError("several axes, but not all")
    axis = axes[0] if len(axes) == 1 else None
    return _library.run(f"xp.{name}(x, axis={axis}, keepdims={keepdims})", x=x)


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg("argmax", x, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg("argmin", x, axes, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _library.run(f"xp.max(x, axis={axes}, keepdims={keepdims})", x=x)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _library.run(f"xp.min(x, axis={axes}, keepdims={keepdims})", x=x)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _library.run(f"xp.flip(x, axis={axes})", x=x)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    if indices.ndim != 1:
        raise NotImplementedError("indices that are not one-dimensional")
    return _library.run(f"xp.take(x, indices, axis={axis})", x=x, indices=indices)


def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _library.run(f"xp.take_along_axis(x, indices, axis={axis})", x=x, indices=indices)


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    if not 0 < indices.shape[-1] == x.ndim:
        raise NotImplementedError("other than one index for each axis")
    return _library.run("x[tuple(xp.unstack(indices, axis=-1))]", x=x, indices=indices)


# The standard gives these values no order, so `sort` and `argsort` need not even agree on them.
@tiebreak.kernel("sort", values="nan negative-zero denormal")
def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> list[np.ndarray]:
    arguments = f"x, axis={axis}, descending={descending}, stable={stable}"
    return _library.run(f"xp.sort({arguments}), xp.argsort({arguments})", x=x)


@tiebreak.kernel("searchsorted", rank=1, values="nan")
def searchsorted(table: np.ndarray, values: np.ndarray, side: str) -> np.ndarray:
    return _library.run(f"xp.searchsorted(table, x, side={side!r})", table=table, x=values)
