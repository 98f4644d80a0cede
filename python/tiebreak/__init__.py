"""Finds wrong answers in argmax, gather, scatter and other tensor index operators.

Declare a function with `kernel`, and call `check` on it in a test.
"""

from tiebreak._check import check, replay
from tiebreak._declaration import kernel

__all__ = ["check", "kernel", "replay"]
