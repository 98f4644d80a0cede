"""argmin along rows of 3 also reads the first element of the next row."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([[7.0, 8, 9], [5, 6, 7], [3, 4, 5], [1, 2, 3], [0, 0, 0]])[:4]
expected = torch.argmin(x, 1)
actual = flag_gems.argmin(x, 1)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
