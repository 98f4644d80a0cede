"""scatter_add_ into a float16 slice adds to the wrong element."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
index, source = torch.tensor([1]), torch.ones(1, dtype=torch.float16)
expected = torch.zeros(8, dtype=torch.float16)[::2].scatter_add_(0, index, source)
actual = flag_gems.scatter_add_(torch.zeros(8, dtype=torch.float16)[::2], 0, index, source)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
