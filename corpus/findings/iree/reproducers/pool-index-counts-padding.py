"""MaxPool counts uneven padding in its indices."""

import iree.compiler
import iree.compiler.ir
import iree.runtime
import numpy as np
import onnx.parser
from iree.compiler.extras.onnx_importer import ModelInfo, NodeImporter

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (float[1,1,2] x) => (float[1,1,2] y, int64[1,1,2] i) {
  y, i = MaxPool <kernel_shape = [2], pads = [1, 0]> (x)
}""")
x = np.array([[[1, 2]]], np.float32)
expected = [0, 1]
print("expected", expected)
info = ModelInfo(model)
module = info.create_module(context=iree.compiler.ir.Context()).operation
NodeImporter.define_function(info.main_graph, module).import_all()
binary = iree.compiler.compile_str(str(module), target_backends=["llvm-cpu"])
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main
actual = main(x)[1].to_host().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
