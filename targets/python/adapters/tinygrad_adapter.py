"""tinygrad on the CPU, where it compiles each kernel with clang."""

import importlib.metadata
import math
import os
import shutil

import ml_dtypes
import numpy as np

import tiebreak
from tiebreak._library import Library

PROFILE = "tinygrad"
VERSION = importlib.metadata.version("tinygrad")
COMPILES = "per-shape"
INDEX_TYPES = "i8 i16 i32 i64 u8 u16 u32 u64"
MAX_ELEMENTS = 1 << 20

# Indexing, scans and sorts compare every position with every other.
_MOST_PAIRS = 1 << 26
# An assignment unrolls into one expression with a term for each index.
_MOST_ASSIGNED = 32
_REDUCTIONS = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}
# It moves elements with masked sums and maxima, and does not claim to keep the sign of a zero.
_SIGNLESS = "negative-zero"


def _operand(x: np.ndarray) -> str:
    if x.dtype == ml_dtypes.bfloat16:
        return "Tensor({}.view(np.uint16)).bitcast('bfloat16')"
    return "Tensor({})"


# CACHELEVEL=0 keeps thousands of kernels out of the user's cache on disk.
_library = Library(
    """
import os
os.environ.update(DEV="CPU", CACHELEVEL="0")
from tinygrad import Tensor
""",
    operand=_operand,
)


def configure() -> None:
    if not shutil.which(compiler := os.environ.get("CC", "clang")):
        raise ValueError(f"tinygrad needs {compiler} on the PATH")


def _read(x: np.ndarray) -> str:
    """What computes a lazy result of the type of x. `numpy` alone would widen bf16."""
    if x.dtype == ml_dtypes.bfloat16:
        return ".contiguous().bitcast('uint16').numpy().view('bfloat16')"
    return ".numpy()"


def _require_few(pairs: int) -> None:
    if pairs > _MOST_PAIRS:
        raise NotImplementedError("too slow at this size")


def _run(code: str, x: np.ndarray, *, pairs: int = 0, **others: np.ndarray) -> np.ndarray:
    _require_few(pairs)
    return _library.run(code + _read(x), "", None, x=x, **others)


def _with_indices(call: str, x: np.ndarray, *, pairs: int) -> list[np.ndarray]:
    _require_few(pairs)
    return _library.run(f"values, indices = {call}\nvalues{_read(x)}, indices.numpy()", x=x)


def _arg(name: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    if len(axes) == 1:
        return _library.run(f"x.{name}({axes[0]}, {keepdims}).numpy()", x=x)
    if len(axes) != x.ndim or keepdims:
        raise NotImplementedError("several axes, unless all are dropped")
    return _library.run(f"x.{name}().numpy()", x=x)


def argmax(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg("argmax", x, axes, keepdims)


def argmin(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _arg("argmin", x, axes, keepdims)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _run(f"x.max({axes}, {keepdims})", x=x)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _run(f"x.min({axes}, {keepdims})", x=x)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _run(f"x.flip({axes})", x=x)


def _slices(x: np.ndarray, axis: int) -> str:
    return ":, " * (axis % x.ndim) + "indices"


def _tuples(indices: np.ndarray) -> str:
    if indices.shape[-1] == 0:
        raise NotImplementedError("empty index tuples")
    return ", ".join(f"indices[..., {i}]" for i in range(indices.shape[-1]))


@tiebreak.kernel("gather", values=_SIGNLESS)
def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _run(f"x[{_slices(x, axis)}]", pairs=x.size * indices.size, x=x, indices=indices)


@tiebreak.kernel("gather_elements", values=_SIGNLESS)
def gather_elements(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    pairs = x.shape[axis] * indices.size
    return _run(f"x.gather({axis}, indices)", pairs=pairs, x=x, indices=indices)


@tiebreak.kernel("gather_nd", values=_SIGNLESS)
def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return _run(f"x[{_tuples(indices)}]", pairs=x.size * indices.size, x=x, indices=indices)


def _assign(code: str, count: int, **operands: np.ndarray) -> np.ndarray:
    if count > _MOST_ASSIGNED:
        raise NotImplementedError("too slow with this many indices")
    return _run(code, pairs=0, **operands)


def _require_type_not_widened(x: np.ndarray) -> None:
    if x.dtype.kind in "biu" and x.itemsize < 4:
        raise NotImplementedError("arithmetic in a type that tinygrad widens to 32 bits")


def scatter(x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int) -> np.ndarray:
    code = f"x[{_slices(x, axis)}] = updates\nx"
    return _assign(code, indices.size, x=x, indices=indices, updates=updates)


@tiebreak.kernel("scatter_elements", values=_SIGNLESS)
def scatter_elements(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, axis: int, reduction: str
) -> np.ndarray:
    count = indices.shape[axis]
    if reduction == "none":
        code = f"x.scatter({axis}, indices, updates)"
        return _assign(code, count, x=x, indices=indices, updates=updates)
    if reduction == "add" or (reduction == "mul" and x.dtype == bool):
        _require_type_not_widened(x)
    code = f"x.scatter_reduce({axis}, indices, updates, {_REDUCTIONS[reduction]!r})"
    return _run(code, pairs=x.size * count, x=x, indices=indices, updates=updates)


def scatter_nd(x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> np.ndarray:
    code = f"x[{_tuples(indices)}] = updates\nx"
    return _assign(code, math.prod(indices.shape[:-1]), x=x, indices=indices, updates=updates)


def _require_last_axis(shape: tuple[int, ...], offsets: np.ndarray) -> None:
    if not shape or offsets.shape != (*shape[:-1], 1):
        raise NotImplementedError("classes on other than the last axis")


@tiebreak.kernel("one_hot", dtype="i32")
def one_hot(offsets: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    _require_last_axis(shape, offsets)
    return _library.run(f"x.squeeze(-1).one_hot({shape[-1]}).numpy()", x=offsets)


def _pooling(
    window: tuple[int, ...],
    stride: tuple[int, ...],
    dilation: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
) -> str:
    if window[:2] != (1, 1) or stride[:2] != (1, 1) or padding[:2] != ((0, 0), (0, 0)):
        raise NotImplementedError("automatic padding, or pooling over the batch or the channels")
    pads = tuple(pad for pair in reversed(padding[2:]) for pad in pair)
    return f"{window[2:]}, {stride[2:]}, {dilation[2:]}, {pads}"


@tiebreak.kernel("max_pool", rank=(3, 4, 5), border="ignore", index="plane", values=_SIGNLESS)
def max_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    dilation: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
) -> list[np.ndarray]:
    code = f"x.max_pool2d({_pooling(window, stride, dilation, padding)}, return_indices=True)"
    return _with_indices(code, x, pairs=x.size * math.prod(window))


@tiebreak.kernel("desample", rank=(3, 4, 5), index="plane", values=_SIGNLESS)
def desample(
    x: np.ndarray,
    indices: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    dilation: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    shape: tuple[int, ...] | None,
) -> np.ndarray:
    _require_type_not_widened(x)
    pooling = _pooling(window, stride, dilation, padding)
    code = f"x.max_unpool2d(indices, {pooling}, output_size={shape or None})"
    return _run(code, pairs=x.size * math.prod(shape or x.shape), x=x, indices=indices)


_LOSS = "x.sparse_categorical_crossentropy(target.squeeze(-1), reduction='none')"


@tiebreak.kernel("softmax_cross_entropy", axis=-1)
def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    return _run(f"{_LOSS}.unsqueeze(-1)", x=x, target=target)


@tiebreak.kernel("softmax_cross_entropy_grad", axis=-1)
def softmax_cross_entropy_grad(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    return _run(f"{_LOSS}.sum().gradient(x)[0]", x=x, target=target)


def sigmoid_cross_entropy(x: np.ndarray, condition: np.ndarray) -> np.ndarray:
    code = "x.binary_crossentropy_logits(target.cast(x.dtype), reduction='none')"
    return _run(code, x=x, target=condition)


@tiebreak.kernel("cummax", values=_SIGNLESS)
def cummax(x: np.ndarray, axis: int) -> list[np.ndarray]:
    return _with_indices(f"x.cummax({axis})", x, pairs=x.size * x.shape[axis])


@tiebreak.kernel("cummin", values=_SIGNLESS)
def cummin(x: np.ndarray, axis: int) -> list[np.ndarray]:
    return _with_indices(f"x.cummin({axis})", x, pairs=x.size * x.shape[axis])


# Each step of its sorting network is a kernel to compile.
@tiebreak.kernel("top_k", length=range(9), sorted=True, values=_SIGNLESS)
def top_k(x: np.ndarray, k: int, axis: int, largest: bool) -> list[np.ndarray]:
    return _with_indices(f"x.topk({k}, {axis}, {largest})", x, pairs=x.size * x.shape[axis])


@tiebreak.kernel("sort", length=range(9), values=_SIGNLESS)
def sort(x: np.ndarray, axis: int, descending: bool) -> list[np.ndarray]:
    return _with_indices(f"x.sort({axis}, {descending})", x, pairs=x.size * x.shape[axis])
