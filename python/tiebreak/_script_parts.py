"""What an exported script runs on. Each script carries a copy of the parts that it needs."""

from typing import Any

import numpy as np

from tiebreak._arrays import PAGE_BYTES, NumpyArrays, result_as_numpy

WATCHED: "list[tuple[NumpyArrays, np.ndarray, bytes]]" = []


def laid_out(
    arrays: NumpyArrays, values: np.ndarray, strides: "list[int]", misalign: int, poison: int
) -> Any:
    """The values under strides in elements, `misalign` past a page boundary, among poison."""
    size = values.itemsize
    reach = [(n - 1) * s for n, s in zip(values.shape, strides)] if values.size else []
    count = sum(map(abs, reach)) + misalign + 4 * PAGE_BYTES // size
    memory = np.full(count, poison, f"u{size}").view(np.uint8)
    memory = memory[-memory.ctypes.data % PAGE_BYTES :]
    start = PAGE_BYTES + (misalign - sum(r for r in reach if r < 0)) * size
    view = np.ndarray(values.shape, values.dtype, memory, start, [s * size for s in strides])
    view[...] = values
    WATCHED.append((arrays, memory, memory.tobytes()))
    return arrays.operand(view, memory, start)


def memory_was_written() -> bool:
    for arrays, memory, before in WATCHED:
        arrays.finish()
        if memory.tobytes() != before:
            print("an operand, or memory beside it, was written")
            return True
    return False


def is_wrong(expected: "list[np.ndarray]", actual: Any) -> bool:
    """Bit for bit. With no results expected, the call should have raised."""
    raised = isinstance(actual, Exception)
    if raised and expected:
        raise actual
    if not expected:
        print("refused, as it should be:" if raised else "an invalid call was answered:", actual)
        return not raised
    results = actual if len(expected) > 1 else [actual]
    wrong = len(results) != len(expected)
    for right, result in zip(expected, results):
        print("expected", repr(right))
        print("actual  ", repr(result))
        given = result_as_numpy(result)
        if given.dtype.kind in "iu" and right.dtype.kind in "iu":
            given = given.astype(right.dtype)
        wrong |= (given.shape, given.tobytes()) != (right.shape, right.tobytes())
    return wrong
