"""The backward pass of cross_entropy_loss raises for logits that are not contiguous."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, target = torch.tensor([[0.0, 1.0], [2.0, 4.0]], requires_grad=True), torch.tensor([0, 1])
(expected,) = torch.autograd.grad(torch.nn.functional.cross_entropy(x.T, target), x)
(actual,) = torch.autograd.grad(flag_gems.cross_entropy_loss(x.T, target), x)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
