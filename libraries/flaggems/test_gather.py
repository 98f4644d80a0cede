"""Operators that read by index."""

import flag_gems
import numpy as np
from declarations import FLOATS, INDEXING, check, kernel
from flag_gems.experimental_ops.masked_select import masked_select as select_by_mask
from flag_gems.experimental_ops.take import take

SMALL = {"max_elements": 600}
# torch.gather, index_select and embedding refuse negative indices.
FORWARD = {**SMALL, "values": "negative-index"}


@kernel("gather_elements", index_types="i64", **FORWARD)
def gather(x, indices, axis):
    return flag_gems.gather(x, axis, indices)


@kernel("gather", index_rank=1, **FORWARD)
def index_select(x, indices, axis):
    return flag_gems.index_select(x, axis, indices)


@kernel("gather", types=FLOATS, rank=2, axis=0, max_elements=200, values="negative-index")
def embedding(weight, indices):
    return flag_gems.embedding(weight, indices)


@kernel("gather", profile=INDEXING, index_rank=range(1, 4), **SMALL)
def index(x, indices, axis):
    """x[:, ..., :, indices]"""
    return flag_gems.index(x, [*[None] * (axis % x.ndim), indices])


@kernel("gather_nd", profile=INDEXING, index_rank=range(2, 5), **SMALL)
def index_by_tuples(x, indices):
    if indices.shape[-1] == 0:
        raise NotImplementedError("ATen needs at least one index")
    return flag_gems.index(x, indices.unbind(-1))


@kernel("gather", profile=INDEXING, index_types="i64", rank=1, max_elements=3000)
def generated_take(x, indices):
    return take(x, indices)


@kernel("flip", **SMALL)
def flip(x, axes):
    return flag_gems.flip(x, axes)


@kernel("flip", rank=range(1, 5), **SMALL, reference=lambda x, axes: np.roll(x, 1, axes))
def roll(x, axes):
    return flag_gems.roll(x, [1] * len(axes), axes)


@kernel("one_hot", index_types="i64", dtype="i64", rank=2, max_elements=5000)
def one_hot(offsets, shape):
    if offsets.shape != (shape[0], 1):
        raise NotImplementedError("PyTorch has the classes on the last axis")
    return flag_gems.one_hot(offsets[:, 0], shape[1])


# Past 4,096 elements masked_select has other kernels.
MASKED = {"types": "i32 f16 f32", "rank": range(1, 4), "axes": (0,), "max_elements": 6000}


@kernel("flip", **MASKED, reference=lambda x: x[x > 0])
def masked_select(x):
    return flag_gems.masked_select(x, x > 0)


@kernel("flip", **MASKED, reference=lambda x: x[x > 0])
def generated_masked_select(x):
    return select_by_mask(x, x > 0)


@kernel("flip", **MASKED, reference=lambda x: np.argwhere(x != 0))
def nonzero(x):
    return flag_gems.nonzero(x)


@kernel(
    "searchsorted",
    types="i32 i64 f16 f32",
    rank=1,
    max_elements=300,
    values="mixed-types",
    reference=lambda table, values, side: np.isin(values, table, invert=side == "right"),
)
def isin(table, values, side):
    return flag_gems.isin(values, table, invert=side == "right")


def test_gather():
    check(gather, cases=300)


def test_index_select():
    check(index_select, cases=100)


def test_embedding():
    check(embedding, cases=300)


def test_index():
    check(index, cases=100)


def test_index_by_tuples():
    check(index_by_tuples, cases=100)


def test_generated_take():
    check(generated_take, cases=300)


def test_flip():
    check(flip, cases=300)


def test_roll():
    check(roll, cases=300)


def test_one_hot():
    check(one_hot, cases=300)


def test_masked_select():
    check(masked_select, cases=300)


def test_generated_masked_select():
    check(generated_masked_select, cases=300)


def test_nonzero():
    check(nonzero, cases=300)


def test_isin():
    check(isin, cases=100)
