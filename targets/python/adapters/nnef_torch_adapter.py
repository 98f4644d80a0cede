"""The PyTorch interpreter in Khronos's nnef-tools package."""

from __future__ import annotations

from importlib.metadata import version

import numpy as np
from nnef_operators import (  # noqa: F401
    Runner,
    argmax,
    argmax_pool,
    argmin,
    desample,
    gather,
    reduce_max,
    reduce_min,
    use,
)
from nnef_tools.interpreter.pytorch import Interpreter

PROFILE = "nnef"
VERSION = version("nnef-tools")
TYPES = "f32"
INDEX_TYPES = "i64"

_LACKS = ("only implemented", "not implemented", "only supported", "not supported", "unsupported")


def _load(folder: str) -> Runner:
    interpreter = Interpreter(folder, device="cpu")

    def run(inputs: list[np.ndarray]) -> np.ndarray:
        try:
            return np.asarray(interpreter(inputs)["y"])
        except AssertionError as error:
            if any(words in str(error).lower() for words in _LACKS):
                raise NotImplementedError(str(error)) from error
            raise

    return run


use(_load)
