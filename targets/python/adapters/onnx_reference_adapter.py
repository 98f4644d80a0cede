"""The reference evaluator in the onnx package."""

from __future__ import annotations

import onnx
from onnx.reference import ReferenceEvaluator
from onnx_operators import *  # noqa: F403
from onnx_operators import Runner, use

PROFILE = "onnx"
VERSION = onnx.__version__
MAX_ELEMENTS = 20_000  # Several of its operators are Python loops.


def _load(model: onnx.ModelProto) -> Runner:
    evaluator = ReferenceEvaluator(model)
    return lambda feeds: evaluator.run(None, feeds)[0]


use(_load, shapes="dynamic", indices="input")
