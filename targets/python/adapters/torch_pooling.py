"""The pools and unpools that PyTorch can spell."""

from __future__ import annotations

from typing import Any, Tuple

import numpy as np
from torch_calls import compiles, run, wants

Dims = Tuple[int, ...]
Pads = Tuple[Tuple[int, int], ...]


def _ceil_mode_count(extent: int, reach: int, step: int, pad: int) -> int:
    """A last window that would start in the padding is left out."""
    count = -((reach - extent - 2 * pad) // step) + 1
    return count - ((count - 1) * step >= extent + pad)


def _ceil_mode(shape: Dims, window: Dims, stride: Dims, dilation: Dims, padding: Pads) -> bool:
    """PyTorch pads both sides alike. Other padding after an axis only changes how many windows
    there are, so it can be spelt if either way of rounding gives that many."""
    fits = {False, True}
    for extent, size, step, gap, (before, after) in zip(shape, window, stride, dilation, padding):
        reach = (size - 1) * gap + 1
        count = (extent + before + after - reach) // step + 1
        if count != (extent + 2 * before - reach) // step + 1:
            fits.discard(False)
        if count != _ceil_mode_count(extent, reach, step, before):
            fits.discard(True)
    if not fits:
        raise NotImplementedError("uneven padding, other than that of ceil_mode")
    return max(fits) if wants("out") else min(fits)


def _pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> str:
    """The call, up to its last argument."""
    if not 3 <= x.ndim <= 5 or index != "plane" or border != "ignore" or not padding:
        raise NotImplementedError("other than max_pool1d to max_pool3d")
    pads = tuple(before for before, _ in padding)
    if any(pad > size // 2 for pad, size in zip(pads, window)):
        raise NotImplementedError("padding of more than half a window")
    ceil = ", ceil_mode=True" * _ceil_mode(x.shape, window, stride, dilation, padding)
    geometry = f"{window[2:]}, {stride[2:]}, {pads[2:]}, {dilation[2:]}"
    return f"F.max_pool{x.ndim - 2}d(x, {geometry}{ceil}"


def max_pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> Any:
    pool = _pool(x, window, stride, dilation, padding, border, index)
    if wants("other") or compiles():  # Without indices, max_pool1d has a kernel of its own.
        return run(f"{pool})", "{}, None", x=x)
    return run(f"{pool}, return_indices=True)", x=x)


def argmax_pool(
    x: np.ndarray,
    window: Dims,
    stride: Dims,
    dilation: Dims,
    padding: Pads,
    border: str,
    index: str,
) -> Any:
    pool = _pool(x, window, stride, dilation, padding, border, index)
    return run(f"{pool}, return_indices=True)", "{}[1]", x=x)


def desample(
    x: np.ndarray,
    indices: np.ndarray,
    window: Dims,
    stride: Dims,
    padding: Pads,
    index: str,
    shape: Dims | None,
) -> Any:
    even = padding and all(before == after for before, after in padding)
    if not 3 <= x.ndim <= 5 or index != "plane" or not even:
        raise NotImplementedError("other than max_unpool1d to max_unpool3d")
    geometry = f"{window[2:]}, {stride[2:]}, {tuple(before for before, _ in padding[2:])}"
    size = f", output_size={shape[2:]}" if shape else ""
    return run(f"F.max_unpool{x.ndim - 2}d(x, indices, {geometry}{size})", x=x, indices=indices)
