"""scatter into a slice writes its copy with the strides of the slice."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.zeros(8)[::2]
index, source = torch.tensor([1]), torch.ones(1)
expected = torch.scatter(x, 0, index, source)
actual = flag_gems.scatter(x, 0, index, source)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
