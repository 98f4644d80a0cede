"""argmax along a leading axis of 3 elements raises."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([[0.0, 5.0], [1.0, 4.0], [2.0, 3.0]])
expected = torch.argmax(x, 0)
actual = flag_gems.argmax(x, 0)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
