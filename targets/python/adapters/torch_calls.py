"""How an expression in PyTorch's API is run: eagerly, into a given tensor, or compiled."""

from __future__ import annotations

from typing import Any

import numpy as np

from tiebreak._arrays import result_as_numpy
from tiebreak._library import Library

_COMPILERS = {"compiled": "", "compiled-dynamic": ", dynamic=True"}
_FORMS = ("new", "out", "other", *_COMPILERS)
_LACKS = "|".join(
    [
        r"\"[^\"]+\" not implemented for '\w+'",
        r"_th_\w+ not supported on \w+ for \w+",
        r"arg(max|min)\(\): does not support bool input",
        r"topk does not support bool dtypes on CPU",
        r"Expected dtype int64 for index",
        r"Expected a long tensor for index",
        r"dtype of indices should be Long",
    ]
)
_MOVED = """


def moved(x):
    # x.to() would make it dense and aligned.
    offset = x.data_ptr() % 4096 // x.element_size()
    reach = sum((n - 1) * s for n, s in zip(x.shape, x.stride())) + 1 if x.numel() else 0
    room = x.new_empty(offset + reach, device={device!r})
    room[offset:] = x.as_strided((reach,), (1,))
    return room.as_strided(x.shape, x.stride(), offset)
"""

_library = Library()
_form = "new"


def use(device: str, threads: int, form: str) -> None:
    global _library, _form
    if form not in _FORMS:
        raise ValueError(f'unknown form "{form}"; the choices are: {", ".join(_FORMS)}')

    def operand(array: np.ndarray) -> str:
        """Shares the array's memory, unless a stride is negative, which PyTorch does not allow."""
        text = '{}.copy("K")' if any(stride < 0 for stride in array.strides) else "{}"
        if array.dtype.name == "bfloat16":
            text = f"torch.from_numpy({text}.view(np.int16)).view(torch.bfloat16)"
        else:
            text = f"torch.from_numpy({text})"
        return text if device == "cpu" else f"moved({text})"

    imports = f"import torch\nimport torch.nn.functional as F\n\ntorch.set_num_threads({threads})"
    imports += "" if device == "cpu" else _MOVED.format(device=device)
    # Each compilation resets the compiler, so only the last is worth keeping.
    _library = Library(imports, operand=operand, to_numpy=result_as_numpy, lacks=_LACKS, kept=1)
    _form = form


def wants(form: str) -> bool:
    return _form == form


def compiles() -> bool:
    """A compiler finds a maximum and its index apart, so they may name different zeros. Nothing
    forbids that, and such an operator gives only one of the two."""
    return _form in _COMPILERS


def run(expression: str, frame: str = "{}", **operands: np.ndarray) -> Any:
    """`frame` holds the expression as {}, and is never compiled."""
    if not compiles():
        return _library.run(frame.format(expression), "", None, **operands)
    names = ", ".join(operands)
    # Without the reset, PyTorch stops compiling a function after a few shapes and runs it eagerly.
    setup = f"torch.compiler.reset()\nf = torch.compile(lambda {names}: {expression}"
    key = tuple((x.dtype, x.shape, x.strides) for x in operands.values())
    return _library.run(
        frame.format(f"f({names})"), f"{setup}{_COMPILERS[_form]})", key, **operands
    )


def _scattered(shape: tuple[int, ...], dtype: str) -> str:
    """A tensor that is not contiguous: column-major, or every other element of a vector."""
    typed = f", dtype=torch.{dtype}" if dtype else ""
    if len(shape) == 1:
        return f"x.new_ones({2 * shape[0]}{typed})[::2]"
    order = f".permute{tuple(reversed(range(len(shape))))}" if shape else ""
    return f"x.new_ones({shape[::-1]}{typed}){order}"


def call(
    function: str,
    arguments: str,
    shape: tuple[int, ...],
    dtypes: tuple[str, ...] = ("",),
    **operands: np.ndarray,
) -> Any:
    """Of a function that takes `out`, whose results have `shape`; a dtype of "" is that of x."""
    if _form != "out":
        return run(f"torch.{function}({arguments})", "{}", **operands)
    out = ", ".join(_scattered(shape, dtype) for dtype in dtypes)
    return run(f"torch.{function}({arguments}, out=out)", f"out = {out}\n{{}}\nout", **operands)


def update(method: str, arguments: str, **operands: np.ndarray) -> Any:
    """Of a method of x that has a form in place."""
    if _form != "out":
        return run(f"x.{method}({arguments})", "{}", **operands)
    out = _scattered(operands["x"].shape, "")
    return run(f"out.{method}_({arguments})", f"out = {out}.copy_(x)\n{{}}\nout", **operands)
