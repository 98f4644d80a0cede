"""TopK with k = 1 takes the later of two equal values."""

import numpy as np
import onnx.parser
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[16] x) => (float[1] y, int64[1] i)
<int64[1] k = {1}> {
  y, i = TopK (x, k)
}""")
x = np.zeros(16, np.float32)
x[[2, 9]] = 1
expected = [2]
print("expected", expected)
core = ov.Core()
core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU")
actual = compiled([x])[1].tolist()
print("actual", actual)
raise SystemExit(actual != expected)
