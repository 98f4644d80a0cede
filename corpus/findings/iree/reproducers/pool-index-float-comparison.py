"""MaxPool of int8 with an Indices output does not compile."""

import iree.compiler
import iree.compiler.ir
import iree.runtime
import numpy as np
import onnx.parser
from iree.compiler.extras.onnx_importer import ModelInfo, NodeImporter

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int8[1,1,2] x) => (int8[1,1,1] y, int64[1,1,1] i) {
  y, i = MaxPool <kernel_shape = [2]> (x)
}""")
x = np.array([[[0, 1]]], np.int8)
expected = [1]
print("expected", expected)
info = ModelInfo(model)
module = info.create_module(context=iree.compiler.ir.Context()).operation
NodeImporter.define_function(info.main_graph, module).import_all()
binary = iree.compiler.compile_str(str(module), target_backends=["llvm-cpu"])
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main
actual = main(x)[1].to_host().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
