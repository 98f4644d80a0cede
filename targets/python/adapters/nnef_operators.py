"""Each operator as an NNEF 1.0 graph, for the adapters of Khronos's two runtimes."""

from __future__ import annotations

from typing import Any

import numpy as np

from tiebreak._library import Library

Dims = tuple[int, ...]
Pads = tuple[tuple[int, int], ...]

_ITEMS = {"f": "scalar", "i": "integer", "b": "logical"}

_library = Library()
_loading = ""
_execution = ""


def _operand(array: np.ndarray) -> str:
    """Neither runtime takes a negative stride, even on an axis of extent 1."""
    plain = array.flags.c_contiguous and min(array.strides, default=0) >= 0
    return "{}" if plain else "{}.copy()"


def use(imports: str, execution: str, lacks: str, loading: str = "") -> None:
    """`execution` runs the text in `graph` on the operands, written {}, to give y.

    `loading` comes before it, and is not repeated while the graph stays the same.
    """
    global _library, _loading, _execution
    _library = Library(imports, operand=_operand, lacks=lacks, kept=8)
    _loading, _execution = loading, execution.strip()


def _run(operation: str, operands: dict[str, np.ndarray], result: str = "y", **attrs: Any) -> Any:
    names = ", ".join(operands)
    lines = ['graph = """version 1.0;', f"graph g({names}) -> (y) {{"]
    for name, array in operands.items():
        item = _ITEMS[array.dtype.kind]
        lines.append(f"  {name} = external<{item}>(shape = {list(array.shape)});")
    spelt = (f"{k} = {list(v) if isinstance(v, tuple) else v!r}" for k, v in attrs.items())
    lines += [f"  y = {operation}({names}, {', '.join(spelt)});", '}"""']
    code = f"{_execution.format(names)}\n{result}"
    return _library.run(code, "\n".join([*lines, _loading]), None, **operands)


def _reduce(operation: str, x: np.ndarray, axes: Dims, keepdims: bool) -> Any:
    axes = tuple(axis % x.ndim for axis in axes)
    return _run(operation, {"x": x}, "y" if keepdims else f"y.squeeze({axes})", axes=axes)


def argmax(x: np.ndarray, axis: int, keepdims: bool) -> Any:
    return _reduce("argmax_reduce", x, (axis,), keepdims)


def argmin(x: np.ndarray, axis: int, keepdims: bool) -> Any:
    return _reduce("argmin_reduce", x, (axis,), keepdims)


def reduce_max(x: np.ndarray, axes: Dims, keepdims: bool) -> Any:
    return _reduce("max_reduce", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: Dims, keepdims: bool) -> Any:
    return _reduce("min_reduce", x, axes, keepdims)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> Any:
    return _run("gather", {"x": x, "indices": indices}, axis=axis % x.ndim)


def _geometry(
    x: np.ndarray, window: Dims, stride: Dims, dilation: Dims, padding: Pads, border: str
) -> dict[str, Any]:
    # Without `padding`, a side gets up to half of the window's reach, rounded up.
    pads = [max(pair) for pair in padding] or [
        ((size - 1) * gap + 1) // 2 for size, gap in zip(window, dilation)
    ]
    if border == "reflect" and any(pad >= extent for pad, extent in zip(pads, x.shape)):
        raise NotImplementedError("padding that needs a second reflection")
    steps = {"stride": stride, "dilation": dilation}
    return {"size": window, "border": border, "padding": padding, **steps}


def argmax_pool(
    x: np.ndarray, window: Dims, stride: Dims, dilation: Dims, padding: Pads, border: str
) -> Any:
    return _run("argmax_pool", {"x": x}, **_geometry(x, window, stride, dilation, padding, border))


def max_pool(
    x: np.ndarray, window: Dims, stride: Dims, dilation: Dims, padding: Pads, border: str
) -> Any:
    geometry = _geometry(x, window, stride, dilation, padding, border)
    return _run("max_pool", {"x": x}, "y, None", **geometry)


def desample(
    x: np.ndarray, indices: np.ndarray, window: Dims, stride: Dims, dilation: Dims, padding: Pads
) -> Any:
    geometry = _geometry(x, window, stride, dilation, padding, "constant")
    return _run("desample", {"x": x, "index": indices}, **geometry)
