"""MaxPool gives a window of uint8 zeros the index of an element outside it."""

import numpy as np
import onnx.parser
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (uint8[1,1,4] x) => (uint8[1,1,2] y, int64[1,1,2] i) {
  y, i = MaxPool <kernel_shape = [2], strides = [2]> (x)
}""")
x = np.array([[[7, 1, 0, 0]]], np.uint8)
expected = [0, 2]
print("expected", expected)
core = ov.Core()
core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU")
actual = compiled([x])[1].ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
