"""One function of an adapter: which calls it takes, and how it is called."""

from __future__ import annotations

import contextlib
import difflib
import inspect
from typing import Any, Callable, Iterator, Mapping, Sequence

import numpy as np

from tiebreak._arrays import JaxArrays, NumpyArrays, TorchArrays, result_as_numpy, results_of
from tiebreak._declaration import Declaration, declaration_of
from tiebreak._types import TYPES

SYNONYMS = {
    "dim": "axis",
    "dims": "axes",
    "reduce": "reduction",
    "kernel_size": "window",
    "topk": "k",
    "top_k": "k",
    "right": "side",
}
FRAMEWORKS = {"numpy": NumpyArrays, "torch": TorchArrays, "jax": JaxArrays}
LAYOUTS = ("contiguous", "rows", "positive", "any")


class AdapterError(Exception):
    """The adapter loads, but does not keep to the conventions."""


def words(given: Any) -> list[str]:
    """Of a list, or of one string with spaces or commas between them."""
    return given.replace(",", " ").split() if isinstance(given, str) else list(map(str, given))


def _plain(value: Any) -> Any:
    """A limit as JSON; targets/host/declared_limits.h gives the form."""
    if isinstance(value, range):
        rising = value if value.step > 0 else value[::-1]
        return {"first": rising.start, "last": min(rising.stop - 1, 2**62), "step": rising.step}
    if isinstance(value, (tuple, list, set, frozenset, np.ndarray)):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    return value if value is None or isinstance(value, (bool, int, str)) else str(value)


@contextlib.contextmanager
def _making_arrays(declaration: Declaration) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        where = f' on "{declaration.device}"' if declaration.device else ""
        raise AdapterError(f"{declaration.arrays} arrays cannot be made{where}: {error}") from error


def _arrays_for(declaration: Declaration) -> NumpyArrays:
    name, device = declaration.arrays, declaration.device
    if name not in FRAMEWORKS:
        raise AdapterError(f'unknown arrays "{name}"; the choices are: {", ".join(FRAMEWORKS)}')
    with _making_arrays(declaration):
        return FRAMEWORKS[name]() if device is None else FRAMEWORKS[name](device)


def closest(name: str, choices: list[str]) -> str | None:
    """The choice that `name` may be a misspelling of, or another library's word for."""
    parts = name.lower().split("_")
    plain = {choice.lower().replace("_", ""): choice for choice in choices}
    for spelling in (SYNONYMS.get(name, "".join(parts)), "".join(reversed(parts))):
        for close in difflib.get_close_matches(spelling, plain, n=1, cutoff=0.8):
            return plain[close]
    return None


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _parameters(function: Callable[..., Any], operands: list[str]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # Native code has no signature, so it gets the operands alone.
        return [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in operands]


class Function:
    """One operator: that which it is declared as, or else that which it is named after."""

    def __init__(self, name: str, function: Callable[..., Any], operators: dict[str, Any]) -> None:
        declaration = declaration_of(function)
        self.name = name
        self.function = function
        self.declared = declaration is not None
        self.declaration = declaration or Declaration(name)
        self.op = self.declaration.op
        if self.op not in operators:
            choices = ", ".join(operators)
            raise AdapterError(f'unknown operator "{self.op}"; the choices are: {choices}')
        operator = operators[self.op]
        self.arrays = _arrays_for(self.declaration)
        self._operands: list[str] = operator["operands"]
        self._results: list[dict[str, Any]] = list(operator["results"].values())
        self._type_attrs = {result["typed_by"] for result in self._results}
        self._computed: list[bool] | None = None  # Which results it gave the first time.
        operands = self._operands
        self._aliases: dict[str, str] = operator["aliases"]
        known = [*operator["attrs"], *self._aliases]
        parameters = _parameters(function, operands)
        if len(parameters) < len(operands) and all(p.kind != p.VAR_POSITIONAL for p in parameters):
            raise AdapterError(f"{name} must take ({', '.join(operands)}) first")
        self.attrs = []
        self.warnings = []
        self.takes_out = False
        taken = {self.meaning(parameter.name) for parameter in parameters}
        unused = [attr for attr in known if self.meaning(attr) not in taken]
        buffers = ["out"] if len(self._results) > self.declaration.in_place else []
        for parameter in parameters[len(operands) :]:
            variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if parameter.name in known:
                self.attrs.append(parameter.name)
            elif parameter.name in buffers and not variadic:
                self.takes_out = True
            elif parameter.default is parameter.empty and not variadic:
                raise AdapterError(
                    f'{name} has an unknown parameter "{parameter.name}"; '
                    f"the choices are: {', '.join(known + buffers)}"
                )
            elif not variadic and (close := closest(parameter.name, unused)):
                self.warnings.append(
                    f'The parameter "{parameter.name}" of {name} is no attribute, so it keeps its '
                    f'default; is it "{close}"?'
                )
        for alias, attr in self._aliases.items():
            if alias in self.attrs and attr in self.attrs:
                raise AdapterError(f'{name} takes both "{alias}" and "{attr}"; keep one')
        if self.declaration.arrays == "jax" and (self.takes_out or self.declaration.in_place):
            raise AdapterError(f"{name} must return its results, as JAX arrays cannot be written")

    def meaning(self, parameter: str) -> str:
        """The attribute that a parameter stands for."""
        return self._aliases.get(parameter, parameter)

    def open(self) -> None:
        with _making_arrays(self.declaration):
            self.arrays.open()

    def usable_types(self) -> list[str]:
        return [name for name, dtype in TYPES.items() if self.arrays.has_type(dtype)]

    def limits(self) -> dict[str, Any]:
        """Those declared, and those of its framework."""
        limits = {name: _plain(value) for name, value in self.declaration.limits.items()}
        if isinstance(limits.get("values"), str):
            limits["values"] = words(limits["values"])
        layout = limits.get("layout", "any")
        if isinstance(layout, dict):
            layouts = {**dict.fromkeys(self._operands, "any"), **layout}
            limits["layout"] = {name: self._possible(each) for name, each in layouts.items()}
        elif self._possible(layout) != layout:
            limits["layout"] = self._possible(layout)
        if self.declaration.arrays == "jax":
            limits["aligned"] = True
        last = self._results[-1]
        if last["indices"] and last["typed_by"] in self.attrs and "i64" not in self.usable_types():
            limits.setdefault(last["typed_by"], "i32")
        return limits

    def _possible(self, layout: Any) -> Any:
        """As much of a layout as its framework's arrays can have."""
        if self.declaration.arrays == "jax" and layout in LAYOUTS:
            return "contiguous"
        return "positive" if self.declaration.arrays == "torch" and layout == "any" else layout

    def promised(self) -> list[str]:
        """The arguments of its declaration, all of whose values it must answer."""
        names = [*self.declaration.limits, *map(str.lower, self.declaration.settings)]
        if isinstance(layouts := self.declaration.limits.get("layout"), Mapping):
            names.remove("layout")
            names += (f"layout of {operand}" for operand in layouts)
        return names

    def least_timeout(self) -> float:
        """A framework may compile or interpret a kernel on any call, most of all for a device."""
        if self.declaration.device not in (None, "cpu"):
            return 30
        return 0 if self.declaration.arrays == "numpy" else 10

    def arguments(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """The attributes that it takes, from those of a call."""
        return {
            name: TYPES[attrs[name]] if name in self._type_attrs else _frozen(attrs[name])
            for name in self.attrs
        }

    def keywords(self, attrs: dict[str, Any], out: Sequence[Any] = ()) -> dict[str, Any]:
        """Its arguments after the operands, in its framework's terms."""
        arguments = self.arguments(attrs)
        for name in self._type_attrs & arguments.keys():
            arguments[name] = self.arrays.dtype(arguments[name])
        if out:
            arguments["out"] = out[0] if len(out) == 1 else tuple(out)
        return arguments

    def __call__(self, inputs: list[np.ndarray], attrs: dict[str, Any]) -> Any:
        """For a built-in adapter, which takes NumPy's arrays and returns its results."""
        return self.function(*inputs, **self.keywords(attrs))

    def results(
        self, returned: Any, written: list[Any], dtype: np.dtype, attrs: dict[str, Any]
    ) -> list[np.ndarray | None]:
        """Of a call whose first operand has `dtype`, and which was given the buffers `written`."""
        results = results_of(returned, written, len(self._results))
        self._check_computed([result is not None for result in results])
        return [
            None if result is None else self._as_array(result, dtype, attrs, **row)
            for result, row in zip(results, [*self._results, {}])
        ]

    def _check_computed(self, computed: list[bool]) -> None:
        """A result that is None only on some paths is a slip, which would pass unseen."""
        if not any(computed):
            raise AdapterError(f"{self.name} returned None; is a return statement missing?")
        if len(computed) != len(self._results):
            return  # The judge says so.
        self._computed = self._computed or computed
        if computed != self._computed:
            raise AdapterError(f"{self.name} returns None for a result on some calls only")

    def _as_array(
        self,
        returned: Any,
        dtype: np.dtype,
        attrs: dict[str, Any],
        indices: bool = False,
        typed_by: str | None = None,
    ) -> np.ndarray:
        if type(returned) in (bool, int, float, list):  # These have no type of their own.
            usual = np.int64 if indices else dtype
            return np.array(returned, TYPES[attrs[typed_by]] if typed_by else usual)
        result = result_as_numpy(returned)
        typed = typed_by in self.attrs or typed_by in self.declaration.limits
        if indices and not typed and result.dtype.kind in "iu":
            return result.astype(np.int64, copy=False)
        if result.dtype not in TYPES.values():
            raise AdapterError(f"{self.name} returned {type(returned).__name__} of {result.dtype}")
        return result
