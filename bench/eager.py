"""The operators that PyTorch or NumPy take several steps for, in the fewest known to us.

Each gives all the results of its operator.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

Attrs = dict[str, Any]


def torch_route(attrs: Attrs, x: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
    k, groups, softmax = attrs["k"], attrs.get("groups", 1), attrs.get("activation") == "softmax"
    if softmax and attrs.get("renormalize") and groups == 1 and bias is None:
        best, ids = x.topk(k)
        return best.softmax(1, dtype=torch.float32), ids
    scores = x.softmax(1, dtype=torch.float32) if softmax else x.float()
    scores = scores.sigmoid() if attrs.get("activation") == "sigmoid" else scores
    biased = scores if bias is None else scores + bias
    if groups > 1:
        biased = biased.unflatten(1, (groups, -1))
        two = attrs.get("group_score") == "top2_sum"
        of_groups = biased.topk(2).values.sum(2) if two else biased.amax(2)
        kept = of_groups.topk(attrs["groups_kept"], sorted=False).indices
        dropped = torch.ones_like(of_groups, dtype=torch.bool).scatter_(1, kept, 0)
        biased = biased.masked_fill(dropped[..., None], -torch.inf).flatten(1)
    weights, ids = biased.topk(k)
    weights = weights if bias is None else scores.gather(1, ids)
    if attrs.get("renormalize"):
        weights /= weights.sum(1, keepdim=True)
    return (weights * attrs["scale"] if "scale" in attrs else weights), ids


def torch_loss(attrs: Attrs, x: torch.Tensor, target: torch.Tensor) -> Any:
    if cap := attrs.get("softcap"):
        x = (x / cap).tanh() * cap
    reduction, smoothing = attrs.get("reduction", "none"), attrs.get("label_smoothing", 0.0)
    loss = torch.nn.functional.cross_entropy
    return [loss(x, target, reduction=reduction, label_smoothing=smoothing)]


def torch_gradient(
    attrs: Attrs, x: torch.Tensor, target: torch.Tensor, upstream: torch.Tensor
) -> Any:
    leaf = x.detach().requires_grad_()
    return torch.autograd.grad(torch_loss(attrs, leaf, target), leaf, upstream)


def torch_filter(_: Attrs, x: torch.Tensor, k: torch.Tensor, p: torch.Tensor) -> Any:
    """For rows that all have one k."""
    falling, order = x.sort(descending=True) if k[0] == x.shape[1] else x.topk(int(k[0]))
    shares = falling.softmax(1, dtype=torch.float32)
    falling.masked_fill_(shares.cumsum(1) - shares >= p[:, None], -torch.inf)
    return [torch.full_like(x, -torch.inf).scatter_(1, order, falling)]


def numpy_filter(_: Attrs, x: np.ndarray, k: np.ndarray, p: np.ndarray) -> Any:
    """For rows that all have one k. It sorts values alone, so it keeps all that tie at the cut."""
    wide = x.astype(np.float32, copy=False)
    best = wide if k[0] == x.shape[1] else np.partition(wide, -k[0])[:, -k[0] :]
    falling = np.sort(best)[:, ::-1]
    sums = np.exp(falling - falling[:, :1]).cumsum(1)
    last = [row.searchsorted(share * row[-1]) for row, share in zip(sums, p)]
    least = falling[np.arange(len(x)), last]
    return [np.where(wide >= least[:, None], x, x.dtype.type(-np.inf))]


def numpy_scan(attrs: Attrs, x: np.ndarray, running: np.ufunc) -> Any:
    """The last of equal elements wins."""
    axis = attrs["axis"]
    values = running.accumulate(x, axis)
    places = np.arange(x.shape[axis]).reshape([-1] + [1] * (x.ndim - 1 - axis))
    return values, np.maximum.accumulate((x == values) * places, axis)


def numpy_align(attrs: Attrs, ids: np.ndarray) -> Any:
    experts, block, flat = attrs["experts"], attrs["block"], ids.ravel()
    room = flat.size + experts * (block - 1)
    counts = np.bincount(flat, minlength=experts)
    blocks = -(-counts // block)
    padding = blocks * block - counts
    places = np.arange(flat.size) + (padding.cumsum() - padding).repeat(counts)
    slots = np.full(room, flat.size, np.int32)
    slots[places] = flat.astype(np.int16).argsort(stable=True)  # A radix sort.
    owners = np.full(-(-room // block), -1, np.int32)
    used = np.arange(experts).repeat(blocks)
    owners[: used.size] = used
    return slots, owners, np.array([used.size * block], np.int32)


def torch_align(attrs: Attrs, ids: torch.Tensor) -> Any:
    experts, block, flat = attrs["experts"], attrs["block"], ids.flatten()
    size = flat.numel()
    room = size + experts * (block - 1)
    counts = flat.bincount(minlength=experts)
    blocks = (counts + block - 1) // block
    padding = blocks * block - counts
    places = torch.arange(size) + (padding.cumsum(0) - padding).repeat_interleave(counts)
    slots = torch.full([room], size, dtype=torch.int32)
    slots[places] = flat.argsort(stable=True).int()
    owners = torch.full([-(-room // block)], -1, dtype=torch.int32)
    used = torch.repeat_interleave(blocks)
    owners[: len(used)] = used
    return slots, owners, torch.tensor([len(used) * block], dtype=torch.int32)


TORCH_STEPS: dict[str, Any] = {
    "cummax": lambda attrs, x: x.cummax(attrs["axis"]),
    "cummin": lambda attrs, x: x.cummin(attrs["axis"]),
    "searchsorted": lambda _, table, values: [torch.searchsorted(table, values)],
    "grouped_top_k": torch_route,
    "cross_entropy": torch_loss,
    "cross_entropy_grad": torch_gradient,
    "top_k_top_p": torch_filter,
    "align_blocks": torch_align,
}
NUMPY_STEPS: dict[str, Any] = {
    "cummax": lambda attrs, x: numpy_scan(attrs, x, np.maximum),
    "cummin": lambda attrs, x: numpy_scan(attrs, x, np.minimum),
    "searchsorted": lambda _, table, values: [
        table.searchsorted(values)
        if table.ndim == 1
        else np.stack([row.searchsorted(sought) for row, sought in zip(table, values)])
    ],
    "top_k_top_p": numpy_filter,
    "align_blocks": numpy_align,
}
