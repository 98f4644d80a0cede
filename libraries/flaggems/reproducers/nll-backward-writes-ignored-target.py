"""nll_loss_backward writes 0 over the gradient of another row for an ignored target."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, target = torch.zeros(2, 100, requires_grad=True), torch.tensor([0, -100])
loss = torch.nn.functional.nll_loss(x, target, reduction="sum")
expected = torch.autograd.grad(loss, x)[0][0, 0]
actual = flag_gems.nll_loss_backward(torch.tensor(1.0), x.detach(), target, None, 2)[0, 0]
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
