"""What an adapter can import: `tiebreak.kernel` declares a function as an operator."""

from __future__ import annotations

from typing import Any, Callable, Sequence, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(
    op: str,
    *,
    profile: str | None = None,
    types: str | Sequence[str] | None = None,
    index_types: str | Sequence[str] | None = None,
) -> Callable[[_Function], _Function]:
    """Declares a function as `op`, and returns it. What is left out comes from the adapter."""

    def declare(function: _Function) -> _Function:
        settings = {"op": op, "PROFILE": profile, "TYPES": types, "INDEX_TYPES": index_types}
        vars(function)["_tiebreak"] = {k: v for k, v in settings.items() if v is not None}
        return function

    return declare
