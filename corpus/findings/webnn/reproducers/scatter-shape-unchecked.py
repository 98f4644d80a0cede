"""scatter_elements takes indices whose shape the specification rules out."""

import webnn

context = webnn.ML().create_context(device_type="cpu")
builder = context.create_graph_builder()
x = builder.input("x", [1, 2], "float32")
indices = builder.input("indices", [1, 1], "int32")
updates = builder.input("updates", [1, 1], "float32")
print("expected an error")
try:
    y = builder.scatter_elements(x, indices, updates, 0)
except (TypeError, ValueError):
    raise SystemExit(0) from None
raise SystemExit(f"actual: an operand of shape {y.shape}")
