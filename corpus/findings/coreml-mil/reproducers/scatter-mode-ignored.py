"""scatter_along_axis on constants overwrites, whatever its mode."""

import coremltools as ct
import numpy as np
from coremltools.converters.mil.mil import Builder as mb
from coremltools.converters.mil.mil import Function

with Function({}, opset_version=ct.target.iOS17):
    x, indices, updates = np.float32([1]), np.int32([0]), np.float32([2])
    y = mb.scatter_along_axis(data=x, indices=indices, updates=updates, mode="add")
actual = y.val.tolist()
expected = [3.0]
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
