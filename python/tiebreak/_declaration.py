"""`tiebreak.kernel`: what a function says that it computes, and on which calls."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass, field
from typing import Any, Callable, Mapping, Sequence, TypeVar, Union, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
Numbers = Union[int, range, Sequence[Union[int, range]]]


@dataclass(frozen=True)
class Declaration:
    op: str
    arrays: str = "numpy"
    device: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # By their names in an adapter.
    limits: dict[str, Any] = field(default_factory=dict)
    in_place: bool = False
    before: Callable[..., Any] | None = None
    reference: Callable[..., Any] | None = None
    backward: bool = False


def declaration_of(function: object) -> Declaration | None:
    return inspect.getattr_static(function, "_tiebreak", None)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def kernel(
    op: str,
    *,
    profile: str | None = None,
    arrays: str = "numpy",
    device: object = None,
    types: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
    index_types: str | Sequence[str] | None = None,
    rank: Numbers | None = None,
    index_rank: Numbers | None = None,
    length: Numbers | None = None,
    rows: Numbers | None = None,
    layout: str | Mapping[str, str] | None = None,
    in_place: bool = False,
    aligned: bool | int | None = None,
    values: str | Sequence[str] | None = None,
    value_range: tuple[float, float] | None = None,
    valid_only: bool | None = None,
    shapes: Sequence[Sequence[int]] | None = None,
    max_elements: int | None = None,
    compiles: str | None = None,
    before: Callable[..., Any] | None = None,
    reference: Callable[..., Any] | None = None,
    backward: bool = False,
    **attrs: Any,
) -> Callable[[_Function], _Function]:
    """Declares a function as the operator `op`. It can still be called as before.

    Its parameters are the operands, as `arrays` ("numpy", "torch" or "jax") on `device`, and then
    the attributes that it wants, by name. A parameter `out` gets the buffers for its results. With
    `in_place`, its result is its first operand. It is held to `profile`, by default "strict".

    It gets no call outside the limits. `rank`, `length` (of the axis worked along), `rows` (the
    product of the other extents) and each attribute take a value, a tuple or a range. `layout` is
    "contiguous", "rows", "non-overlapping", "positive" or "any", or a dict of those by operand.
    `values` names kinds to leave out, such as "nan inf". Finite data lies in `value_range`.
    `shapes` are always among those tried. docs/python.md has the rest.

    With `before`, it computes the operator of `before(*operands)`. With `reference`, it gives what
    that function does. Both get NumPy arrays. With `backward`, autograd's gradient is judged too.

    A mistake here is reported when the kernel is tested, so it breaks no import.
    """
    if not isinstance(op, str):
        raise TypeError('name the operator, as in @tiebreak.kernel("argmax")')
    settings = _given(PROFILE=profile, TYPES=types, INDEX_TYPES=index_types)
    settings.update(_given(MAX_ELEMENTS=max_elements, COMPILES=compiles))
    limits = _given(rank=rank, length=length, rows=rows, **attrs, layout=layout, aligned=aligned)
    limits.update(_given(values=values, valid_only=valid_only, shapes=shapes))
    limits.update(_given(value_range=value_range, index_rank=index_rank))
    where = None if device is None else str(device)
    declaration = Declaration(
        op, arrays, where, settings, limits, bool(in_place), before, reference, bool(backward)
    )

    def declare(function: _Function) -> _Function:
        # The function itself stays as it is, so it can be declared again with other limits.
        @functools.wraps(function)
        def declared(*operands: Any, **attributes: Any) -> Any:
            return function(*operands, **attributes)

        vars(declared)["_tiebreak"] = declaration
        return cast(_Function, declared)

    return declare
