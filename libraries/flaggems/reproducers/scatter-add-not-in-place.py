"""scatter_add_ of float16 along the last axis leaves its tensor unchanged."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.zeros(2, dtype=torch.float16)
index, source = torch.tensor([1, 0]), torch.ones(2, dtype=torch.float16)
expected, actual = x.clone(), x.clone()
expected.scatter_add_(0, index, source)
flag_gems.scatter_add_(actual, 0, index, source)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
