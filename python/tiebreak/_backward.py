"""Runs autograd through a torch kernel, for `backward=True`."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch.autograd.graph import get_gradient_edge

from tiebreak._function import AdapterError

# Small whole numbers add exactly in any order. The count is a prime, so it lines up with no tile.
UPSTREAM = (2, 3, 5, -1, 4, 7, -3, 6, -2, 1, -5, -4, -7)


def _upstream(values: Any, gaps: bool) -> Any:
    count = values.numel()
    flat = values.new_tensor(UPSTREAM).repeat(count // len(UPSTREAM) + 1)[:count]
    upstream = flat.reshape(values.shape)
    return torch.stack([upstream, -upstream], -1)[..., 0] if gaps else upstream


def differentiate(
    call: Callable[[], list[Any]],
    operands: list[Any],
    is_data: list[bool],
    in_place: bool,
    gaps: bool,
) -> tuple[list[Any], list[Any]]:
    """Gives the results of `call`; then an upstream gradient, and what each operand gets of it."""
    with torch.enable_grad():
        leaves = {i: operand for i, operand in enumerate(operands) if is_data[i]}
        if in_place:  # Autograd lets nothing write to a leaf.
            leaves[0] = operands[0].clone()
        for leaf in leaves.values():
            leaf.requires_grad_()
        if in_place:
            operands[0].copy_(leaves[0])
        results = call()
    values = results[0]
    if not isinstance(values, torch.Tensor):
        raise AdapterError("backward=True needs the values as a torch tensor")
    upstream = _upstream(values.detach(), gaps)
    gradients = {}
    if values.requires_grad:
        # A backward pass may write to the gradient that it is given.
        given = _upstream(values.detach(), gaps)
        # Given tensors and not edges, `grad` would turn off the mode that watches allocations.
        output, *inputs = map(get_gradient_edge, [values, *leaves.values()])
        found = torch.autograd.grad([output], inputs, [given], allow_unused=True)
        gradients = {i: each.to_dense() for i, each in zip(leaves, found) if each is not None}
    return results, [upstream, *map(gradients.get, range(len(operands)))]
