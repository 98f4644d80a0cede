"""Our kernels, the streaming read and VQSelect, called through the module that bridge.cc builds."""

from __future__ import annotations

import ctypes
import io
import json
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workloads import TYPE_NAMES, TYPES, Workload

SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "IsaName": (c_char_p, []),
    "Prepare": (c_void_p, [c_char_p, c_int]),
    "Passes": (c_bool, [c_char_p]),
    "PassesStrict": (c_bool, [c_void_p]),
    "Release": (None, [c_void_p]),
    "Run": (None, [c_void_p]),
    "Read": (None, [c_void_p]),
    "Answer": (c_void_p, [c_void_p, POINTER(c_int64)]),
    "TemporaryBytes": (c_int64, [c_void_p]),
    "VqTopK": (None, [c_void_p, c_int, c_int64, c_int64, c_int64, c_bool, c_void_p, c_void_p]),
}


def load(folder: Path, avx2: bool) -> ctypes.CDLL:
    module = ctypes.CDLL(str(folder / "kernel_bench.so"))
    for name, (result, parameters) in SIGNATURES.items():
        function = getattr(module, name)
        function.restype, function.argtypes = result, parameters
    if avx2:
        module.KeepToAvx2()
    return module


def _described(arrays: list[np.ndarray]) -> list[dict[str, Any]]:
    return [
        {
            "dtype": TYPE_NAMES[array.dtype],
            "shape": array.shape,
            "strides": [stride // array.itemsize for stride in array.strides],
            "address": array.ctypes.data,
        }
        for array in arrays
    ]


def _request(workload: Workload, inputs: list[np.ndarray]) -> dict[str, Any]:
    return {"op": workload.op, "attrs": workload.attrs, "inputs": _described(inputs)}


def passes(
    module: ctypes.CDLL,
    workload: Workload,
    inputs: list[np.ndarray],
    results: list[np.ndarray],
    profile: str,
) -> bool:
    """The judge's verdict on a peer's results. It prints any fault."""
    request = _request(workload, inputs) | {"results": _described(results), "profile": profile}
    return module.Passes(json.dumps(request).encode())


class Ours:
    """One call on arrays that must outlive it. Close it after use."""

    def __init__(
        self, module: ctypes.CDLL, workload: Workload, inputs: list[np.ndarray], threads: int
    ) -> None:
        request = _request(workload, inputs)
        self._module = module
        self._call = module.Prepare(json.dumps(request).encode(), threads)
        if self._call is None:
            raise RuntimeError(f"our kernel refused {workload.name}")
        self.run = partial(module.Run, self._call)
        self.read = partial(module.Read, self._call)

    def answer(self) -> np.ndarray:
        """The last result, which is the indices if there are any."""
        size = c_int64()
        address = self._module.Answer(self._call, size)
        answer = np.load(io.BytesIO(ctypes.string_at(address, size.value)))
        return answer.view(TYPES["bf16"]) if answer.dtype.kind == "V" else answer

    def passes(self) -> bool:
        return self._module.PassesStrict(self._call)

    def temporary_bytes(self) -> int:
        return self._module.TemporaryBytes(self._call)

    def close(self) -> None:
        self._module.Release(self._call)
