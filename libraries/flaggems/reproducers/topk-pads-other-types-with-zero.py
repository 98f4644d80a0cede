"""topk of negative integers or doubles returns 0."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([-1, -2], dtype=torch.int32)
expected = torch.topk(x, 1).values
actual = flag_gems.topk(x, 1)[0]
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
