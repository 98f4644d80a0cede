"""topk of a masked row returns a value and an index that are not in it."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([1.0, -torch.inf])
expected = torch.topk(x, 2).indices
actual = flag_gems.topk(x, 2)[1]
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
