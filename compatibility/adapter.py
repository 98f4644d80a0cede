"""An adapter as a user of release 0.1 wrote it, with every convention.

Only an upgrade step in CHANGELOG.md may change it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

PROFILE = "format_1/whole_profile.json"
VERSION = "1.2.3"
TYPES = {"argmax": "f32 int32", "reduce_min": ["f64", "u8"], "*": "i16"}
INDEX_TYPES = {"gather": "i8 i64", "*": "i32 i64"}
MAX_ELEMENTS = 200
COMPILES = "per-graph"
VARIANTS = {"path": ["fast", "slow"]}

faults: set[str] = set()


def configure(path: str = "fast", broken: str = "") -> None:
    assert path in VARIANTS["path"]
    faults.update(broken.split(","))


def argmax(x: np.ndarray, axis: int, tie: str, index_dtype: np.dtype) -> np.ndarray:
    if tie == "first" and "tie" not in faults:
        return np.argmax(x, axis).astype(index_dtype)
    return np.asarray(x.shape[axis] - 1 - np.argmax(np.flip(x, axis), axis), index_dtype)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool, unused: int = 0) -> np.ndarray:
    reduce: Any = np.fmin.reduce if "nan" in faults else np.minimum.reduce
    return reduce(x, axes, keepdims=keepdims)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return np.take(x, np.maximum(indices, 0) if "negative" in faults else indices, axis)


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> list[int]:
    if offsets.ndim > 0 or not shape:
        raise NotImplementedError("several offsets, or no axis")
    return [int(coordinate) for coordinate in np.unravel_index(offsets, shape)]


def argmax_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    dilation: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> np.ndarray:
    ones = (1,) * x.ndim
    plain = window == stride == dilation == ones and set(padding) <= {(0, 0)}
    if not plain or index != "window" or border not in ("constant", "ignore"):
        raise NotImplementedError("windows of more than one cell")
    return np.zeros(x.shape, np.int32)
