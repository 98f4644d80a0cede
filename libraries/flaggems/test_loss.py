"""Cross entropy and the negative log likelihood, with their gradients."""

import flag_gems
import numpy as np
import torch
from declarations import FLOATS, check, kernel

# The kernels loop over blocks of up to 1,024 classes.
ENTROPY = {
    "types": FLOATS,
    "index_types": "i64",
    "rows": range(1, 5),
    "length": range(1, 1100),
}
# A program takes 128 rows.
LIKELIHOOD = {**ENTROPY, "rows": range(1, 140), "length": range(1, 140), "reduction": "none"}


@kernel("cross_entropy", **ENTROPY)
def cross_entropy(x, target, reduction, ignore_index, label_smoothing):
    return flag_gems.cross_entropy_loss(x, target, None, reduction, ignore_index, label_smoothing)


@kernel("cross_entropy_grad", **ENTROPY)
def cross_entropy_backward(x, target, upstream, reduction, ignore_index, label_smoothing):
    x = x.detach().requires_grad_()
    loss = flag_gems.cross_entropy_loss(x, target, None, reduction, ignore_index, label_smoothing)
    return torch.autograd.grad(loss, x, upstream)[0]


def likelihood(x, target, ignore_index):
    counted = target != ignore_index
    return np.where(counted, -x[np.arange(len(x)), target * counted], 0)


def likelihood_gradient(x, target, upstream, ignore_index):
    gradient, rows = np.zeros_like(x), np.flatnonzero(target != ignore_index)
    gradient[rows, target[rows]] = -upstream[rows]
    return gradient


def as_image(x, target):
    """One image, with a pixel for each row."""
    return x.T[None, :, :, None], target[None, :, None]


@kernel("cross_entropy", **LIKELIHOOD, reference=likelihood)
def nll_loss(x, target, ignore_index):
    return flag_gems.nll_loss_forward(x, target, None, 0, ignore_index)[0]


@kernel("cross_entropy", **LIKELIHOOD, reference=likelihood)
def nll_loss2d(x, target, ignore_index):
    return flag_gems.nll_loss2d_forward(*as_image(x, target), None, 0, ignore_index)[0].flatten()


@kernel("cross_entropy", **LIKELIHOOD, reference=likelihood)
def nll_loss_nd(x, target, ignore_index):
    return flag_gems.nll_loss_nd_forward(*as_image(x, target), None, 0, ignore_index)[0].flatten()


@kernel("cross_entropy_grad", **LIKELIHOOD, reference=likelihood_gradient)
def nll_loss_backward(x, target, upstream, ignore_index):
    return flag_gems.nll_loss_backward(upstream, x, target, None, 0, ignore_index)


@kernel("cross_entropy_grad", **LIKELIHOOD, reference=likelihood_gradient)
def nll_loss2d_backward(x, target, upstream, ignore_index):
    operands = upstream[None, :, None], *as_image(x, target)
    return flag_gems.nll_loss2d_backward(*operands, None, 0, ignore_index)[0, :, :, 0].T


@kernel("cross_entropy_grad", **LIKELIHOOD, reference=likelihood_gradient)
def nll_loss_nd_backward(x, target, upstream, ignore_index):
    operands = upstream[None, :, None], *as_image(x, target)
    return flag_gems.nll_loss_nd_backward(*operands, None, 0, ignore_index)[0, :, :, 0].T


def test_cross_entropy():
    check(cross_entropy, cases=400)


def test_cross_entropy_backward():
    check(cross_entropy_backward, cases=100)


def test_nll_loss():
    check(nll_loss, cases=100)


def test_nll_loss2d():
    check(nll_loss2d, cases=100)


def test_nll_loss_nd():
    check(nll_loss_nd, cases=100)


def test_nll_loss_backward():
    check(nll_loss_backward, cases=100)


def test_nll_loss2d_backward():
    check(nll_loss2d_backward, cases=100)


def test_nll_loss_nd_backward():
    check(nll_loss_nd_backward, cases=100)
