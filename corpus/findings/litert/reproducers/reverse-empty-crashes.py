"""REVERSE_V2 of a tensor of shape [1, 0] is a segmentation fault."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as s
from ai_edge_litert.interpreter import Interpreter

F32, I32 = s.TensorType.FLOAT32, s.TensorType.INT32
op = s.OperatorT(inputs=[0, 1], outputs=[2])
tensors = [s.TensorT(*t) for t in [([1, 0], F32), ([1], I32, 1), ([1, 0], F32)]]
buffers = [s.BufferT(), s.BufferT(np.int32([0]).view(np.uint8))]
graph = s.SubGraphT(tensors, [0], [2], [op])
model = s.ModelT(3, [s.OperatorCodeT(s.BuiltinOperator.REVERSE_V2)], [graph], buffers=buffers)
builder = flatbuffers.Builder()
builder.Finish(model.Pack(builder), b"TFL3")
print("expected", expected := (1, 0), flush=True)
interpreter = Interpreter(model_content=bytes(builder.Output()))
interpreter.allocate_tensors()
interpreter.invoke()
print("actual", actual := interpreter.get_tensor(2).shape)
raise SystemExit(actual != expected)
