"""topk of a transposed matrix reads its columns as rows."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.tensor([[1.0, 2.0], [3.0, 4.0]]).T
expected = torch.topk(x, 1).values
actual = flag_gems.topk(x, 1)[0]
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
