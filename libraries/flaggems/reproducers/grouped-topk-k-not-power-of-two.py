"""grouped_topk raises unless topk is a power of two."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
scores, bias = torch.arange(16.0)[None], torch.zeros(16)
expected = scores.topk(6).indices.int()
actual = flag_gems.grouped_topk(scores, 1, 1, 6, False, 1.0, bias)[1]
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
