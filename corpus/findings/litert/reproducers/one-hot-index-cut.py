"""ONE_HOT takes the int64 index 2**32 for 0."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as s
from ai_edge_litert.interpreter import Interpreter

F32, I32, I64 = s.TensorType.FLOAT32, s.TensorType.INT32, s.TensorType.INT64
op = s.OperatorT(inputs=[0, 1, 2, 3], outputs=[4])
op.builtinOptionsType, op.builtinOptions = s.BuiltinOptions.OneHotOptions, s.OneHotOptionsT(-1)
tensors = [s.TensorT([], t, i) for i, t in enumerate([I64, I32, F32, F32])] + [s.TensorT([2], F32)]
constants = np.int32([2]), np.float32([1]), np.float32([0])  # Depth, on and off.
buffers = [s.BufferT(), *(s.BufferT(c.view(np.uint8)) for c in constants)]
graph = s.SubGraphT(tensors, [0], [4], [op])
model = s.ModelT(3, [s.OperatorCodeT(s.BuiltinOperator.ONE_HOT)], [graph], buffers=buffers)
builder = flatbuffers.Builder()
builder.Finish(model.Pack(builder), b"TFL3")
print("expected", expected := [0.0, 0.0], flush=True)
interpreter = Interpreter(model_content=bytes(builder.Output()))
interpreter.allocate_tensors()
interpreter.set_tensor(0, np.int64(2**32))
interpreter.invoke()
print("actual", actual := interpreter.get_tensor(4).tolist())
raise SystemExit(actual != expected)
