"""MaxPool with SAME_UPPER and a dilation gives too few results."""

import numpy as np
import onnx.parser
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,4] x) => (float[1,1,?] y) {
  y = MaxPool <kernel_shape = [2], dilations = [2], auto_pad = "SAME_UPPER"> (x)
}""")
x = np.array([[[1, 2, 3, 4]]], np.float32)
expected = [2.0, 3.0, 4.0, 3.0]
print("expected", expected)
session = ort.InferenceSession(model.SerializeToString())
actual = session.run(None, {"x": x})[0].ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
