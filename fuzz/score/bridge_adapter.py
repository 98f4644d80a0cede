"""One mutant as a Python adapter, so that the score pays what a user pays for each call."""

from __future__ import annotations

import ctypes
import inspect
import json
from typing import Any

import numpy as np

import tiebreak
from tiebreak._types import TYPES as DTYPES

NAMES = {dtype: name for name, dtype in DTYPES.items()}
TYPES = list(DTYPES)


def _describe(array: np.ndarray) -> list[Any]:
    strides = [stride // array.itemsize for stride in array.strides]
    return [NAMES[array.dtype], array.shape, strides, array.ctypes.data]


def _view(name: str, shape: list[int], address: int) -> np.ndarray:
    size = int(np.prod(shape)) * DTYPES[name].itemsize
    return np.ndarray(shape, DTYPES[name], (ctypes.c_char * size).from_address(address))


def _range(fields: dict[str, Any]) -> Any:
    if "first" not in fields:
        return fields
    return range(fields["first"], fields["last"] + 1, fields["step"])


def configure(library: str, mutant: str, op: str, parameters: str, declaration: str) -> None:
    """`parameters` are the operands and the attributes of `op`, with spaces between.

    `declaration` is JSON, with the arguments of `tiebreak.kernel`.
    """
    call = ctypes.CDLL(library).CallMutant
    call.restype = ctypes.c_char_p

    def kernel(*operands: np.ndarray, **attrs: Any) -> Any:
        request = {"mutant": mutant, "attrs": attrs, "inputs": list(map(_describe, operands))}
        reply = json.loads(call(json.dumps(request, default=NAMES.get).encode()))
        if "unsupported" in reply:
            raise NotImplementedError(reply["unsupported"])
        if "refused" in reply:
            raise ValueError(reply["refused"])
        results = [_view(*result) for result in reply["results"]]
        return results if len(results) > 1 else results[0]

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    named = [inspect.Parameter(name, kind) for name in parameters.split()]
    vars(kernel)["__signature__"] = inspect.Signature(named)
    globals()["declared"] = tiebreak.kernel(op, **json.loads(declaration, object_hook=_range))(
        kernel
    )
