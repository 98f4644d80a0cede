"""TensorFlow, run eagerly."""

from __future__ import annotations

import os
from typing import Any, Callable

import numpy as np

import tiebreak

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import tensorflow as tf

PROFILE = "tensorflow"
VERSION = tf.__version__

_LACKS = ("not in the list of allowed values", "Could not find device", "No registered")
_LACKS_RANK = ("only support up to", "are currently supported", "not implemented for tensors of")
_device = "/CPU:0"


def configure(device: str = "/CPU:0") -> None:
    global _device
    _device = device
    tf.config.set_soft_device_placement(False)
    with tf.device(device):
        tf.zeros(1)


def _call_all(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> list[np.ndarray]:
    try:
        with tf.device(_device):
            results = tf.nest.flatten(function(*arguments, **keywords))
            return [np.asarray(result.numpy()) for result in results]
    except tf.errors.OpError as error:
        lacking = any(words in error.message for words in _LACKS + _LACKS_RANK)
        if lacking or isinstance(error, tf.errors.UnimplementedError):
            raise NotImplementedError("no kernel for this type or rank") from error
        raise


def _call(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> np.ndarray:
    return _call_all(function, *arguments, **keywords)[0]


def argmax(x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    return _call(tf.argmax, x, axis, index_dtype)


def argmin(x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    return _call(tf.argmin, x, axis, index_dtype)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _call(tf.reduce_max, x, np.array(axes, np.int32), keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _call(tf.reduce_min, x, np.array(axes, np.int32), keepdims)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _call(tf.reverse, x, np.array(axes, np.int32))


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    return _call(tf.raw_ops.GatherV2, params=x, indices=indices, axis=axis)


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return _call(tf.raw_ops.GatherNd, params=x, indices=indices)


def scatter_nd(
    x: np.ndarray, indices: np.ndarray, updates: np.ndarray, reduction: str
) -> np.ndarray:
    if reduction == "mul" or indices.ndim < 2 or indices.shape[-1] == 0:
        raise NotImplementedError("mul, a lone index tuple, or empty ones")
    name = "update" if reduction == "none" else reduction
    return _call(getattr(tf, f"tensor_scatter_nd_{name}"), x, indices, updates)


def unravel(offsets: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    size = np.prod(shape, dtype=object)
    if offsets.ndim != 1 or not shape or not 0 < size <= np.iinfo(offsets.dtype).max:
        raise NotImplementedError("other than a list of offsets into a shape of their type")
    # Given arrays rather than tensors, the binding would narrow them to i32.
    return _call(tf.unravel_index, tf.constant(offsets), tf.constant(shape, offsets.dtype)).T


@tiebreak.kernel("max_pool")
def max_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> list[np.ndarray]:
    spatial = x.ndim == 4 and window[:2] + stride[:2] == (1,) * 4
    if not spatial or index != "tensor" or border != "ignore" or any(map(any, padding)):
        raise NotImplementedError("other than SAME or VALID pooling over two axes")

    # With one channel for each image, an NHWC offset is an offset into x.
    def pool(images: np.ndarray) -> Any:
        mode = "VALID" if padding else "SAME"
        options = {"padding": mode, "include_batch_in_index": True}
        return tf.nn.max_pool_with_argmax(images, window[2:], stride[2:], **options)

    results = _call_all(pool, x.reshape(x.shape[0] * x.shape[1], *x.shape[2:], 1))
    return [result.reshape(x.shape[:2] + result.shape[1:3]) for result in results]


def argmax_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> np.ndarray:
    return max_pool(x, window, stride, padding, border, index)[1]


def softmax_cross_entropy(x: np.ndarray, target: np.ndarray) -> np.ndarray:
    if x.ndim == 0 or x.size == 0 or target.size * x.shape[-1] != x.size:
        raise NotImplementedError("a class axis other than the last")
    if target.shape not in (x.shape[:-1], (*x.shape[:-1], 1)):
        raise NotImplementedError("a class axis other than the last")
    loss = tf.nn.sparse_softmax_cross_entropy_with_logits
    return _call(loss, target.reshape(-1), x.reshape(-1, x.shape[-1])).reshape(target.shape)


def sigmoid_cross_entropy(x: np.ndarray, condition: np.ndarray) -> np.ndarray:
    return _call(tf.nn.sigmoid_cross_entropy_with_logits, condition.astype(x.dtype), x)


@tiebreak.kernel("top_k")
def top_k(x: np.ndarray, k: int, sorted: bool, index_dtype: np.dtype) -> list[np.ndarray]:
    return _call_all(tf.math.top_k, x, k, sorted, index_type=index_dtype)


@tiebreak.kernel("sort", types="i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64")
def sort(x: np.ndarray, axis: int, descending: bool, stable: bool) -> tuple[None, np.ndarray]:
    return None, _call(tf.argsort, x, axis, "DESCENDING" if descending else "ASCENDING", stable)


@tiebreak.kernel("searchsorted")
def searchsorted(
    table: np.ndarray, values: np.ndarray, side: str, index_dtype: np.dtype
) -> np.ndarray:
    return _call(tf.searchsorted, tf.constant(table), tf.constant(values), side, index_dtype)
