"""Operators that write by index."""

import flag_gems
import numpy as np
from declarations import FLOATS, INDEXING, check, kernel
from flag_gems.experimental_ops.slice_scatter import slice_scatter as scatter_into_slice

# Triton has no atomic addition of narrower integers, and FlagGems refuses bf16 in scatter.
ATOMIC = "i32 i64 f16 f32 f64"
SMALL = {"max_elements": 600}
# Tensor.scatter_ and index_add_ refuse negative indices.
FORWARD = {**SMALL, "values": "negative-index"}
# It has a program for every two indices.
PUT = {"profile": INDEXING, "types": ATOMIC, "reduction": ("none", "add"), "max_elements": 100}


@kernel("scatter_elements", index_types="i64", **FORWARD)
def scatter(x, indices, updates, axis):
    return flag_gems.scatter(x, axis, indices, updates)


@kernel(
    "scatter_elements",
    types=ATOMIC,
    index_types="i64",
    reduction=("none", "add"),
    in_place=True,
    **FORWARD,
)
def scatter_(x, indices, updates, axis, reduction):
    flag_gems.scatter_(x, axis, indices, updates, "add" if reduction == "add" else None)


@kernel(
    "scatter_elements",
    types=ATOMIC,
    index_types="i64",
    reduction="mul",
    in_place=True,
    max_elements=100,
    values="negative-index",
)
def scatter_multiply(x, indices, updates, axis):
    flag_gems.scatter_(x, axis, indices, updates, "multiply")


@kernel(
    "scatter_elements", types=ATOMIC, index_types="i64", reduction="add", in_place=True, **FORWARD
)
def scatter_add_(x, indices, updates, axis):
    flag_gems.scatter_add_(x, axis, indices, updates)


@kernel(
    "scatter_elements",
    types="f16 bf16",
    index_types="i64",
    reduction="add",
    in_place=True,
    rank=2,
    axis=0,
    layout={"x": "rows", "*": "contiguous"},
    **FORWARD,
)
def scatter_add_of_halves(x, indices, updates):
    """These types go through a copy in f32."""
    flag_gems.scatter_add_(x, 0, indices, updates)


@kernel("scatter", types=ATOMIC, index_rank=1, reduction="add", **FORWARD)
def index_add(x, indices, updates, axis):
    return flag_gems.index_add(x, axis, indices, updates)


@kernel("scatter_nd", index_rank=range(2, 5), **PUT)
def index_put(x, indices, updates, reduction):
    if indices.shape[-1] == 0:
        raise NotImplementedError("ATen needs at least one index")
    return flag_gems.index_put(x, indices.unbind(-1), updates, reduction == "add")


@kernel("scatter", index_rank=range(1, 3), in_place=True, **PUT)
def index_put_(x, indices, updates, axis, reduction):
    """x[:, ..., :, indices] = updates"""
    flag_gems.index_put_(x, [*[None] * (axis % x.ndim), indices], updates, reduction == "add")


@kernel("scatter", index_rank=range(1, 3), in_place=True, **PUT)
def index_put_impl(x, indices, updates, axis, reduction):
    """The same, as ATen calls it for the gradient of x[:, ..., :, indices]."""
    where = [*[None] * (axis % x.ndim), indices]
    flag_gems._index_put_impl_(x, where, updates, reduction == "add")


@kernel("scatter", index_rank=0, **SMALL)
def select_scatter(x, index, updates, axis):
    return flag_gems.select_scatter(x, updates, axis, int(index))


def with_odd_rows_reversed(x):
    x[1::2] = x[1::2][::-1].copy()
    return x


SLICE = {"rank": range(1, 4), "axes": (0,), **SMALL, "reference": with_odd_rows_reversed}


@kernel("flip", **SLICE)
def slice_scatter(x):
    return flag_gems.slice_scatter(x, x[1::2].flip(0), 0, 1, len(x), 2)


@kernel("flip", **SLICE, layout="contiguous")  # It asserts that layout.
def generated_slice_scatter(x):
    return scatter_into_slice(x, x[1::2].flip(0).contiguous(), 0, 1, len(x), 2)


def with_positives_replaced(x):
    x[x > 0] = x.ravel()[: np.count_nonzero(x > 0)].copy()
    return x


@kernel(
    "flip",
    types="i32 f16 f32",
    rank=range(1, 4),
    axes=(0,),
    max_elements=6000,
    reference=with_positives_replaced,
)
def masked_scatter(x):
    return flag_gems.masked_scatter(x, x > 0, x)


# The gradient of an embedding is a scatter into zeros.
EMBEDDING = {
    "types": FLOATS,
    "rank": 2,
    "axis": 0,
    "index_rank": range(1, 3),
    "reduction": "add",
    "max_elements": 200,
    "values": "negative-index",
    "before": lambda x, indices, updates: np.zeros_like(x),
}


@kernel("scatter", **EMBEDDING)
def embedding_backward(weight, indices, gradient):
    return flag_gems.embedding_backward(gradient, indices, len(weight))


@kernel("scatter", **EMBEDDING)
def embedding_dense_backward(weight, indices, gradient):
    return flag_gems.embedding_dense_backward(gradient, indices, len(weight), -1, False)


def test_scatter():
    check(scatter, cases=100)


def test_scatter_():
    check(scatter_, cases=100)


def test_scatter_multiply():
    check(scatter_multiply, cases=30, timeout=0.5)  # A known fault hangs.


def test_scatter_add_():
    check(scatter_add_, cases=100)


def test_scatter_add_of_halves():
    check(scatter_add_of_halves, cases=100)


def test_index_add():
    check(index_add, cases=100)


def test_index_put():
    check(index_put, cases=100)


def test_index_put_():
    check(index_put_, cases=100)


def test_index_put_impl():
    check(index_put_impl, cases=100)


def test_select_scatter():
    check(select_scatter, cases=100)


def test_slice_scatter():
    check(slice_scatter, cases=100)


def test_generated_slice_scatter():
    check(generated_slice_scatter, cases=100)


def test_masked_scatter():
    check(masked_scatter, cases=100)


def test_embedding_backward():
    check(embedding_backward, cases=100)


def test_embedding_dense_backward():
    check(embedding_dense_backward, cases=100)
