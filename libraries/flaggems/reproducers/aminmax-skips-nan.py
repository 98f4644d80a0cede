"""aminmax does not propagate NaN."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([1.0, torch.nan, 2.0])
expected = torch.stack(torch.aminmax(x))
actual = torch.stack(flag_gems.aminmax(x))
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
