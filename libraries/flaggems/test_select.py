"""Top-k, sorts and running extrema, and operators that are built on a sort."""

import flag_gems
import numpy as np
from declarations import ANY_RANK, NUMBERS, check, kernel
from flag_gems.fused.DSA.bin_topk import bucket_sort_topk

SMALL = {"rank": ANY_RANK, "rows": range(1, 4)}
# More than 16 rows have a kernel of their own, and past 4,096 elements a row is split.
SCAN = {"rank": ANY_RANK, "rows": range(1, 19), "length": range(1, 4200), "max_elements": 9000}


# It asserts the last axis. A row is split into chunks of 256, or of 1,024.
@kernel("top_k", types=NUMBERS, **SMALL, axis=-1, length=range(1, 1100), k=range(4))
def topk(x, k, largest, sorted):
    return flag_gems.topk(x, k, -1, largest, sorted)


# No chunk of these rows is padded, which is a fault of its own.
@kernel(
    "top_k", types="i32 i64 f64", rank=1, layout="contiguous", length=256, k=1, values="nan inf"
)
def topk_of_wide_types(x, k):
    return flag_gems.topk(x, k)


@kernel("sort", rank=range(1, 3), rows=(1, 2), length=range(1, 2100))
def sort(x, axis, descending, stable):
    return flag_gems.sort_stable(x, stable=stable, dim=axis, descending=descending)


@kernel("cummax", **SCAN)
def cummax(x, axis):
    return flag_gems.cummax(x, axis)


@kernel("cummin", **SCAN)
def cummin(x, axis):
    return flag_gems.cummin(x, axis)


def lower_median(x):
    middle = np.sort(x)[..., (x.shape[-1] - 1) // 2]
    return np.where(np.isnan(x).any(-1), np.nan, middle)


@kernel("sort", types="f32 f64", **SMALL, axis=-1, length=range(1, 1100), reference=lower_median)
def quantile(x):
    return flag_gems.quantile(x, 0.5, -1, interpolation="lower")


# NumPy takes all NaNs for one value, and PyTorch does not.
DISTINCT = {"types": "i32 i64 f16 f32", "rank": 1, "length": range(1, 9000), "values": "nan"}


@kernel(
    "sort", **DISTINCT, reference=lambda x: np.unique(x, return_inverse=True, return_counts=True)
)
def unique(x):
    return flag_gems._unique2(x, True, True, True)


def runs(x):
    begins = np.append(True, x[1:] != x[:-1])
    return x[begins], begins.cumsum() - 1, np.diff(np.flatnonzero(np.append(begins, True)))


@kernel("sort", **DISTINCT, reference=runs)
def unique_consecutive(x):
    return flag_gems.unique_consecutive(x, True, True)


@kernel(
    "ragged_top_k",
    types="f32",
    index_types="i32",
    index_dtype="i32",
    layout="contiguous",
    rows=1,
    length=range(64, 5000),
    k=(4, 64),
    sorted=False,
    values="nan",
)
def bucket_topk(x, lengths, starts, k):
    positions = bucket_sort_topk(x, starts, starts + lengths, k)
    return (positions - starts[:, None]).where(positions != -1, -1)


@kernel(
    "top_k",
    types="f32",
    rank=2,
    layout="contiguous",
    rows=1,
    length=8192,
    k=64,
    sorted=False,
    index_dtype="i32",
    values="finite",
)
def bucket_topk_of_whole_rows(x, k):
    starts = x.new_zeros(len(x)).int()
    return None, bucket_sort_topk(x, starts, starts + x.shape[1], k)


def test_topk():
    check(topk, cases=100)


def test_topk_of_wide_types():
    check(topk_of_wide_types, cases=30)


def test_sort():
    check(sort, cases=40)


def test_cummax():
    check(cummax, cases=100)


def test_cummin():
    check(cummin, cases=100)


def test_quantile():
    check(quantile, cases=40)


def test_unique():
    check(unique, cases=100)


def test_unique_consecutive():
    check(unique_consecutive, cases=100)


def test_bucket_topk():
    check(bucket_topk, cases=20)


def test_bucket_topk_of_whole_rows():
    check(bucket_topk_of_whole_rows, cases=10)
