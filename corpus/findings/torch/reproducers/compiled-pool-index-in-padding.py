"""Compiled max_pool2d gives a window of uint8 zeros the index of its padding."""

import torch


def indices(x):
    return torch.nn.functional.max_pool2d(x, (1, 2), padding=(0, 1), return_indices=True)[1]


x = torch.tensor([[[0, 1]]], dtype=torch.uint8)
actual = torch.compile(indices)(x).flatten().tolist()
expected = indices(x).flatten().tolist()
print("expected", expected)
print("actual", actual)
raise SystemExit(actual != expected)
