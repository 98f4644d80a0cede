"""index_add of a transposed source adds its transpose."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, index = torch.zeros(2, 2), torch.tensor([0, 1])
source = torch.tensor([[1.0, 2.0], [3.0, 4.0]]).T
expected = torch.index_add(x, 0, index, source)
actual = flag_gems.index_add(x, 0, index, source)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
