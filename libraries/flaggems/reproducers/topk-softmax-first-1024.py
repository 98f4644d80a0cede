"""topk_softmax ignores the experts past the first 1,024."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
logits = torch.zeros(1, 1025)
logits[0, 1024] = 3
expected = logits.softmax(1).topk(1).indices.int()
actual = torch.zeros(1, 1, dtype=torch.int32)
flag_gems.topk_softmax(torch.zeros(1, 1), actual, torch.zeros_like(actual), logits)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
