"""TensorFlow: eagerly, in a tf.function, or compiled by XLA."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from tensorflow_forms import image_pool, one_hot_axis

import tiebreak
from tiebreak._library import Library

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf

PROFILE = "tensorflow"
VERSION = tf.__version__
COMPILES = "never"

_LACKS = (
    r"not in (the )?list of allowed values",
    r"Could not find device for node",
    r"No OpKernel was registered to support Op",
    r"No registered '\w+' OpKernel for",
    r"Argmax and Argmin only support up to \d input dimensions",
    r"Only indices.shape\[-1\] values between \d and \d are currently supported",
)
_CHOICES = {"call": ("eager", "function", "xla"), "pool": ("indices", "values")}
_library: Library
_options: dict[str, str]


def configure(device: str = "/CPU:0", call: str = "eager", pool: str = "indices") -> None:
    """`call` is eager, function or xla; `pool` is indices or values."""
    global _library, _options, PROFILE, COMPILES
    _options = {"device": device, "call": call, "pool": pool}
    for name, choices in _CHOICES.items():
        if _options[name] not in choices:
            raise ValueError(f'unknown {name} "{_options[name]}"; use {", ".join(choices)}')
    on_cpu = "CPU" in device.upper()
    PROFILE = "tensorflow-xla" if call == "xla" else "tensorflow" if on_cpu else "tensorflow-gpu"
    COMPILES = "never" if call == "eager" else "per-shape"
    imports = "import tensorflow as tf"
    if device != "/CPU:0" or len(tf.config.list_physical_devices()) > 1:
        imports += "\n\ntf.config.set_soft_device_placement(False)"
        imports += f'\ntf.device("{device}").__enter__()'
    _library = Library(
        imports,
        operand=lambda _: "tf.constant({})",
        to_numpy=lambda tensor: np.asarray(tensor.numpy()),
        lacks="|".join(_LACKS),
        kept=64,
    )
    tf.zeros(1)


def _run(code: str, **operands: np.ndarray) -> Any:
    if _options["call"] == "eager":
        return _library.run(code, "", None, **operands)
    *statements, last = code.split("\n")
    names = ", ".join(operands)
    decorator = f"@tf.function(autograph=False, jit_compile={_options['call'] == 'xla'})"
    setup = "\n    ".join([f"{decorator}\ndef f({names}):", *statements, f"return {last}"])
    # Keyed by shape too, so that old traces are let go.
    shapes = tuple((array.shape, array.dtype) for array in operands.values())
    return _library.run(f"f({names})", setup, shapes, **operands)


def _list(numbers: tuple[int, ...]) -> str:
    return str(list(numbers)) if numbers else "tf.zeros(0, tf.int32)"


def argmax(x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    return _run(f"tf.argmax(x, {axis}, tf.{index_dtype})", x=x)


def argmin(x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    return _run(f"tf.argmin(x, {axis}, tf.{index_dtype})", x=x)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _run(f"tf.reduce_max(x, {_list(axes)}, keepdims={keepdims})", x=x)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _run(f"tf.reduce_min(x, {_list(axes)}, keepdims={keepdims})", x=x)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _run(f"tf.reverse(x, {_list(axes)})", x=x)


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _run(f"tf.gather(x, indices, axis={axis})", x=x, indices=indices)


def gather_nd(x: np.ndarray, indices: np.ndarray, batch_dims: int) -> np.ndarray:
    return _run(f"tf.gather_nd(x, indices, batch_dims={batch_dims})", x=x, indices=indices)


@tiebreak.kernel("scatter", axis=0)
def scatter(x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str) -> np.ndarray:
    if _options["call"] != "eager":
        raise NotImplementedError("a new variable in a tf.function")
    name = "update" if reduction == "none" else reduction
    code = f"tf.Variable(x).scatter_{name}(tf.IndexedSlices(updates, indices))"
    return _run(code, x=x, indices=indices, updates=updates)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    if reduction == "mul" or indices.ndim < 2 or indices.shape[-1] == 0:
        raise NotImplementedError("mul, a lone index tuple, or empty ones")
    name = "update" if reduction == "none" else reduction
    code = f"tf.tensor_scatter_nd_{name}(x, indices, updates)"
    return _run(code, x=x, indices=indices, updates=updates)


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    size = np.prod(shape, dtype=object)
    if offsets.ndim != 1 or not shape or not 0 < size <= np.iinfo(offsets.dtype).max:
        raise NotImplementedError("other than a list of offsets into a shape of their type")
    dims = f"tf.constant({list(shape)}, offsets.dtype)"
    return _run(f"tf.transpose(tf.unravel_index(offsets, {dims}))", offsets=offsets)


def one_hot(offsets: np.ndarray, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    axis, rest = one_hot_axis(offsets.shape, shape)
    values = "on_value=True, off_value=False" if dtype.kind == "b" else f"dtype=tf.{dtype}"
    code = f"tf.one_hot(indices, {shape[axis]}, axis={axis}, {values})"
    return _run(code, indices=offsets.reshape(rest))


def _pool(result: str, x: np.ndarray, index: str, *windows: Any) -> Any:
    """`result` is in terms of `values` and `i`."""
    pool = image_pool(*windows)
    if index != "tensor":
        raise NotImplementedError("an index that does not count in the whole tensor")
    images = "tf.transpose(x, [0, 2, 3, 1])" if pool.channels_first else "x"
    arguments = f'{images}, {pool.window}, {pool.stride}, "{pool.padding}"'
    if result == "values, None":
        lines = [f"values = tf.nn.max_pool2d({arguments})"]
    else:
        call = f"tf.nn.max_pool_with_argmax({arguments}, include_batch_in_index=True)"
        lines = [f"values, i = {call}"]
    if pool.channels_first and "values" in result:
        lines.append("values = tf.transpose(values, [0, 3, 1, 2])")
    if pool.channels_first and result.endswith("i"):
        # This renumbering is one to one, and keeps an index that is out of range so.
        c, area = x.shape[1], x.shape[2] * x.shape[3]
        renumbered = f"i - i % {c * area} + i % {c} * {area} + i // {c} % {area}"
        lines.append(f"i = tf.transpose({renumbered}, [0, 3, 1, 2])  # From NHWC to NCHW.")
    return _run("\n".join([*lines, result]), x=x)


def max_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> list[np.ndarray]:
    result = "values, i" if _options["pool"] == "indices" else "values, None"
    return _pool(result, x, index, window, stride, padding, border)


def argmax_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> np.ndarray:
    return _pool("i", x, index, window, stride, padding, border)


def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    if x.ndim == 0 or x.size == 0 or target.shape not in (x.shape[:-1], (*x.shape[:-1], 1)):
        raise NotImplementedError("a class axis other than the last")
    loss = "tf.nn.sparse_softmax_cross_entropy_with_logits"
    if target.ndim < x.ndim:
        return _run(f"{loss}(labels=target, logits=x)", x=x, target=target)
    labels = "tf.squeeze(target, -1)"
    return _run(f"tf.expand_dims({loss}(labels={labels}, logits=x), -1)", x=x, target=target)


def sigmoid_cross_entropy(x: np.ndarray, condition: np.ndarray) -> np.ndarray:
    code = "tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.cast(condition, x.dtype), logits=x)"
    return _run(code, x=x, condition=condition)


def top_k(x: np.ndarray, k: int, sorted: bool, index_dtype: np.dtype) -> list[np.ndarray]:
    return _run(f"tf.math.top_k(x, {k}, sorted={sorted}, index_type=tf.{index_dtype})", x=x)


@tiebreak.kernel("sort", types="i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64")
def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> list[np.ndarray]:
    arguments = f'x, {axis}, "{"DESCENDING" if descending else "ASCENDING"}"'
    return _run(f"tf.sort({arguments}), tf.argsort({arguments}, stable={stable})", x=x)


def searchsorted(
    table: np.ndarray, values: np.ndarray, side: str, index_dtype: np.dtype
) -> np.ndarray:
    code = f'tf.searchsorted(table, values, "{side}", tf.{index_dtype})'
    return _run(code, table=table, values=values)
