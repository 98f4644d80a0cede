"""The instructions that the interpreter's builder gets wrong or lacks, apart from memory's."""

from __future__ import annotations

import functools
import re
from typing import Any, Callable

import numpy as np
import triton.language as tl
from triton.runtime.interpreter import TensorHandle, _get_np_dtype

import tiebreak._triton_numbers as numbers
from tiebreak._triton_blame import KernelError, Untested
from tiebreak._triton_externs import extern
from tiebreak._triton_numbers import Array
from tiebreak._triton_reductions import keeping_elements

Handle = Any  # A TensorHandle: an array, and Triton's name for its type.
Instruction = Callable[..., Any]

UNDEFINED = 0xA5  # Every byte of a value that the language leaves open.
COMPARISONS = {
    "LT": np.less,
    "LE": np.less_equal,
    "GT": np.greater,
    "GE": np.greater_equal,
    "EQ": np.equal,
    "NE": np.not_equal,
}
FLOAT_ARITHMETIC = {
    "fadd": np.add,
    "fsub": np.subtract,
    "fmul": np.multiply,
    "frem": np.fmod,
    **dict.fromkeys(["fdiv", "precise_divf", "approx_divf"], np.divide),
}
ARITHMETIC: dict[str, Callable[..., Array]] = {
    **{name: numbers.with_positive_nan(each) for name, each in FLOAT_ARITHMETIC.items()},
    "maxnumf": numbers.extreme(largest=True, keeps_nan=False),
    "minnumf": numbers.extreme(largest=False, keeps_nan=False),
    "maximumf": numbers.extreme(largest=True, keeps_nan=True),
    "minimumf": numbers.extreme(largest=False, keeps_nan=True),
    "add": lambda a, b: a ^ b if a.dtype == bool else a + b,
    "sub": lambda a, b: a ^ b if a.dtype == bool else a - b,
    "fneg": np.negative,
    "ashr": numbers.shifted_right("i"),
    "lshr": numbers.shifted_right("u"),
    "umulhi": numbers.high_product,
}
CASTS = "si_to_fp ui_to_fp fp_to_si fp_to_ui fp_ext fp_trunc fp_to_fp int_cast"
BEYOND_IT = {
    "inline_asm": "inline assembly",
    "dot_scaled": "tl.dot_scaled",
    "atomic_poll": "programs that wait for one another",
}
# The interpreter's own instructions are trusted with bf16 and fp8 only if they just move bits.
MOVES = re.compile(
    r"load|store|splat|bitcast|broadcast|reshape|expand_dims|trans|cat|join|split|select|fabs"
    r"|print|descriptor_(gather|scatter)"
)

stored_as = functools.lru_cache(maxsize=None)(lambda name: _get_np_dtype(tl.dtype(name)))


def values(handle: Handle) -> Array:
    name = handle.dtype.scalar.name
    if name.startswith("fp8"):
        raise Untested("arithmetic on fp8")
    return numbers.from_bf16(handle.data) if name == "bf16" else handle.data


def rounded(x: Array, dtype: Any) -> Handle:
    dtype = dtype.scalar
    if dtype.name.startswith("fp8"):
        raise Untested("arithmetic on fp8")
    if dtype.name == "bf16":
        return TensorHandle(numbers.to_bf16(x), dtype)
    return TensorHandle(x.astype(stored_as(dtype.name), copy=False), dtype)


def _elementwise(operation: Callable[..., Array], dtype: Any = None) -> Instruction:
    return lambda *xs: rounded(operation(*map(values, xs)), dtype or xs[0].dtype)


def _cast(source: Handle, dtype: Any, mode: object = None) -> Handle:
    x, dtype = values(source), dtype.scalar
    if x.dtype.kind == "f" and dtype.is_int():
        x = numbers.saturated(x, stored_as(dtype.name))
    elif getattr(mode, "name", "") == "RTZ":
        if dtype.is_bf16():
            return TensorHandle(numbers.to_bf16(x, truncate=True), dtype)
        x = numbers.toward_zero(x, stored_as(dtype.name)) if not dtype.is_fp8() else x
    return rounded(x, dtype)


def _integer(dtype: Any) -> Instruction:
    def constant(value: Any) -> Handle:
        if not hasattr(value, "__index__"):
            raise KernelError(f"{value} is not an integer, so it cannot be an {dtype}")
        return rounded(np.array([value.__index__() % 2**64], "u8"), dtype)

    return constant


def _clamp(x: Handle, low: Handle, high: Handle, nan: Any) -> Handle:
    most, least = (numbers.extreme(largest, nan.name == "ALL") for largest in (True, False))
    return rounded(least(most(values(x), values(low)), values(high)), x.dtype)


def _fma(own: Instruction) -> Instruction:
    wide = _elementwise(lambda x, y, z: x.astype("f8") * y + z)
    return lambda x, y, z: (own if z.dtype.is_fp64() or z.dtype.is_fp32() else wide)(x, y, z)


def _dot(a: Handle, b: Handle, sums: Handle, precision: Any, *_: object) -> Handle:
    x, y = values(a), values(b)
    if a.dtype.is_fp32() and precision.name == "TF32":
        x, y = numbers.as_tf32(x), numbers.as_tf32(y)
    return rounded(np.matmul(x, y, dtype=sums.data.dtype) + sums.data, sums.dtype)


def _histogram(x: Handle, bins: int, mask: Handle = None) -> Handle:
    counted = (x.data >= 0) & (x.data < bins) & (True if mask is None else mask.data)
    return rounded(np.bincount(x.data[counted].astype("i8"), minlength=bins), tl.int32)


def _gather(source: Handle, indices: Handle, axis: int) -> Handle:
    outside = (indices.data < 0) | (indices.data.astype("i8") >= source.data.shape[axis])
    result = np.take_along_axis(source.data, np.where(outside, 0, indices.data), axis)
    result[outside] = np.full(result.itemsize, UNDEFINED, "u1").view(result.dtype)
    return TensorHandle(result, source.dtype.scalar)


def _extern(_name: str, _path: str, symbol: str, operands: Any, dtype: Any, *_: object) -> Handle:
    result = extern(symbol, [*map(values, operands)], stored_as(dtype.scalar.name))
    return TensorHandle(result, dtype.scalar)


def _assert(condition: Handle, message: str, *_: object) -> None:
    if not condition.data.all():
        raise KernelError(f"device-side assert triggered: {message}")


def _assume(condition: Handle) -> None:
    if not condition.data.all():
        raise KernelError("a condition given to tl.assume is false")


def _beyond(what: str) -> Instruction:
    def refuse(*_: object) -> None:
        raise Untested(what)

    return refuse


def _not_on_raw_bits(name: str, own: Instruction) -> Instruction:
    def guarded(*args: Any, **kwargs: Any) -> Any:
        for each in args:
            if isinstance(each, TensorHandle) and each.dtype.name.startswith(("bf16", "fp8")):
                raise Untested(f"{name} on {each.dtype}")
        return own(*args, **kwargs)

    return guarded


def _not_padded_with_nan(own: Instruction) -> Instruction:
    """The interpreter would take the NaN for an integer."""

    def load(source: Any, *args: Any, **kwargs: Any) -> Handle:
        result = own(source, *args, **kwargs)
        options = (getattr(source, "padding", None), *args)
        is_nan = any(getattr(each, "name", "") == "PAD_NAN" for each in options)
        if is_nan and result.data.dtype.kind != "f":
            raise Untested(f"padding with NaN in {result.dtype}")
        return result

    return load


def instructions(builder: Any) -> dict[str, Instruction]:
    """By the names of the builder's methods that they replace."""
    own = {name[7:]: getattr(builder, name) for name in dir(builder) if name.startswith("create_")}
    made = {name: _not_on_raw_bits(name, f) for name, f in own.items() if not MOVES.search(name)}
    made.update({name: _elementwise(operation) for name, operation in ARITHMETIC.items()})
    for name in own:
        if name[1:4] == "cmp":
            made[name] = _elementwise(COMPARISONS[name[-2:]], tl.int1)
        elif name in ("descriptor_load", "tensor_pointer_load"):
            made[name] = _not_padded_with_nan(own[name])
    made.update(dict.fromkeys(CASTS.split(), _cast))
    made.update({name: _beyond(what) for name, what in BEYOND_IT.items()})
    made.update(clampf=_clamp, fma=_fma(own["fma"]), dot=_dot, histogram=_histogram, gather=_gather)
    made.update({"extern_elementwise": _extern, "assert": _assert, "assume": _assume})
    made.update(splat=keeping_elements(own["splat"]))
    # Launches run one after another, so there is nothing to wait for.
    made.update(grid_dependency_wait=lambda: None, grid_dependency_launch_dependents=lambda: None)
    integers = [f"{sign}int{width}" for sign in ("", "u") for width in (8, 16, 32, 64)]
    return {
        **{f"create_{name}": each for name, each in made.items()},
        **{f"get_{name}": _integer(tl.dtype(name)) for name in integers},
        "get_bf16": lambda value: rounded(np.array([value], "f4"), tl.bfloat16),
        "get_all_ones_value": lambda dtype: rounded(np.array([-1]), dtype),
    }
