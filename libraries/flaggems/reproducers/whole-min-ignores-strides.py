"""min of a slice returns an element that is not in the slice."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([1.0, -9.0, 2.0, -9.0])[::2]
expected = torch.min(x)
actual = flag_gems.min(x)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
