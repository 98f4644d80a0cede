"""ReduceMax of int32 rounds its result to float32."""

import numpy as np
import onnx.parser
import openvino as ov

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int32[2] x) => (int32[1] y) {
  y = ReduceMax (x)
}""")
x = np.array([16777217, 0], np.int32)
expected = [16777217]
print("expected", expected)
core = ov.Core()
core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU")
actual = compiled([x])[0].tolist()
print("actual", actual)
raise SystemExit(actual != expected)
