"""embedding_backward reads a transposed gradient as if it were contiguous."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
gradient, indices = torch.tensor([[1.0, 2.0], [3.0, 4.0]]).T, torch.tensor([0, 1])
expected = torch.ops.aten.embedding_backward(gradient, indices, 2, -1, False, False)
actual = flag_gems.embedding_backward(gradient, indices, 2)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
