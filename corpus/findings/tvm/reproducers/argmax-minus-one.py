"""ArgMax of uint8 zeros is -1."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (uint8[3] x) => (int64[1] y) {
  y = ArgMax (x)
}""")
x = np.zeros(3, np.uint8)
expected = [0]
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](tvm.runtime.tensor(x)).numpy().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
