"""compute gives float64 for the int64 output of arg_max."""

import numpy as np
import webnn

context = webnn.ML().create_context(device_type="cpu")
builder = context.create_graph_builder()
y = builder.arg_max(builder.input("x", [2], "float32"), 0, False, "int64")
actual = context.compute(builder.build({"y": y}), {"x": np.float32([0, 1])})["y"].dtype.name
expected = "int64"
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
