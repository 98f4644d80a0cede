"""Maxima and minima, of a whole tensor and along axes."""

import flag_gems
from declarations import NUMBERS, check, kernel
from flag_gems.experimental_ops import amin

WHOLE = {"max_elements": 300}
# The kernels loop over blocks of 1,024 or 4,096 elements.
ALONG = {"rank": range(1, 5), "rows": range(1, 13), "length": range(1, 4200), "max_elements": 9000}


@kernel("argmax", types=NUMBERS, **WHOLE)
def argmax(x, keepdims):
    return flag_gems.argmax(x, None, keepdims)


@kernel("argmin", types=NUMBERS, **WHOLE)
def argmin(x, keepdims):
    return flag_gems.argmin(x, None, keepdims)


@kernel("argmax", types=NUMBERS, **ALONG)
def argmax_dim(x, axis, keepdims):
    return flag_gems.argmax(x, axis, keepdims)


@kernel("argmax", types=NUMBERS, rank=2, axis=-1, rows=(1, 2), length=range(32769, 41000))
def argmax_of_long_rows(x):
    return flag_gems.argmax(x, -1)


@kernel("argmin", types=NUMBERS, **ALONG)
def argmin_dim(x, axis, keepdims):
    return flag_gems.argmin(x, axis, keepdims)


# Such shapes have a kernel of their own.
@kernel("argmin", types=NUMBERS, rank=2, axis=0, length=(64, 128, 512), rows=(256, 512))
def argmin_of_round_shapes(x):
    """As [8, length, 32] or [8, length, 64]."""
    return flag_gems.argmin(x.unflatten(1, (8, -1)).transpose(0, 1), 1).flatten()


@kernel("reduce_max", **WHOLE)
def max_of_all(x):
    return flag_gems.max(x)


@kernel("reduce_min", **WHOLE)
def min_of_all(x):
    return flag_gems.min(x)


@kernel("max_with_index", **ALONG)
def max_dim(x, axis, keepdims):
    return tuple(flag_gems.max_dim(x, axis, keepdims))


@kernel("min_with_index", **ALONG)
def min_dim(x, axis, keepdims):
    return tuple(flag_gems.min_dim(x, axis, keepdims))


@kernel("reduce_max", **WHOLE)
def amax(x, keepdims):
    return flag_gems.amax(x, [], keepdims)


@kernel("reduce_max", **ALONG)
def amax_dims(x, axes, keepdims):
    # To ATen an empty list means every axis.
    return flag_gems.amax(x, axes, keepdims) if axes else x


@kernel("reduce_max", **WHOLE)
def aminmax(x, keepdims):
    return flag_gems.aminmax(x, None, keepdims)[1]


@kernel("reduce_min", **ALONG)
def aminmax_dim(x, axis, keepdims):
    return flag_gems.aminmax(x, axis, keepdims)[0]


@kernel("reduce_min", **ALONG)
def generated_amin(x, axes, keepdims):
    return amin.amin(x, axes, keepdims) if axes else x


def test_argmax():
    check(argmax, cases=100)


def test_argmin():
    check(argmin, cases=100)


def test_argmax_dim():
    check(argmax_dim, cases=100)


def test_argmax_of_long_rows():
    check(argmax_of_long_rows, cases=30)


def test_argmin_dim():
    check(argmin_dim, cases=100)


def test_argmin_of_round_shapes():
    check(argmin_of_round_shapes, cases=20)


def test_max_of_all():
    check(max_of_all, cases=100)


def test_min_of_all():
    check(min_of_all, cases=100)


def test_max_dim():
    check(max_dim, cases=100)


def test_min_dim():
    check(min_dim, cases=100)


def test_amax():
    check(amax, cases=100)


def test_amax_dims():
    check(amax_dims, cases=100)


def test_aminmax():
    check(aminmax, cases=100)


def test_aminmax_dim():
    check(aminmax_dim, cases=100)


def test_generated_amin():
    check(generated_amin, cases=100)
