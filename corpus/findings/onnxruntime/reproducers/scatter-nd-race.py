"""ScatterND with a reduction loses updates when two threads add to one slice."""

import numpy as np
import onnx.parser
import onnxruntime as ort

model = onnx.parser.parse_model("""
<ir_version: 10, opset_import: ["" : 21]>
main (int32[1,5] x, int64[N,1] i, int32[N,5] u) => (int32[1,5] y) {
  y = ScatterND <reduction = "add"> (x, i, u)
}""")
options = ort.SessionOptions()
options.intra_op_num_threads = 2
session = ort.InferenceSession(model.SerializeToString(), options)
n = 1_000_000
feeds = {"x": np.zeros((1, 5), "i4"), "i": np.zeros((n, 1), "i8"), "u": np.ones((n, 5), "i4")}
for _ in range(1000):
    actual = session.run(None, feeds)[0].min()
    if actual != n:
        raise SystemExit(f"expected {n}\nactual is less than {n}: {actual}")
