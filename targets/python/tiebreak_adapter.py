"""What an adapter module means: which functions are targets, and how each is called."""

from __future__ import annotations

import contextlib
import difflib
import importlib
import importlib.util
import inspect
import itertools
import os
import sys
from types import ModuleType
from typing import Any, Callable

import numpy as np

TYPES: dict[str, np.dtype] = {}  # Those that this interpreter has.
USUAL_TYPES: list[str] = []  # For an adapter that names none.
SETTINGS = ["PROFILE", "TYPES", "INDEX_TYPES", "MAX_ELEMENTS", "COMPILES", "VARIANTS", "VERSION"]
SYNONYMS = {"dim": "axis", "dims": "axes", "reduce": "reduction", "kernel_size": "window"}


def load_types(table: dict[str, Any]) -> None:
    with contextlib.suppress(ImportError):
        importlib.import_module("ml_dtypes")  # It teaches NumPy more names.
    for name, row in table.items():
        with contextlib.suppress(TypeError):
            TYPES[name] = np.dtype(row["numpy"])
    USUAL_TYPES[:] = [name for name, row in table.items() if row["format_1"]]


class AdapterError(Exception):
    """The adapter loads, but does not keep to the conventions."""


def load_module(name_or_path: str) -> ModuleType:
    """A user's file is loaded as a script would be, with its folder first on the path."""
    if not name_or_path.endswith(".py"):
        return importlib.import_module(name_or_path)
    sys.path.insert(0, os.path.dirname(os.path.abspath(name_or_path)))
    spec = importlib.util.spec_from_file_location("tiebreak_user_adapter", name_or_path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _closest(name: str, choices: list[str]) -> str | None:
    """The choice that `name` may be a misspelling of, or another library's word for."""
    words = name.lower().split("_")
    plain = {choice.lower().replace("_", ""): choice for choice in choices}
    for spelling in (SYNONYMS.get(name, "".join(words)), "".join(reversed(words))):
        for close in difflib.get_close_matches(spelling, plain, n=1, cutoff=0.8):
            return plain[close]
    return None


class Function:
    """One operator. `operator` is its row of the operator table."""

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        operator: dict[str, Any],
        declared: dict[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.declared = declared or {}  # What `tiebreak.kernel` was told.
        self.function = function
        self._hold_indices: list[bool] = list(operator["results"].values())
        operands: list[str] = operator["operands"]
        known = operator["attrs"] + (["axis"] if "axes" in operator["attrs"] else [])
        parameters = list(inspect.signature(function).parameters.values())
        if len(parameters) < len(operands):
            raise AdapterError(f"{name} must take ({', '.join(operands)}) first")
        self.attrs = []
        self.warnings = []
        names = {parameter.name for parameter in parameters}
        taken = names | ({"axis", "axes"} if names & {"axis", "axes"} else set())
        unused = [attr for attr in known if attr not in taken]
        for parameter in parameters[len(operands) :]:
            variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if parameter.name in known:
                self.attrs.append(parameter.name)
            elif parameter.default is parameter.empty and not variadic:
                raise AdapterError(
                    f'{name} has an unknown parameter "{parameter.name}"; '
                    f"the choices are: {', '.join(known) or '(none)'}"
                )
            elif not variadic and (close := _closest(parameter.name, unused)):
                self.warnings.append(
                    f'The parameter "{parameter.name}" of {name} is no attribute, so it keeps its '
                    f'default; is it "{close}"?'
                )
        self.one_axis = "axes" in known and "axis" in self.attrs
        if self.one_axis and "axes" in self.attrs:
            raise AdapterError(f'{name} takes both "axis" and "axes"; keep one')

    def arguments(self, rank: int, attrs: dict[str, Any]) -> dict[str, Any]:
        """The keyword arguments for a case's attributes, with defaults spelt out."""
        arguments = {}
        for name in self.attrs:
            value = attrs["axes" if name == "axis" and self.one_axis else name]
            if name == "axis" and self.one_axis:
                value = 0 if value is None else value[0]
            elif name == "axes" and value is None:
                value = tuple(range(rank))
            elif name in ("stride", "dilation") and not value:
                value = (1,) * rank
            elif name == "padding":
                value = tuple(map(tuple, value))
            elif name in ("dtype", "index_dtype"):
                value = TYPES[value]
            elif isinstance(value, list):
                value = tuple(value)
            arguments[name] = value
        return arguments

    def __call__(self, inputs: list[np.ndarray], attrs: dict[str, Any]) -> list[np.ndarray]:
        returned = self.function(*inputs, **self.arguments(inputs[0].ndim, attrs))
        several = len(self._hold_indices) > 1 and isinstance(returned, (tuple, list))
        return [
            self._as_array(result, indices, inputs[0].dtype, attrs)
            for result, indices in zip(
                returned if several else [returned], [*self._hold_indices, False]
            )
        ]

    def _as_array(
        self, returned: Any, indices: bool, dtype: np.dtype, attrs: dict[str, Any]
    ) -> np.ndarray:
        if returned is None:
            raise AdapterError(f"{self.name} returned None; is a return statement missing?")
        if type(returned) in (bool, int, float, list):  # These have no type of their own.
            dtype = TYPES[attrs["dtype"]] if "dtype" in attrs else dtype
            return np.array(returned, TYPES[attrs.get("index_dtype", "i64")] if indices else dtype)
        result = np.asarray(returned)
        if indices and "index_dtype" not in self.attrs and result.dtype.kind in "iu":
            return result.astype(np.int64, copy=False)
        if result.dtype not in TYPES.values():
            raise AdapterError(f"{self.name} returned {type(returned).__name__} of {result.dtype}")
        return result


def _find_functions(module: ModuleType, operators: dict[str, Any]) -> dict[str, Function]:
    """Those declared with `tiebreak.kernel`, and those named after an operator of format 1."""
    functions: dict[str, Function] = {}
    names = dict.fromkeys([*vars(module), *(op for op in operators if operators[op]["format_1"])])
    for name in names:
        value = getattr(module, name, None)
        if not callable(value):
            continue
        declared = inspect.getattr_static(value, "_tiebreak", None)
        if declared is None and not operators.get(name, {}).get("format_1"):
            continue
        op = declared["op"] if declared else name
        if op not in operators:
            raise AdapterError(f'unknown operator "{op}"; the choices are: {", ".join(operators)}')
        if op in functions and functions[op].function is not value:
            raise AdapterError(f"both {functions[op].name} and {name} are {op}; keep one")
        functions[op] = Function(name, value, operators[op], declared)
    return functions


class Adapter:
    def __init__(
        self, module: ModuleType, operators: dict[str, Any], options: dict[str, str], variant: int
    ) -> None:
        self.module = module
        varied = {k: v for k, v in getattr(module, "VARIANTS", {}).items() if k not in options}
        self._variants = [
            dict(zip(varied, map(str, values))) for values in itertools.product(*varied.values())
        ]
        self._configure({**options, **self._variants[variant]})
        self.functions = _find_functions(module, operators)
        bare = [name for name, operator in operators.items() if operator["format_1"]]
        if not self.functions:
            raise AdapterError(f"it defines no operator; the choices are: {', '.join(bare)}")
        usual = getattr(module, "PROFILE", "strict")
        profiles = {str(f.declared.get("PROFILE", usual)) for f in self.functions.values()}
        if len(profiles) > 1:
            raise AdapterError(f"a file has one profile, not {' and '.join(sorted(profiles))}")
        (self._profile,) = profiles
        for variable in ("TYPES", "INDEX_TYPES"):
            by_operator = getattr(module, variable, None)
            for key in by_operator if isinstance(by_operator, dict) else ():
                if key != "*" and key not in operators:
                    choices = ", ".join(["*", *operators])
                    raise AdapterError(
                        f'{variable} has an unknown key "{key}"; the choices are: {choices}'
                    )
        self._warnings = [text for f in self.functions.values() for text in f.warnings]
        self._warnings += self._misspellings(bare)

    def abilities(self) -> dict[str, Any]:
        return {
            "profile": self._profile,
            "version": str(getattr(self.module, "VERSION", "")),
            "COMPILES": str(getattr(self.module, "COMPILES", "never")),
            "MAX_ELEMENTS": max(getattr(self.module, "MAX_ELEMENTS", sys.maxsize), 1),
            "variants": self._variants,
            "warnings": self._warnings,
            "loadable_types": list(TYPES),
            "ops": {
                name: {
                    "attrs": function.attrs,
                    "one_axis": function.one_axis,
                    "TYPES": self._types("TYPES", name, USUAL_TYPES),
                    "INDEX_TYPES": self._types("INDEX_TYPES", name, ["i32", "i64"]),
                }
                for name, function in self.functions.items()
            },
        }

    def _types(self, variable: str, op: str, default: list[str]) -> list[str]:
        declared: Any = getattr(self.module, variable, default)
        declared = self.functions[op].declared.get(variable, declared)
        if isinstance(declared, dict):
            declared = declared.get(op, declared.get("*", default))
        return declared.split() if isinstance(declared, str) else [str(name) for name in declared]

    def _configure(self, options: dict[str, str]) -> None:
        configure = getattr(self.module, "configure", lambda: None)
        known = inspect.signature(configure).parameters
        for name in options:
            if name not in known:
                choices = ", ".join(known) or "(none)"
                raise AdapterError(f'unknown option "{name}"; the choices are: {choices}')
        configure(**options)

    def _misspellings(self, operators: list[str]) -> list[str]:
        defined = vars(self.module)
        used = {function.name for function in self.functions.values()}
        missing = [name for name in operators if name not in self.functions]
        unset = [name for name in SETTINGS if name not in defined]
        warnings = []
        for name, value in defined.items():
            if name.startswith("_") or name in used or name in SETTINGS:
                continue
            if inspect.isfunction(value) and value.__module__ == self.module.__name__:
                if close := _closest(name, missing):
                    warnings.append(
                        f"{name} is not an operator, so it is not tested; is it {close}?"
                    )
            elif isinstance(value, (str, int, list, tuple, dict)) and (
                close := _closest(name, unset)
            ):
                warnings.append(f"{name} is not a setting, so it has no effect; is it {close}?")
        return warnings
