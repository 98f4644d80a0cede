"""select_scatter and slice_scatter of a transposed matrix give a transposed result."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, row = torch.zeros(2, 2).T, torch.tensor([1.0, 2.0])
expected = torch.select_scatter(x, row, 0, 0)
actual = flag_gems.select_scatter(x, row, 0, 0)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
