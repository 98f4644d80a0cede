"""OneHot with float32 values gives float64."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int64[1] i) => (float[1,2] y)
<int64 depth = {2}, float[2] values = {0, 1}> {
  y = OneHot (i, depth, values)
}""")
i = np.array([1], np.int64)
expected = "float32"
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](tvm.runtime.tensor(i)).numpy().dtype.name
print("actual", actual)
raise SystemExit(actual != expected)
