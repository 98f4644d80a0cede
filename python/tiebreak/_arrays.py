"""Hands operands to a kernel as its framework's arrays, and takes its results back.

Exported scripts carry a copy of what they need from here, so it imports nothing of ours.
"""

import sys
from typing import Any

import numpy as np

# An operand has poison from this far before its first page to this far after its last element.
POISON_BYTES = 1024
PAGE_BYTES = 4096


class NumpyArrays:
    def __init__(self, device: str = "cpu") -> None:
        if device != "cpu":
            raise ValueError(f'NumPy has no device "{device}"; use arrays="torch" or "jax"')

    def has_type(self, dtype: np.dtype) -> bool:
        return True

    def dtype(self, dtype: np.dtype) -> Any:
        return dtype

    def operand(self, view: np.ndarray, memory: Any, offset: int) -> Any:
        """`view` begins `offset` bytes into `memory`, which begins on a page."""
        return view

    def finish(self) -> None:
        """After a call: brings back what it did to its operands and around them."""


class TorchArrays(NumpyArrays):
    def __init__(self, device: str = "cpu") -> None:
        import torch

        self._torch = torch
        self._device = torch.empty(0, device=device).device
        self._types: dict[np.dtype, Any] = {}
        self._moved: list[tuple[Any, Any]] = []

    def has_type(self, dtype: np.dtype) -> bool:
        return hasattr(self._torch, dtype.name)

    def dtype(self, dtype: np.dtype) -> Any:
        if dtype not in self._types:
            self._types[dtype] = getattr(self._torch, dtype.name)
        return self._types[dtype]

    def operand(self, view: np.ndarray, memory: Any, offset: int) -> Any:
        # The bytes move with their poison, and the strides are laid over them afterwards.
        size = view.itemsize
        reach = (
            sum((n - 1) * s for n, s in zip(view.shape, view.strides)) + size if view.size else 0
        )
        lead = offset % PAGE_BYTES
        count = lead + reach + 2 * POISON_BYTES
        first = offset - lead - POISON_BYTES
        host = self._torch.frombuffer(memory, dtype=self._torch.uint8, count=count, offset=first)
        moved = host.to(self._device)
        if moved is not host:
            self._moved.append((host, moved))
        tensor = self._torch.empty(0, dtype=self.dtype(view.dtype), device=self._device)
        storage = moved.untyped_storage()[POISON_BYTES:]
        return tensor.set_(storage, lead // size, view.shape, [s // size for s in view.strides])

    def finish(self) -> None:
        moves, self._moved = self._moved, []
        for host, moved in moves:
            host.copy_(moved)


class JaxArrays(NumpyArrays):
    def __init__(self, device: str = "") -> None:
        import jax

        self._jax = jax
        platform, _, number = device.partition(":")
        self._device = jax.devices(platform or None)[int(number or 0)]

    def has_type(self, dtype: np.dtype) -> bool:
        return self._jax.dtypes.canonicalize_dtype(dtype) == dtype

    def operand(self, view: np.ndarray, memory: Any, offset: int) -> Any:
        return self._jax.device_put(view.copy(), self._device)


def result_as_numpy(result: Any) -> np.ndarray:
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(result, torch.Tensor):
        return np.asarray(result)
    if result.dtype == torch.bfloat16:
        return result.detach().view(torch.int16).cpu().numpy().view("bfloat16")
    return result.detach().cpu().numpy()
