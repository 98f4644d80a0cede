"""REDUCE_MAX of rank 7 fails with the default delegate, and runs without it."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as s
from ai_edge_litert.interpreter import Interpreter

F32, I32 = s.TensorType.FLOAT32, s.TensorType.INT32
op = s.OperatorT(inputs=[0, 1], outputs=[2])
op.builtinOptionsType, op.builtinOptions = s.BuiltinOptions.ReducerOptions, s.ReducerOptionsT()
tensors = [s.TensorT(*t) for t in [([1] * 6 + [2], F32), ([1], I32, 1), ([1] * 6, F32)]]
buffers = [s.BufferT(), s.BufferT(np.int32([6]).view(np.uint8))]
graph = s.SubGraphT(tensors, [0], [2], [op])
model = s.ModelT(3, [s.OperatorCodeT(s.BuiltinOperator.REDUCE_MAX)], [graph], buffers=buffers)
builder = flatbuffers.Builder()
builder.Finish(model.Pack(builder), b"TFL3")
print("expected", expected := 2.0, flush=True)
interpreter = Interpreter(model_content=bytes(builder.Output()))
interpreter.allocate_tensors()
interpreter.set_tensor(0, np.float32([1, 2]).reshape([1] * 6 + [2]))
interpreter.invoke()
print("actual", actual := interpreter.get_tensor(2).item())
raise SystemExit(actual != expected)
