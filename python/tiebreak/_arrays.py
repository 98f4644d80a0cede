"""Hands operands to a kernel as its framework's arrays, and takes its results back.

Exported scripts hold a copy, so it imports nothing of ours.
"""

import mmap
import sys
from typing import Any

import numpy as np

# On either side of a buffer on a device, so that a long overrun damages no other tensor.
SLACK_BYTES = 1 << 20


class NumpyArrays:
    moves = False  # Whether the kernel works on a copy of a buffer's pages.

    def __init__(self, device: str = "cpu") -> None:
        """Touches no device, since the process may be forked yet."""
        if device != "cpu":
            raise ValueError(f'NumPy has no device "{device}"; use arrays="torch" or "jax"')

    def open(self) -> None:
        """Before the first call."""

    def has_type(self, dtype: np.dtype) -> bool:
        return True

    def dtype(self, dtype: np.dtype) -> Any:
        return dtype

    def operand(self, view: np.ndarray, memory: np.ndarray, offset: int) -> Any:
        """`view` begins `offset` bytes into `memory`, which is whole pages."""
        return view

    def finish(self) -> None:
        """After a call: waits for the device, and brings back the buffers and their margins."""


class TorchArrays(NumpyArrays):
    def __init__(self, device: str = "cpu") -> None:
        import torch

        self._torch = torch
        self.device = torch.device(device)
        self.moves = device != "cpu"  # So "cpu:0" stands in for a device.
        self._types: dict[np.dtype, Any] = {}
        self._moved: list[tuple[Any, Any]] = []  # Bytes on the host, and their copy.
        self._margins: list[tuple[Any, list[tuple[Any, Any]]]] = []  # By each storage that lives.

    def open(self) -> None:
        self.device = self._torch.empty(0, device=self.device).device

    def has_type(self, dtype: np.dtype) -> bool:
        return hasattr(self._torch, dtype.name)

    def dtype(self, dtype: np.dtype) -> Any:
        if dtype not in self._types:
            self._types[dtype] = getattr(self._torch, dtype.name)
        return self._types[dtype]

    def operand(self, view: np.ndarray, memory: np.ndarray, offset: int) -> Any:
        # The bytes move with their margins, and the strides are laid over them afterwards.
        size = view.itemsize
        start = min(offset - offset % mmap.PAGESIZE, len(memory) - mmap.PAGESIZE)
        flat, moved = self._flat(memory, start, len(memory), self.dtype(view.dtype))
        self._moved += moved
        strides = [s // size for s in view.strides]
        return flat.as_strided_(view.shape, strides, (offset - start) // size)

    def allocation(self, memory: np.ndarray, offset: int, size: int, dtype: Any) -> Any:
        """A vector of `size` bytes, whose margins are brought back for as long as it lives."""
        flat, moved = self._flat(memory, offset, offset + size, dtype)
        for host, copy in moved:
            from torch.multiprocessing.reductions import StorageWeakRef

            sides = [(host[side], copy[side]) for side in np.s_[:offset, offset + size :]]
            self._margins.append((StorageWeakRef(flat.untyped_storage()), sides))
        return flat

    def renew_margins(self) -> None:
        """Before a call, so that it is not blamed for what an earlier call wrote to a margin."""
        self._margins = [each for each in self._margins if not each[0].expired()]
        for _, sides in self._margins:
            for host, moved in sides:
                moved.copy_(host)

    def finish(self) -> None:
        if not self.moves:
            return
        moves = self._moved + [side for _, sides in self._margins for side in sides]
        self._moved = []
        # A copy waits for one stream only, and the kernel may have used any.
        kind = self.device.type
        getattr(self._torch, kind).synchronize(*[self.device] * (kind != "mps"))
        for host, moved in moves:
            host.copy_(moved)

    def _flat(self, memory: np.ndarray, start: int, stop: int, dtype: Any) -> "tuple[Any, Any]":
        """A vector whose storage is that part of `memory`, and what was moved to make it."""
        if not self.moves:
            return self._torch.frombuffer(memory[start:stop], dtype=dtype), []
        host = self._torch.from_numpy(memory)
        room = host.new_empty(len(memory) + 2 * SLACK_BYTES, device=self.device)
        first = SLACK_BYTES - room.data_ptr() % mmap.PAGESIZE
        copy = room[first : first + len(memory)].copy_(host)
        storage = room.untyped_storage()[first + start : first + stop]
        return room.new_empty(0, dtype=dtype).set_(storage), [(host, copy)]


class JaxArrays(NumpyArrays):
    def __init__(self, device: str = "") -> None:
        import jax

        self._jax = jax
        self._name = device

    def open(self) -> None:
        platform, _, number = self._name.partition(":")
        self._device = self._jax.devices(platform or None)[int(number or 0)]

    def has_type(self, dtype: np.dtype) -> bool:
        return self._jax.dtypes.canonicalize_dtype(dtype) == dtype

    def operand(self, view: np.ndarray, memory: np.ndarray, offset: int) -> Any:
        return self._jax.device_put(view.copy(), self._device)


def results_of(returned: Any, written: "list[Any]", count: int) -> "list[Any]":
    """Of a call that has `count` results, the first of which it was to write to `written`."""
    several = count > 1 and isinstance(returned, (tuple, list))
    if not written:
        return list(returned) if several else [returned]
    if several and len(returned) == count:  # None still marks a result that is not computed.
        return [None if r is None else w for r, w in zip(returned, written)] + [
            *returned[len(written) :]
        ]
    # What a launch returns is no result.
    is_array = hasattr(returned, "shape") and returned is not written[0]
    return [*written, returned if is_array else None][:count]


def result_as_numpy(result: Any) -> np.ndarray:
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(result, torch.Tensor):
        return np.asarray(result)
    if result.dtype == torch.bfloat16:
        return result.detach().view(torch.int16).cpu().numpy().view("bfloat16")
    return result.detach().cpu().numpy()
