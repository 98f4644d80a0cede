"""MaxPool with SAME_UPPER cannot be imported if the batch size is symbolic."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[N,1,2] x) => (float[N,1,2] y) {
  y = MaxPool <kernel_shape = [2], auto_pad = "SAME_UPPER"> (x)
}""")
x = np.array([[[0, 1]]], np.float32)
expected = [1.0, 1.0]
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](tvm.runtime.tensor(x)).numpy().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
