"""What a `check` or a `replay` came to, in a form that can go to another process."""

from __future__ import annotations

import warnings
from typing import NamedTuple, Sequence


class Raised(NamedTuple):
    """An exception. Those of pytest cannot be pickled."""

    module: str
    name: str
    message: str

    @staticmethod
    def of(error: BaseException) -> Raised:
        return Raised(type(error).__module__, type(error).__qualname__, str(error))

    def error(self) -> BaseException:
        kinds = [BaseException]
        for kind in kinds:
            if (kind.__module__, kind.__qualname__) == (self.module, self.name):
                return kind(self.message)
            kinds += type.__subclasses__(kind)
        return RuntimeError(f"{self.name}: {self.message}")


class Outcome(NamedTuple):
    text: str = ""
    warnings: Sequence[str] = ()
    raised: Sequence[str] | None = None  # The fields of a Raised.

    def deliver(self) -> None:
        __tracebackhide__ = True
        if self.raised:
            raise Raised(*self.raised).error()
        print(self.text, end="")
        for warning in self.warnings:
            warnings.warn(f"tiebreak: {warning}", stacklevel=4)
