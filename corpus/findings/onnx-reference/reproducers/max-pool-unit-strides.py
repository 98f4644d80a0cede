"""MaxPool with unit strides gives the index of an element that is not the maximum."""

import numpy as np
import onnx.parser
from onnx.reference import ReferenceEvaluator

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,2,2] x) => (float[1,1,1,1] y, int64[1,1,1,1] i) {
  y, i = MaxPool <kernel_shape = [2, 2]> (x)
}""")
x = np.array([[[[0, 1], [0, 0]]]], np.float32)
expected = [1]
print("expected", expected)
actual = ReferenceEvaluator(model).run(None, {"x": x})[1].ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
