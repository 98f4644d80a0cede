"""MaxPool with SAME_LOWER gives floor(n / stride) results instead of ceil(n / stride)."""

import numpy as np
import onnx.parser
from onnx.reference import ReferenceEvaluator

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,3] x) => (float[1,1,?] y) {
  y = MaxPool <kernel_shape = [2], strides = [2], auto_pad = "SAME_LOWER"> (x)
}""")
x = np.array([[[1, 2, 3]]], np.float32)
expected = [1.0, 3.0]
print("expected", expected)
actual = ReferenceEvaluator(model).run(None, {"x": x})[0].ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
