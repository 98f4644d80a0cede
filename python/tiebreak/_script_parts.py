"""What an exported script runs on. Each script carries a copy of the parts that it needs."""

import ctypes
import mmap
from typing import Any

import numpy as np

from tiebreak._arrays import NumpyArrays, result_as_numpy, results_of  # noqa: F401

UNWRITTEN = 0xA5  # Every byte of a result, at first.
WATCHED: "list[tuple[NumpyArrays, np.ndarray, np.ndarray, Any]]" = []


def watched_pages(arrays: NumpyArrays, size: int) -> "tuple[np.ndarray, int]":
    """Pages, and where `size` bytes begin in them. An access beside the pages is a crash."""
    page = mmap.PAGESIZE
    spare = page * arrays.moves  # For a device, which has no guards.
    memory = np.frombuffer(mmap.mmap(-1, (-(-size // page) or 1) * page + 2 * (spare + page)), "u1")
    for guard in (memory[:page], memory[-page:]):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), page, 0)
    return memory[page:-page], spare


def laid_out(
    arrays: NumpyArrays,
    values: np.ndarray,
    strides: "list[int]",
    misalign: int,
    poison: int,
    written: bool = False,
) -> Any:
    """The values under strides in elements, `misalign` past a page boundary, among poison."""
    size = values.itemsize
    reach = [(n - 1) * s for n, s in zip(values.shape, strides)] if values.size else []
    count = sum(map(abs, reach)) + 1 if values.size else 0
    memory, start = watched_pages(arrays, (misalign + count) * size)
    memory.view(f"u{size}")[:] = poison
    start += (misalign - sum(r for r in reach if r < 0)) * size

    def view(of: np.ndarray) -> np.ndarray:
        return np.ndarray(values.shape, values.dtype, of, start, [s * size for s in strides])

    view(memory)[...] = values
    WATCHED.append((arrays, memory, memory.copy(), view if written else None))
    arrays.open()
    return arrays.operand(view(memory), memory, start)


def result_buffer(arrays: NumpyArrays, shape: "list[int]", dtype: np.dtype, at_end: bool) -> Any:
    poison = np.frombuffer(bytes([UNWRITTEN] * dtype.itemsize), f"u{dtype.itemsize}")[0]
    values = np.full(shape, poison).view(dtype)
    misalign = -values.nbytes % mmap.PAGESIZE // dtype.itemsize * at_end
    strides = [stride // dtype.itemsize for stride in values.strides]
    return laid_out(arrays, values, strides, misalign, int(poison), written=True)


def allocate(arrays: NumpyArrays, _: int, width: int, count: int, alignment: int) -> Any:
    """For a tensor that the kernel makes."""
    size = width * count
    memory, start = watched_pages(arrays, size)
    memory[:] = UNWRITTEN
    start += -size % mmap.PAGESIZE // alignment * alignment
    WATCHED.append((arrays, memory, memory.copy(), lambda of: of[start : start + size]))
    return memory, start


def memory_was_written() -> bool:
    for arrays, memory, before, writable in WATCHED:
        arrays.finish()
        if writable:
            writable(before)[...] = writable(memory)
        if not np.array_equal(memory, before):
            print("an operand, or memory beside a buffer, was written")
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
