"""index_select reads a strided index as if it were contiguous."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([10.0, 11.0, 12.0])
index = torch.tensor([[0, 1], [2, 1]])[:, 0]
expected = torch.index_select(x, 0, index)
actual = flag_gems.index_select(x, 0, index)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
