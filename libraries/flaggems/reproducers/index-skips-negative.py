"""x[indices] leaves the result of a negative index uninitialised."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
torch.use_deterministic_algorithms(True)  # torch.empty then holds NaN.
x, indices = torch.tensor([10.0, 11.0, 12.0]), torch.tensor([-1])
expected = x[indices]
actual = flag_gems.index(x, [indices])
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
