"""Indexing with uint8 tensors computes the offset in uint8."""

from tinygrad import Tensor, dtypes

x = Tensor(list(range(17 * 16))).reshape(17, 16)
rows, columns = Tensor([16], dtype=dtypes.uint8), Tensor([1], dtype=dtypes.uint8)
actual = x[rows, columns].tolist()
expected = [257]
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
