"""MaxPool with storage_order = 1 gives indices of another shape than its values."""

import numpy as np
import onnx.parser
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,2,3] x) => (float[1,1,?,?] y, int64[1,1,?,?] i) {
  y, i = MaxPool <kernel_shape = [1, 1], storage_order = 1> (x)
}""")
x = np.zeros((1, 1, 2, 3), np.float32)
expected = [[0, 2, 4], [1, 3, 5]]
print("expected", expected)
core = ov.Core()
core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU")
actual = compiled([x])[1][0, 0].tolist()
print("actual", actual)
raise SystemExit(actual != expected)
