"""MaxUnpool takes a pad of the first spatial axis off the second."""

import numpy as np
import onnx.parser
import tvm
from tvm.relax.frontend.onnx import from_onnx

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,1,1] x, int64[1,1,1,1] i) => (float[1,1,?,?] y) {
  y = MaxUnpool <kernel_shape = [2, 2], pads = [0, 0, 1, 0]> (x, i)
}""")
x = np.ones((1, 1, 1, 1), np.float32)
i = np.zeros((1, 1, 1, 1), np.int64)
expected = (1, 1, 1, 2)
print("expected", expected)
vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "llvm"), tvm.cpu())
actual = vm["main"](*map(tvm.runtime.tensor, [x, i])).numpy().shape
print("actual", actual)
raise SystemExit(actual != expected)
