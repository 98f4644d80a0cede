"""ScatterElements misplaces updates when the indices are smaller than the data."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[2,2,1] x, int64[2,1,1] i, float[2,1,1] u) => (float[2,2,1] y) {
  y = ScatterElements <axis = 2> (x, i, u)
}""")
x = np.zeros((2, 2, 1), np.float32)
i = np.zeros((2, 1, 1), np.int64)
u = np.array([[[1]], [[2]]], np.float32)
expected = [1.0, 0.0, 2.0, 0.0]
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](*map(tvm.runtime.tensor, [x, i, u])).numpy().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
