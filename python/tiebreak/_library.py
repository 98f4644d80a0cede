"""How the built-in adapters call a library: by running source text in its own API.

An operator only chooses the text. So the few lines that `export --as issue` shows to a maintainer
are the very lines that were tested, and no adapter code stands between them and the verdict.
"""

from __future__ import annotations

import functools
import re
from typing import Any, Callable, NamedTuple

import numpy as np


class Call(NamedTuple):
    library: Library
    setup: str
    operands: dict[str, np.ndarray]
    code: str


@functools.lru_cache(maxsize=4096)
def _compiled(source: str) -> Any:
    return compile(source, "<the call>", "exec")


def keeping_result(code: str) -> str:
    """The same statements, with the value of the last line left in `result`."""
    *statements, last = code.strip().split("\n")
    return "\n".join([*statements, f"result = {last}"])


class Library:
    dry = False  # For the exporter: `run` then gives its Call, and runs nothing.

    def __init__(
        self,
        imports: str = "",
        *,
        operand: Callable[[np.ndarray], str] = lambda _: "{}",
        to_numpy: Callable[[Any], np.ndarray] = np.asarray,
        lacks: str = "(?!)",
        kept: int = 256,
    ) -> None:
        """`imports` runs once, with `np` at hand, and may also hold settings.

        `operand` gives the expression that turns an array, written {}, into the library's tensor.
        `to_numpy` turns one result back, and changes neither its type nor its shape.
        An error in whose "Type: message" the pattern `lacks` is found counts as unsupported.
        The last `kept` setups stay loaded.
        """
        self.imports = imports.strip()
        self.operand = operand
        self._to_numpy = to_numpy
        self._lacks = re.compile(lacks)
        self._names: dict[str, Any] = {"np": np}
        exec(self.imports, self._names)
        self._prepared = functools.lru_cache(maxsize=kept)(self._prepare)

    def run(self, code: str, setup: str = "", key: object = None, **operands: np.ndarray) -> Any:
        """The last line of `code` is an expression that gives the result, or a sequence of them.

        `setup` comes first and cannot see the operands. It runs again only for another `key`.
        An operator runs one call, and returns what this returns.
        """
        if self.dry:
            return Call(self, setup.strip(), operands, code)
        prepared = self._prepared(setup.strip(), key)
        if isinstance(prepared, str):
            raise NotImplementedError(prepared)
        names = {**prepared, **operands}
        lines = [f"{name} = {self.operand(x).format(name)}" for name, x in operands.items()]
        self._exec("\n".join([*lines, keeping_result(code)]), names)
        return self.as_numpy(names["result"])

    def as_numpy(self, result: Any) -> Any:
        """A sequence of one result stands for that result."""
        if not isinstance(result, (tuple, list)):
            return self._to_numpy(result)
        arrays = [None if each is None else self._to_numpy(each) for each in result]
        return arrays[0] if len(arrays) == 1 else arrays

    def _prepare(self, setup: str, _key: object) -> dict[str, Any] | str:
        """The names that it defines, or else why it is unsupported."""
        names = dict(self._names)
        try:
            self._exec(setup, names)
        except NotImplementedError as error:
            return str(error)
        return names

    def _exec(self, source: str, names: dict[str, Any]) -> None:
        try:
            exec(_compiled(source), names)
        except Exception as error:
            if found := self._lacks.search(f"{type(error).__name__}: {error}"):
                raise NotImplementedError(found[0]) from error
            raise
