"""TopK compares uint8 as int8."""

import iree.compiler
import iree.compiler.ir
import iree.runtime
import numpy as np
import onnx.parser
from iree.compiler.extras.onnx_importer import ModelInfo, NodeImporter

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (uint8[2] x) => (uint8[1] y, int64[1] i)
<int64[1] k = {1}> {
  y, i = TopK (x, k)
}""")
x = np.array([1, 200], np.uint8)
expected = [1]
print("expected", expected)
info = ModelInfo(model)
module = info.create_module(context=iree.compiler.ir.Context()).operation
NodeImporter.define_function(info.main_graph, module).import_all()
binary = iree.compiler.compile_str(str(module), target_backends=["llvm-cpu"])
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main
actual = main(x)[1].to_host().tolist()
print("actual", actual)
raise SystemExit(actual != expected)
