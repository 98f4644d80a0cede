"""index_reduce with prod fails an internal assertion on a float16 column."""

import torch

x = torch.full((2, 1), 2, dtype=torch.float16)
source = torch.full((2, 1), 3, dtype=torch.float16)
expected = [[6.0], [6.0]]
print("expected", expected)
actual = x.index_reduce(0, torch.tensor([0, 1]), source, "prod").tolist()
print("actual", actual)
raise SystemExit(actual != expected)
