"""Reductions and scans that apply the kernel's own combining function, to whole arrays at once."""

from __future__ import annotations

from typing import Any, Callable, List

import numpy as np
import triton.language as tl
from triton.runtime.interpreter import TensorHandle

from tiebreak._triton_blame import KernelError
from tiebreak._triton_numbers import Array

Arrays = List[Array]
Combine = Callable[[Arrays, Arrays], Arrays]


class Diverged(KernelError):
    """A branch, a loop or a block depends on a scalar that stands for several elements."""


def keeping_elements(splat: Callable[..., Any]) -> Callable[..., Any]:
    """Inductor's helpers make a block of one from a scalar to ask for its type, which is cheap."""

    def instruction(first: Any, second: Any) -> Any:
        # Versions differ in the order of the two.
        scalar, block = (first, second) if isinstance(first, TensorHandle) else (second, first)
        if scalar.data.size == 1:
            return splat(first, second)
        if list(getattr(block, "shape", block)) != [1]:
            raise Diverged("a block is made of a scalar")
        return TensorHandle(scalar.data, scalar.dtype.scalar)

    return instruction


def tensor(data: Array, dtype: Any) -> Any:
    handle = TensorHandle(np.ascontiguousarray(data), dtype)  # A scalar's has one axis.
    return tl.tensor(handle, tl.block_type(dtype, list(data.shape)) if data.ndim else dtype)


def combiner(function: Callable[..., Any], dtypes: list[Any]) -> Combine:
    """`function` takes scalars. Each holds all the elements, unless it branches on them."""

    def at_once(operands: Arrays) -> Arrays:
        scalars = [tl.tensor(TensorHandle(x, t), t) for x, t in zip(operands, dtypes * 2)]
        results = function(*scalars)
        results = [results] if isinstance(results, tl.tensor) else list(results)
        if [getattr(each, "type", None) for each in results] != dtypes:
            raise KernelError("a combining function must return the types that it is given")
        return [np.broadcast_to(each.handle.data, operands[0].shape) for each in results]

    def combine(left: Arrays, right: Arrays) -> Arrays:
        flat = [x.ravel() for x in left + right]
        try:
            results = at_once(flat)
        except Diverged:
            singly = [at_once([x[i : i + 1] for x in flat]) for i in range(flat[0].size)]
            results = [np.concatenate(each) for each in zip(*singly)]
        return [x.reshape(left[0].shape) for x in results]

    return combine


def along(tensors: list[Any], axis: int | None) -> Arrays:
    """Their data, with that axis first."""
    shapes = {each.handle.data.shape if each.type.is_block() else () for each in tensors}
    if any(each.handle.data.size != each.numel.value for each in tensors):
        raise Diverged("a block is made of a scalar")
    rank = len(min(shapes))
    if len(shapes) > 1 or not (axis is None or -rank <= axis < rank):
        raise KernelError(f"tensors of shape {sorted(shapes)} cannot be combined along axis {axis}")
    arrays = [each.handle.data for each in tensors]
    return [x.ravel() if axis is None else np.moveaxis(x, axis, 0) for x in arrays]


def reduced(arrays: Arrays, combine: Combine) -> Arrays:
    """Half against half, as a warp does it, which is not in the order of the elements."""
    while len(arrays[0]) > 1:
        half = len(arrays[0]) // 2
        arrays = combine([x[:half] for x in arrays], [x[half:] for x in arrays])
    return [x[0, ...] for x in arrays]


def scanned(arrays: Arrays, combine: Combine) -> Arrays:
    reach = 1
    while reach < len(arrays[0]):
        tails = combine([x[:-reach] for x in arrays], [x[reach:] for x in arrays])
        arrays = [np.concatenate([x[:reach], tail]) for x, tail in zip(arrays, tails)]
        reach *= 2
    return arrays
