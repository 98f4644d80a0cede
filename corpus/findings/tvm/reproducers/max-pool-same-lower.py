"""MaxPool with SAME_LOWER gives floor(n / stride) results instead of ceil(n / stride)."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,3] x) => (float[1,1,?] y) {
  y = MaxPool <kernel_shape = [2], strides = [2], auto_pad = "SAME_LOWER"> (x)
}""")
x = np.array([[[1, 2, 3]]], np.float32)
expected = [1.0, 3.0]
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](tvm.runtime.tensor(x)).numpy().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
