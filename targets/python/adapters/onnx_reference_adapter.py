"""The reference evaluator in the onnx package."""

from __future__ import annotations

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnx_operators import *  # noqa: F403
from onnx_operators import Runner, use

PROFILE = "onnx"
VERSION = onnx.__version__
MAX_ELEMENTS = 20_000  # Several of its operators are Python loops.


def _load(model: onnx.ModelProto) -> Runner:
    evaluator = ReferenceEvaluator(model)

    def run(feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        try:
            return list(evaluator.run(None, feeds))
        except RuntimeError as error:
            if "Not implemented yet" in str(error):
                raise NotImplementedError("pooling over more than three axes") from error
            if "does not implement anything for sorted=0" in str(error):
                raise NotImplementedError("TopK with sorted=0") from error
            raise

    return run


use(_load, shapes="dynamic", indices="input")
