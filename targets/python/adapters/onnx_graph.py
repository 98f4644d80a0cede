"""Writes a model in ONNX's text syntax, and hands it to the runtime in use."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, Callable, Sequence

import numpy as np
import onnx

from tiebreak._library import Library

OLDEST_OPSET = 9
CHOICES = {
    # With "batch", only the first axis of each input is symbolic, as in most exported models.
    "shapes": ("static", "batch", "dynamic"),
    "indices": ("input", "constant"),
    # "values" is MaxPool with one output, and "column-major" has storage_order=1.
    "pool": ("indices", "values", "column-major"),
    "padding": ("pads", "auto", "ceil"),
}


@dataclass
class Model:
    text: str
    inputs: dict[str, np.ndarray]
    outputs: list[np.dtype]
    no_indices: bool  # The operator has a second result, which this model lacks.

    def run(self, library: Library, load: str, one: str, several: str) -> Any:
        """`load` finds the parsed `model`. `one` gives its only output, and `several` them all.

        Those two may name the inputs as {arguments}, or as a dict by {feeds}.
        """
        feeds = ", ".join(f'"{name}": {name}' for name in self.inputs)
        call = one if len(self.outputs) == 1 else several
        call = call.format(arguments=", ".join(self.inputs), feeds=f"{{{feeds}}}")
        setup = f'model = onnx.parser.parse_model("""\n{self.text}""")\n{load.strip()}'
        return library.run(call + ", None" * self.no_indices, setup, None, **self.inputs)


@dataclass
class Backend:
    run: Callable[[Model], Any] | None = None
    opset: int = 21
    shapes: str = "static"
    indices: str = "input"
    pool: str = "indices"
    padding: str = "pads"
    most_symbolic: int | None = None  # How many leading axes of an input "dynamic" makes symbolic.
    static_unpool: bool = False  # MaxUnpool takes no symbolic extent.


backend = Backend()


def use(run: Callable[[Model], Any], opset: str = "21", **forms: str) -> None:
    """Later graphs go to `run`, and are written in the forms chosen from CHOICES."""
    newest = onnx.defs.onnx_opset_version()
    if not opset.isdigit() or not OLDEST_OPSET <= int(opset) <= newest:
        raise ValueError(f"opset is from {OLDEST_OPSET} to {newest}")
    for name, form in forms.items():
        if form not in CHOICES[name]:
            raise ValueError(f"{name} is one of: {', '.join(CHOICES[name])}")
    vars(backend).update(forms, run=run, opset=int(opset))


@functools.cache
def _type_name(dtype: np.dtype) -> str:
    return onnx.TensorProto.DataType.Name(onnx.helper.np_dtype_to_tensor_dtype(dtype)).lower()


@functools.cache
def _signature(op_type: str, opset: int) -> tuple[list[set[str]], dict[str, Any]]:
    """The types that each input takes, and the default of each attribute."""
    if not onnx.defs.has(op_type, opset):
        raise NotImplementedError(f"opset {opset} has no {op_type}")
    schema = onnx.defs.get_schema(op_type, opset)
    defaults = {}
    for name, attribute in schema.attributes.items():
        default = onnx.helper.get_attribute_value(attribute.default_value)
        defaults[name] = default.decode() if isinstance(default, bytes) else default
    return [formal.types for formal in schema.inputs], defaults


@functools.cache
def _header(opset: int) -> str:
    ir_version = onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)])
    return f'<ir_version: {max(ir_version, 4)}, opset_import: ["" : {opset}]>'


def _declared(dtype: np.dtype, dims: Sequence[object], name: str) -> str:
    shape = f"[{','.join(map(str, dims))}]" if dims else ""
    return f"{_type_name(dtype)}{shape} {name}"


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    return str(list(value) if isinstance(value, (tuple, list)) else int(value))


class Graph:
    """Its inputs are the case's operands and its outputs are the results, so it stands alone."""

    def __init__(self, **operands: np.ndarray) -> None:
        self._inputs = operands
        self._types = {name: array.dtype for name, array in operands.items()}
        self._constants: list[str] = []
        self._nodes: list[str] = []
        # The symbol of each extent. Equal extents share one, and None keeps an extent static.
        self.symbols: dict[str, list[str | None]] = {
            name: [f"{name[0]}{axis}" for axis in range(array.ndim)]
            for name, array in operands.items()
        }
        if backend.indices == "constant" and "indices" in operands:
            self.constant("indices", operands["indices"], operands.pop("indices").dtype)

    def constant(self, name: str, values: Any, dtype: Any = np.int64) -> str:
        """The values are whole numbers."""
        array = np.asarray(values, dtype)
        # The syntax gives a 16-bit float by its bits.
        narrow = array.dtype.name in ("float16", "bfloat16")
        numbers = (array.view(np.uint16) if narrow else array).reshape(-1).tolist()
        listed = ", ".join(str(int(number)) for number in numbers)
        self._constants.append(f"{_declared(array.dtype, array.shape, name)} = {{{listed}}}")
        self._types[name] = array.dtype
        return name

    def node(self, outputs: str, op_type: str, *inputs: str, **attrs: Any) -> None:
        """Attributes that are None or at their default are left out.

        What the opset's schema does not allow is unsupported.
        """
        types, defaults = _signature(op_type, backend.opset)
        lacks = f"opset {backend.opset} has no {op_type}"
        if len(inputs) > len(types):
            raise NotImplementedError(f"{lacks} of {len(inputs)} inputs")
        for name, allowed in zip(inputs, types):
            if name in self._types and f"tensor({_type_name(self._types[name])})" not in allowed:
                raise NotImplementedError(f"{lacks} of {self._types[name]}")
        attrs = {k: v for k, v in attrs.items() if v is not None and v != defaults.get(k)}
        if unknown := attrs.keys() - defaults.keys():
            raise NotImplementedError(f"{lacks} with {min(unknown)}")
        listed = ", ".join(f"{name} = {_literal(value)}" for name, value in attrs.items())
        head = f"{op_type} <{listed}>" if attrs else op_type
        self._nodes.append(f"{outputs} = {head} ({', '.join(inputs)})")
        if op_type in ("Reshape", "Transpose") and inputs[0] in self._types:
            self._types[outputs] = self._types[inputs[0]]

    def run(self, rank: int, no_indices: bool = False, **outputs: Any) -> Any:
        """The outputs, each given with its type, have that rank."""
        inputs = ", ".join(_declared(x.dtype, self._dims(k), k) for k, x in self._inputs.items())
        results = ", ".join(_declared(np.dtype(t), "?" * rank, k) for k, t in outputs.items())
        lines = [_header(backend.opset), f"main ({inputs}) => ({results})"]
        if self._constants:
            lines.append(f"<{', '.join(self._constants)}>")
        lines[-1] += " {"
        lines += [*(f"  {node}" for node in self._nodes), "}"]
        assert backend.run is not None
        types = list(map(np.dtype, outputs.values()))
        return backend.run(Model("\n".join(lines), self._inputs, types, no_indices))

    def _dims(self, name: str) -> list[object]:
        count = {"static": 0, "batch": 1, "dynamic": backend.most_symbolic}[backend.shapes]
        symbolic = {symbol for each in self._inputs for symbol in self.symbols[each][:count]}
        pairs = zip(self.symbols[name], self._inputs[name].shape)
        return [symbol if symbol and symbol in symbolic else extent for symbol, extent in pairs]
