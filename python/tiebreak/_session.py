"""Where checks run: in a test of pytest's, in a script, or in neither."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Mapping

from tiebreak._outcome import Outcome

RERUN_VARIABLE = "TIEBREAK_RERUN"


@dataclass
class Program:
    """Runs again up to a check, to be its worker where this process cannot be forked."""

    arguments: list[str]  # Of the interpreter.
    folder: str
    test: dict[str, Any] = field(default_factory=dict)  # For the pytest plug-in.
    environment: Mapping[str, str] = field(default_factory=os.environ.copy)

    def command(self) -> list[str]:
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        return [sys.executable, *flags, *self.arguments]


@dataclass
class Session:
    """The pytest plug-in replaces it, as it knows better."""

    out: Path = Path(os.environ.get("TIEBREAK_OUT") or "tiebreak-out")
    terminal: int = 2  # Standard error, where no test's capture swallows it.
    accept: bool = os.environ.get("TIEBREAK_ACCEPT") == "1"
    test: Program | None = None  # The one that is running.
    # Of the checks so far in the test or the script, by what tells one check from another.
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    # The kernels so far in the test or the script that no module has under their name.
    unnamed: list[object] = field(default_factory=list)

    def name_of(self, kernel: Any, caller: str) -> str:
        """The name under which a known-findings file keeps a kernel's entries.

        It is FILE::NAME, as for the command, or else that of the test. A test's parameters may make
        it another kernel, so they are part of either.
        """
        in_script: dict[str, Any] = {"file": caller, "name": ["check"]}
        test = self.test.test if self.test else in_script
        module = sys.modules.get(getattr(kernel, "__module__", ""))
        name = getattr(kernel, "__name__", "")
        if getattr(module, name, None) is kernel and (file := getattr(module, "__file__", None)):
            return f"{Path(file).name}::{name}" + "".join(test["name"][-1].partition("[")[1:])
        if kernel not in self.unnamed:
            self.unnamed.append(kernel)
        place = self.unnamed.index(kernel)
        return "::".join([Path(test["file"]).name, *test["name"]]) + f"#{place + 1}" * (place > 0)

    def program(self, caller: str) -> Program | None:
        """For a check that is called from the file `caller`."""
        return self.test or (_SCRIPT if caller == _SCRIPT_FILE else None)


current = Session()

# As they are on import, before a script changes its folder or its arguments.
_SCRIPT_FILE = getattr(sys.modules["__main__"], "__file__", "")
_SCRIPT = Program(list(sys.argv), os.getcwd())
if _spec := getattr(sys.modules["__main__"], "__spec__", None):
    _SCRIPT.arguments[:1] = ["-m", _spec.name]
if not os.path.isfile(_SCRIPT_FILE) or "IPython" in sys.modules:
    _SCRIPT_FILE = ""


def command_path() -> Path:
    return Path(__file__).with_name("bin") / "tiebreak"


# What _rerun.py asks of this process, if this is a second run.
_parent, _, _file = os.environ.get(RERUN_VARIABLE, "").partition(":")
rerun_request = json.loads(Path(_file).read_bytes()) if _parent == str(os.getppid()) else None
