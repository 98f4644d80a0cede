"""The memory that a worker shares with the command: the buffers of calls, and their results."""

from __future__ import annotations

import ctypes
import functools
import mmap
import os
from typing import Any

import numpy as np

from tiebreak._types import TYPES

GUARD_BYTES = 1 << 20
MOST_CACHED_BYTES = 1 << 20  # A mapping that is kept counts as resident memory.
MAP_FIXED = 0x10
MAP_POPULATE = 0x8000
RESULT_ALIGNMENT = 64

_mmap = ctypes.CDLL(None, use_errno=True).mmap
_mmap.restype = ctypes.c_size_t
_mmap.argtypes = [*[ctypes.c_size_t] * 2, *[ctypes.c_int] * 3, ctypes.c_int64]


def _map_at(address: int, size: int, file: int, offset: int, flags: int = 0) -> None:
    flags |= mmap.MAP_SHARED | MAP_FIXED
    if _mmap(address, size, mmap.PROT_READ | mmap.PROT_WRITE, flags, file, offset) != address:
        raise MemoryError(os.strerror(ctypes.get_errno()))


class Pages:
    """Maps the buffers that targets/host/shared_pages.h lays out."""

    def __init__(self, file: int) -> None:
        self._file = file
        self._cached = functools.lru_cache(maxsize=256)(functools.partial(self._map, file))

    def locate(self, location: list[int], guarded: bool) -> tuple[np.ndarray, int]:
        """A buffer's pages, and its offset in them. With no guard, they include the spare pages."""
        first, size, offset = location
        spare = 0 if guarded else mmap.PAGESIZE
        first, size = first - spare, size + 2 * spare
        small = size <= MOST_CACHED_BYTES
        memory = self._cached(first, size) if small else self._map(self._file, first, size)
        return memory, offset + spare

    @staticmethod
    def _map(file: int, first: int, size: int) -> np.ndarray:
        # The mmap object only owns the addresses, and unmaps them once no array uses them.
        owner = np.frombuffer(mmap.mmap(-1, size + 2 * GUARD_BYTES, mmap.MAP_PRIVATE), np.uint8)
        start = owner.ctypes.data
        # An access past a file's end raises SIGBUS, which tells a guard from a wild pointer.
        _map_at(start, len(owner), file, 1 << 60)
        _map_at(start + GUARD_BYTES, size, file, first, MAP_POPULATE)
        return owner[GUARD_BYTES:-GUARD_BYTES]


class Results:
    """Writes results as targets/host/replies.h describes."""

    def __init__(self, file: int) -> None:
        self._file = file
        self._memory = mmap.mmap(file, 0)
        self._type_names = {dtype: name for name, dtype in TYPES.items()}

    def store(self, results: list[np.ndarray | None]) -> list[Any]:
        described: list[Any] = []
        start = 0
        for result in results:
            if result is None:
                described.append(None)
                continue
            self._reserve(start + result.nbytes)
            np.ndarray(result.shape, result.dtype, self._memory, start)[...] = result
            described.append([self._type_names[result.dtype], result.shape, start])
            start += result.nbytes + -result.nbytes % RESULT_ALIGNMENT
        return described

    def _reserve(self, size: int) -> None:
        if size >= len(self._memory):
            os.ftruncate(self._file, max(2 * size, os.fstat(self._file).st_size))
            self._memory = mmap.mmap(self._file, 0)
