"""topk on unsigned constants takes 0 for the largest."""

import coremltools as ct
import numpy as np
from coremltools.converters.mil.mil import Builder as mb
from coremltools.converters.mil.mil import Function

with Function({}, opset_version=ct.target.iOS17):
    values, _ = mb.topk(x=np.uint8([0, 1, 2]), k=1)
actual = values.val.tolist()
expected = [2]
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
