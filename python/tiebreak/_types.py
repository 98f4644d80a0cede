"""The element types, by our names for them."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any

import numpy as np

TYPES: dict[str, np.dtype] = {}  # Those that this interpreter has.
USUAL_TYPES: list[str] = []  # For an adapter that names none.


def load_types(table: dict[str, Any]) -> None:
    with contextlib.suppress(ImportError):
        importlib.import_module("ml_dtypes")  # It teaches NumPy more names.
    for name, row in table.items():
        with contextlib.suppress(TypeError):
            TYPES[name] = np.dtype(row["numpy"])
    USUAL_TYPES[:] = [name for name, row in table.items() if row["format_1"]]
