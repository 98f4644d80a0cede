"""The C++ runtime in Khronos's nnef package."""

from __future__ import annotations

import weakref
from importlib.metadata import version

import nnef
import numpy as np
from nnef_operators import (  # noqa: F401
    Runner,
    argmax,
    argmin,
    gather,
    reduce_max,
    reduce_min,
    use,
)

PROFILE = "nnef"
VERSION = version("nnef")
TYPES = {"gather": "bool i32 f32", "*": "f32"}
INDEX_TYPES = "i32"


def _load(folder: str) -> Runner:
    session = nnef.Session(folder, lowered=[])

    def run(inputs: list[np.ndarray]) -> np.ndarray:
        return np.array(session(*inputs)[0])

    weakref.finalize(run, session.__exit__, None, None, None)
    return run


use(_load)
