"""topk turns an infinity and its neighbour into NaN or other values."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([torch.inf, 1.0])
expected = torch.topk(x, 2).values
actual = flag_gems.topk(x, 2)[0]
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
