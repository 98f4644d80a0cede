"""argmax of a whole tensor reads it in the order of memory."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([[0.0, 9.0], [1.0, 2.0]]).T
expected = torch.argmax(x)
actual = flag_gems.argmax(x)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
