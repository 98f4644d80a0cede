"""With BLOCK_M=4, which the tuner may choose, argmin leaves half of its result unwritten."""

import sys

import flag_gems
import torch

torch.set_default_device(flag_gems.device)
tuner = sys.modules["flag_gems.ops.argmin"].argmin_split_K_kernel_merged
tuner = tuner if hasattr(tuner, "configs") else tuner.fn
tuner.configs = [next(each for each in tuner.configs if each.kwargs["BLOCK_M"] == 4)]
torch.use_deterministic_algorithms(True)  # torch.empty then holds the greatest integer.
x = torch.ones(8, 64, 32)
expected = torch.argmin(x, 1).unique()
actual = flag_gems.argmin(x, 1).unique()
print("expected", expected.tolist())
print("actual", actual.tolist())
torch.testing.assert_close(actual, expected, equal_nan=True)
