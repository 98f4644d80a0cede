"""LiteRT's interpreter, on a model of one built-in operator. No converter takes part.

The types are those that the operator's definition in the tfl dialect lists, quantised ones aside.
"""

from __future__ import annotations

from importlib.metadata import version
from typing import Any, Sequence

import numpy as np
from tensorflow_forms import image_pool, one_hot_axis

import tiebreak
from tiebreak._library import Library

PROFILE = "litert"
VERSION = version("ai-edge-litert")
VARIANTS = {"kernels": ["xnnpack", "builtin"]}
TYPES = {
    **dict.fromkeys(["argmax", "argmin"], "bool i8 u8 i32 f32"),
    **dict.fromkeys(["reduce_max", "reduce_min"], "i32 i64 f32"),
    **dict.fromkeys(["gather", "gather_nd"], "bool i8 u8 i16 i32 i64 f32"),
    "flip": "bool u8 i16 i32 i64 f32",
    "one_hot": "bool i8 u8 i32 i64 f32",
    "top_k": "i8 u8 i16 i32 i64 f32",
    "max_pool": "f32",
}
INDEX_TYPES = {"*": "i32 i64", "gather": "i16 i32 i64", "gather_nd": "i16 i32 i64"}

_RESOLVERS = {
    "xnnpack": "BUILTIN",
    "builtin": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
    "reference": "BUILTIN_REF",
}
_IMPORTS = """
import flatbuffers
from ai_edge_litert import schema_py_generated as s
from ai_edge_litert.interpreter import Interpreter, OpResolverType
"""
_LOAD = """
builder = flatbuffers.Builder()
builder.Finish(s.ModelT(3, [code], [graph], buffers=buffers).Pack(builder), b"TFL3")
interpreter = Interpreter(
    model_content=bytes(builder.Output()),
    experimental_op_resolver_type=OpResolverType.{resolver},
    num_threads={threads},
)
interpreter.allocate_tensors()"""

_Tensor = tuple[Sequence[int], Any]  # A shape and a type.
_library = Library(_IMPORTS, lacks="Non-contiguous `axes` not supported", kept=8)
_load: str


def configure(kernels: str = "xnnpack", threads: str = "2") -> None:
    """`kernels` is xnnpack, builtin or reference."""
    global _load
    if kernels not in _RESOLVERS:
        raise ValueError(f'unknown kernels "{kernels}"; use {", ".join(_RESOLVERS)}')
    _load = _LOAD.format(resolver=_RESOLVERS[kernels], threads=int(threads))


def _type(dtype: Any) -> str:
    return f"s.TensorType.{np.dtype(dtype).name.upper()}"


def _model(
    operator: str,
    options: str,
    inputs: list[_Tensor],
    constants: Sequence[np.ndarray],
    outputs: Sequence[_Tensor],
) -> str:
    tensors = [f"{list(shape)}, {_type(dtype)}" for shape, dtype in inputs]
    tensors += [
        f"{list(c.shape)}, {_type(c.dtype)}, buffer={i}" for i, c in enumerate(constants, 1)
    ]
    read = list(range(len(tensors)))
    tensors += [f"{list(shape)}, {_type(dtype)}" for shape, dtype in outputs]
    written = list(range(len(read), len(tensors)))
    data = [f"np.array({c.ravel().tolist()}, np.{c.dtype}).view(np.uint8)" for c in constants]
    lines = [
        f"code = s.OperatorCodeT(s.BuiltinOperator.{operator})",
        f"op = s.OperatorT(inputs={read}, outputs={written})",
    ]
    if options:
        lines.append(f"op.builtinOptionsType = s.BuiltinOptions.{options.partition('T(')[0]}")
        lines.append(f"op.builtinOptions = s.{options}")
    lines += [
        "tensors = [",
        *(f"    s.TensorT({tensor})," for tensor in tensors),
        "]",
        f"buffers = [{', '.join(f's.BufferT({each})' for each in ['', *data])}]",
        f"graph = s.SubGraphT(tensors, {read[: len(inputs)]}, {written}, [op])",
    ]
    return "\n".join(lines) + _load


def _run(
    operator: str,
    operands: dict[str, np.ndarray],
    outputs: Sequence[_Tensor],
    constants: Sequence[np.ndarray] = (),
    options: str = "",
    result: str = "{}",
) -> Any:
    """`outputs` are declared as a converter would. `result` is an expression in them."""
    inputs: list[_Tensor] = [(x.shape, x.dtype) for x in operands.values()]
    first = len(operands) + len(constants)
    read = ", ".join(f"interpreter.get_tensor({first + i})" for i in range(len(outputs)))
    lines = [f"interpreter.set_tensor({i}, {name})" for i, name in enumerate(operands)]
    code = "\n".join([*lines, "interpreter.invoke()", result.format(read)])
    model = _model(operator, options, inputs, constants, outputs)
    return _library.run(code, model, None, **operands)


def _int32(value: int | tuple[int, ...]) -> np.ndarray:
    return np.array(value, np.int32)


def _reduced(shape: tuple[int, ...], axes: tuple[int, ...], keepdims: bool) -> list[int]:
    gone = [i in axes or i - len(shape) in axes for i in range(len(shape))]
    return [1 if g else n for n, g in zip(shape, gone) if keepdims or not g]


def _arg(name: str, x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    if index_dtype not in (np.int32, np.int64):
        raise NotImplementedError("an index type other than i32 or i64")
    output = _reduced(x.shape, (axis,), False), index_dtype
    options = f"Arg{name}OptionsT({_type(index_dtype)})"
    return _run(f"ARG_{name.upper()}", {"x": x}, [output], [_int32(axis)], options)


def argmax(x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    return _arg("Max", x, axis, index_dtype)


def argmin(x: np.ndarray, axis: int, index_dtype: np.dtype) -> np.ndarray:
    return _arg("Min", x, axis, index_dtype)


def _axes(axes: tuple[int, ...]) -> np.ndarray:
    if not axes:
        raise NotImplementedError("no axes, since a constant without bytes is taken for an input")
    return _int32(axes)


def _reduce(operator: str, x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    output = _reduced(x.shape, axes, keepdims), x.dtype
    options = f"ReducerOptionsT(keepDims={keepdims})"
    return _run(operator, {"x": x}, [output], [_axes(axes)], options)


def reduce_max(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _reduce("REDUCE_MAX", x, axes, keepdims)


def reduce_min(x: np.ndarray, axes: tuple[int, ...], keepdims: bool) -> np.ndarray:
    return _reduce("REDUCE_MIN", x, axes, keepdims)


def flip(x: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    return _run("REVERSE_V2", {"x": x}, [(x.shape, x.dtype)], [_axes(axes)])


def gather(x: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    at = range(x.ndim)[axis]
    output = x.shape[:at] + indices.shape + x.shape[at + 1 :], x.dtype
    options = f"GatherOptionsT(axis={axis})"
    return _run("GATHER", {"x": x, "indices": indices}, [output], options=options)


def gather_nd(x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    if x.ndim == 0:
        raise NotImplementedError("a scalar, which has no slices")
    output = indices.shape[:-1] + x.shape[indices.shape[-1] :], x.dtype
    return _run("GATHER_ND", {"x": x, "indices": indices}, [output])


def one_hot(offsets: np.ndarray, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    axis, rest = one_hot_axis(offsets.shape, shape)
    if max(shape) > np.iinfo(np.int32).max:
        raise NotImplementedError("an extent that a model cannot hold")
    constants = [_int32(shape[axis]), np.ones((), dtype), np.zeros((), dtype)]
    options = f"OneHotOptionsT(axis={axis})"
    return _run("ONE_HOT", {"indices": offsets.reshape(rest)}, [(shape, dtype)], constants, options)


def max_pool(
    x: np.ndarray,
    window: tuple[int, ...],
    stride: tuple[int, ...],
    padding: tuple[tuple[int, int], ...],
    border: str,
    index: str,
) -> tuple[np.ndarray, None]:
    pool = image_pool(window, stride, padding, border)
    result = "{}, None"
    if pool.channels_first:
        x, result = x.transpose(0, 2, 3, 1), "{}.transpose(0, 3, 1, 2), None"
    spans = pool.window if pool.padding == "VALID" else (1, 1)
    plane = [(n - w) // s + 1 for n, w, s in zip(x.shape[1:3], spans, pool.stride)]
    output = [x.shape[0], *plane, x.shape[3]], x.dtype
    sizes = "strideH={}, strideW={}, filterHeight={}, filterWidth={}"
    options = (
        f"Pool2DOptionsT(s.Padding.{pool.padding}, {sizes.format(*pool.stride, *pool.window)})"
    )
    return _run("MAX_POOL_2D", {"x": x}, [output], options=options, result=result)


@tiebreak.kernel("top_k", index_dtype="i32")
def top_k(x: np.ndarray, k: int) -> list[np.ndarray]:
    shape = (*x.shape[:-1], k)
    return _run("TOPK_V2", {"x": x}, [(shape, x.dtype), (shape, np.int32)], [_int32(k)])
