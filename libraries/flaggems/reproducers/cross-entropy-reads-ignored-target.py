"""cross_entropy_loss reads the logit of an ignored target, 100 elements before its row."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, target = torch.zeros(2, 100), torch.tensor([1, -100])
x[0, 0] = -torch.inf  # A masked class of the other row.
expected = torch.nn.functional.cross_entropy(x, target)
actual = flag_gems.cross_entropy_loss(x, target)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
