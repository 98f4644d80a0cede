"""x[indices] = values drops the value for a negative index."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, indices, values = torch.zeros(3), torch.tensor([-1]), torch.ones(1)
expected = torch.index_put(x, [indices], values)
actual = flag_gems.index_put(x, [indices], values)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
