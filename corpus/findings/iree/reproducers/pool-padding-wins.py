"""MaxPool of int8 pads with 0, which beats negative inputs."""

import iree.compiler
import iree.compiler.ir
import iree.runtime
import numpy as np
import onnx.parser
from iree.compiler.extras.onnx_importer import ModelInfo, NodeImporter

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int8[1,1,2] x) => (int8[1,1,2] y) {
  y = MaxPool <kernel_shape = [2], pads = [0, 1]> (x)
}""")
x = np.array([[[-5, -7]]], np.int8)
expected = [-5, -7]
print("expected", expected)
info = ModelInfo(model)
module = info.create_module(context=iree.compiler.ir.Context()).operation
NodeImporter.define_function(info.main_graph, module).import_all()
binary = iree.compiler.compile_str(str(module), target_backends=["llvm-cpu"])
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main
actual = main(x).to_host().ravel().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
