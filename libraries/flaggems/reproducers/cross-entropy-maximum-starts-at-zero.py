"""cross_entropy_loss is -inf if all the logits of a row are below about -104."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, target = torch.tensor([[-200.0, -200.0]]), torch.tensor([0])
expected = torch.nn.functional.cross_entropy(x, target)
actual = flag_gems.cross_entropy_loss(x, target)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
