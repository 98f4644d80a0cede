"""Max pooling with indices, and its gradient."""

import flag_gems
import torch
from declarations import FLOATS, check, kernel


def planes(*pairs, rest):
    """Lists for all four axes, of which the batch and the channels are not pooled."""
    return tuple((rest, rest, *pair) for pair in pairs)


POOL = {
    "types": FLOATS,
    "rank": 4,
    "window": planes((2, 2), (3, 3), (2, 3), rest=1),
    "stride": planes((1, 1), (2, 2), (2, 1), rest=1),
    "dilation": planes((1, 1), (1, 2), rest=1),
    "padding": planes([(0, 0), (0, 0)], [(1, 1), (1, 1)], rest=(0, 0)),
    "border": "ignore",
    "index": "plane",
    "max_elements": 200,
}


def geometry(window, stride, padding, dilation):
    return window[2:], stride[2:], [before for before, _ in padding[2:]], dilation[2:]


@kernel("max_pool", **POOL)
def max_pool2d(x, window, stride, padding, dilation):
    return flag_gems.max_pool2d_with_indices(x, *geometry(window, stride, padding, dilation))


class Pool(torch.autograd.Function):
    """PyTorch's forward pass with FlagGems' backward one."""

    @staticmethod
    def forward(ctx, x, sizes):
        maxima, ctx.indices = torch.nn.functional.max_pool2d_with_indices(x, *sizes)
        ctx.x, ctx.sizes = x, sizes
        return maxima, ctx.indices

    @staticmethod
    def backward(ctx, gradient, _):
        return flag_gems.max_pool2d_backward(gradient, ctx.x, ctx.indices, *ctx.sizes, False), None


@kernel("max_pool", **POOL, backward=True)
def max_pool2d_backward(x, window, stride, padding, dilation):
    return Pool.apply(x, geometry(window, stride, padding, dilation))


def test_max_pool2d():
    check(max_pool2d, cases=60)


def test_max_pool2d_backward():
    check(max_pool2d_backward, cases=60)
