"""_index_put_impl_ raises for x[:, indices], as in the gradient of that expression."""

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
x, where, values = torch.zeros(2, 2), [None, torch.tensor([1])], torch.tensor(1.0)
expected = torch.ops.aten._index_put_impl_(x.clone(), where, values)
actual = flag_gems._index_put_impl_(x.clone(), where, values)
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
