"""MaxPool with SAME_UPPER pads wrongly if the extent is symbolic."""

import iree.compiler
import iree.compiler.ir
import iree.runtime
import numpy as np
import onnx.parser
from iree.compiler.extras.onnx_importer import ModelInfo, NodeImporter

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,N] x) => (float[1,1,?] y) {
  y = MaxPool <kernel_shape = [3], strides = [2], auto_pad = "SAME_UPPER"> (x)
}""")
x = np.array([[[1, 2, 3, 4]]], np.float32)
expected = [3.0, 4.0]
print("expected", expected)
info = ModelInfo(model)
module = info.create_module(context=iree.compiler.ir.Context()).operation
NodeImporter.define_function(info.main_graph, module).import_all()
binary = iree.compiler.compile_str(str(module), target_backends=["llvm-cpu"])
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main
actual = main(x).to_host().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
