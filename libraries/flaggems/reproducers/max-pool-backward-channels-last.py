"""max_pool2d_backward scrambles the gradient of a channels-last input."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x = torch.arange(8.0).view(1, 2, 2, 2).to(memory_format=torch.channels_last).requires_grad_()
y, indices = torch.nn.functional.max_pool2d(x, 2, return_indices=True)
gradient = torch.ones_like(y)
expected = torch.autograd.grad(y, x, gradient)[0].flatten()
actual = flag_gems.max_pool2d_backward(gradient, x, indices, 2, 2, 0, 1, False).flatten()
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
