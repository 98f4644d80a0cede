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


class Chosen(list):
    """The results of choosing from each row, where another order or other ties are right too."""

    def __init__(
        self, results: Any, operands: "list[Any]", axis: int, any_order: bool, any_tie: bool
    ) -> None:
        super().__init__(results)
        self.x = result_as_numpy(operands[0])
        ragged = len(results) == 1
        self.lengths = result_as_numpy(operands[1])[:, None] if ragged else self.x.shape[axis]
        self.axis, self.any_order, self.any_tie = axis, any_order, any_tie

    def allows(self, results: "list[Any]") -> bool:
        values, indices = [None, *results][-2:]
        if indices is None:
            return self._same(values, self[0])
        indices = indices.astype(np.int64)
        rising = np.sort(np.moveaxis(indices, self.axis, -1))
        repeated = (np.diff(rising) == 0) & (rising[..., 1:] >= 0)
        if repeated.any() or (indices < -1).any() or (indices >= self.lengths).any():
            return False
        if values is not None and values.tobytes() != self._named(indices).tobytes():
            return False
        if not self.any_tie:
            return self._same(indices, self[-1])
        elements = [self._named(i) for i in (indices, self[-1])]
        return self._same(indices < 0, self[-1] < 0) and self._same(*elements)

    def _named(self, indices: np.ndarray) -> np.ndarray:
        return np.take_along_axis(self.x, indices, self.axis)

    def _same(self, *pair: np.ndarray) -> bool:
        a, b = (each.astype("f4") if each.dtype.kind == "V" else each for each in pair)
        if self.any_order:
            a, b = np.sort(a, self.axis), np.sort(b, self.axis)
        return bool(((a == b) | (a != a) & (b != b)).all())


def is_wrong(expected: "list[Any]", actual: Any) -> bool:
    """Bit for bit. With no results expected, the call should have raised."""
    raised = isinstance(actual, Exception)
    if raised and expected:
        raise actual
    if not expected:
        print("refused, as it should be:" if raised else "an invalid call was answered:", actual)
        return not raised
    results = actual if len(expected) > 1 else [actual]
    fits, same = len(results) == len(expected), True
    arrays = [None if result is None else result_as_numpy(result) for result in results]
    for right, result, given in zip(expected, results, arrays):
        if right is None or given is None:
            continue
        print("expected", repr(right))
        print("actual  ", repr(result))
        integers = given.dtype.kind in "iu" and right.dtype.kind in "iu"
        fits &= given.shape == right.shape
        same &= (given.astype(right.dtype) if integers else given).tobytes() == right.tobytes()
    fits &= any(given is not None for given in arrays)
    return not fits or not (same or getattr(expected, "allows", lambda _: False)(arrays))
