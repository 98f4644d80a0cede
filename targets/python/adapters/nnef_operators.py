"""Each operator as an NNEF 1.0 graph, for the adapters of Khronos's two runtimes."""

from __future__ import annotations

import functools
import tempfile
from pathlib import Path
from typing import Any, Callable

import numpy as np

Dims = tuple[int, ...]
Pads = tuple[tuple[int, int], ...]
Runner = Callable[[list[np.ndarray]], np.ndarray]

_ITEMS = {"f": "scalar", "i": "integer", "b": "logical"}
_loaders: list[Callable[[str], Runner]] = []


def use(load: Callable[[str], Runner]) -> None:
    """`load` reads the model in a folder, which is gone once it returns."""
    _loaders.append(load)


@functools.lru_cache(maxsize=1)
def _compiled(graph: str) -> Runner:
    with tempfile.TemporaryDirectory(prefix="tiebreak-") as folder:
        Path(folder, "graph.nnef").write_text(graph)
        return _loaders[-1](folder)


def _run(operation: str, operands: dict[str, np.ndarray], **attrs: Any) -> np.ndarray:
    names = ", ".join(operands)
    lines = ["version 1.0;", f"graph g({names}) -> (y) {{"]
    for name, array in operands.items():
        item = _ITEMS[array.dtype.kind]
        lines.append(f"  {name} = external<{item}>(shape = {list(array.shape)});")
    spelt = (f"{k} = {list(v) if isinstance(v, tuple) else v!r}" for k, v in attrs.items())
    lines += [f"  y = {operation}({names}, {', '.join(spelt)});", "}"]
    # Only a copy is sure to have no negative stride, even on an axis of extent 1.
    return _compiled("\n".join(lines))([array.copy() for array in operands.values()])


def _reduce(operation: str, x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    axes = tuple(axis % x.ndim for axis in axes)
    kept = _run(operation, {"x": x}, axes=axes)
    return kept if keepdims else kept.squeeze(axes)


def argmax(x: np.ndarray, axis: int, keepdims: bool) -> np.ndarray:
    return _reduce("argmax_reduce", x, (axis,), keepdims)


def argmin(x: np.ndarray, axis: int, keepdims: bool) -> np.ndarray:
    return _reduce("argmin_reduce", x, (axis,), keepdims)


def reduce_max(x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    return _reduce("max_reduce", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: Dims, keepdims: bool) -> np.ndarray:
    return _reduce("min_reduce", x, axes, keepdims)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _run("gather", {"x": x, "indices": indices}, axis=axis % x.ndim)


def argmax_pool(
    x: np.ndarray, window: Dims, stride: Dims, dilation: Dims, padding: Pads, border: str
) -> np.ndarray:
    # Without `padding`, a side gets up to half of the window's reach, rounded up.
    pads = [max(pair) for pair in padding] or [
        ((size - 1) * gap + 1) // 2 for size, gap in zip(window, dilation)
    ]
    if border == "reflect" and any(pad >= extent for pad, extent in zip(pads, x.shape)):
        raise NotImplementedError("padding that needs a second reflection")
    geometry = {"size": window, "stride": stride, "dilation": dilation, "padding": padding}
    return _run("argmax_pool", {"x": x}, border=border, **geometry)


def desample(
    x: np.ndarray, indices: np.ndarray, window: Dims, stride: Dims, dilation: Dims, padding: Pads
) -> np.ndarray:
    geometry = {"size": window, "stride": stride, "dilation": dilation, "padding": padding}
    return _run("desample", {"x": x, "index": indices}, **geometry)
