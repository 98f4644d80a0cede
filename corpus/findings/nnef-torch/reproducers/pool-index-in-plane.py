"""argmax_pool counts its indices in the plane and not in the window."""

import nnef
import numpy as np
from nnef_tools.interpreter.pytorch import Interpreter

graph = nnef.parse_string("""version 1.0;
graph g(x) -> (y) {
  x = external<scalar>(shape = [1, 1, 4]);
  y = argmax_pool(x, size = [1, 1, 2], stride = [1, 1, 2]);
}""")
x = np.array([[[0, 1, 0, 1]]], np.float32)
actual = Interpreter(graph, device="cpu")([x])["y"].ravel().tolist()
expected = [1, 1]
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
