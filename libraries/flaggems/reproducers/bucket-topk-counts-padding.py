"""bucket_sort_topk returns -1 in place of an element where values tie."""

import flag_gems
import torch
from flag_gems.fused.DSA.bin_topk import bucket_sort_topk

torch.set_default_device(flag_gems.device)
rows = torch.ones(2, 70)
rows[0, -1] = 1.1  # It is not in x.
x = rows[1:]
starts, ends = torch.tensor([0], dtype=torch.int32), torch.tensor([70], dtype=torch.int32)
expected = torch.tensor(4)
actual = bucket_sort_topk(x, starts, ends, 4).unique().ge(0).sum()
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
