"""argmin of int64 or float64 raises for some shapes."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.ones(8, 64, 32, dtype=torch.float64)
expected = torch.argmin(x, 1).unique()
actual = flag_gems.argmin(x, 1).unique()
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
