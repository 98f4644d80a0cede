"""scatter_add_ along the last axis reads a strided source as if it were contiguous."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
index, source = torch.tensor([0, 1]), torch.tensor([1.0, 9.0, 2.0, 9.0])[::2]
expected = torch.zeros(2).scatter_add_(0, index, source)
actual = flag_gems.scatter_add_(torch.zeros(2), 0, index, source)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
