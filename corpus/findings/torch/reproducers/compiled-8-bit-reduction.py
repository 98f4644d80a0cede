"""A compiled amin of uint8 takes in lanes that hold no input: 0 or 1, by instruction set."""

import torch

x = torch.full((32,), 5, dtype=torch.uint8)
expected = torch.amin(x).item()
actual = torch.compile(lambda x: torch.amin(x))(x).item()
print("expected", expected)
if actual != expected:
    raise SystemExit(f"actual is no element of the input: {actual}")
