"""bucket_sort_topk has room for 4,096 candidates a row, and writes the rest past that."""

import flag_gems
import torch
from flag_gems.fused.DSA.bin_topk import kernel_bucket_sort_topk

torch.set_default_device(flag_gems.device)
x = torch.linspace(1.0, 1.9, 5000)[None]
starts, ends = torch.tensor([[0], [5000]], dtype=torch.int32)
indices = torch.full((1, 4), -1, dtype=torch.int32)
# The launch of bucket_sort_topk, but with zeros after its buffer of 4,096, to catch the writes.
candidates = torch.zeros(8192, dtype=torch.int32)
kernel_bucket_sort_topk[(1,)](x, indices, candidates, starts, ends, 5000, 4, 256, 4096)
expected = torch.tensor(0)
actual = candidates[4096:].count_nonzero()
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
