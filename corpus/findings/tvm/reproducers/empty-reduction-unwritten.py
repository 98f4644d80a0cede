"""ReduceMax of no elements leaves its result unwritten, where it must be -inf."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[0] x) => (float[1] y) {
  y = ReduceMax (x)
}""")
x = np.zeros(0, np.float32)
expected = [-np.inf]
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](tvm.runtime.tensor(x)).numpy().tolist()
print("actual", "is -inf:" if actual == expected else "is not -inf:", actual)
raise SystemExit(actual != expected)
