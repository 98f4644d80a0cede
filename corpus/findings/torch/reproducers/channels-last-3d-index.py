"""Channels-last max_pool3d gives a window of uint8 zeros an index outside it."""

import torch

x = torch.zeros(1, 2, 4, 1, 1, dtype=torch.uint8).to(memory_format=torch.channels_last_3d)
_, indices = torch.nn.functional.max_pool3d(x, (2, 1, 1), return_indices=True)
actual = indices[0, 0].flatten().tolist()
expected = [0, 2]  # As for a contiguous input.
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
