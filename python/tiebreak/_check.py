"""`tiebreak.check` and `tiebreak.replay`: a run of the command as an assertion."""

from __future__ import annotations

import hashlib
import json
import os
import pprint
import re
import tempfile
import textwrap
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from tiebreak._declaration import declaration_of

DEFAULT_SEED = 1
LONGEST_PASTED_CASE = 3000  # Characters; a longer one is pasted as its path.


@dataclass
class Session:
    """What the pytest plug-in knows better."""

    root: Path = Path()
    terminal: int = 2  # Standard error, where no test's capture swallows it.
    accept: bool = False


session = Session()


def check(
    kernel: Callable[..., Any],
    seconds: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    known: str | os.PathLike[str] | None = None,
    *,
    timeout: float | None = None,
) -> None:
    """Raises AssertionError, with the smallest failing input, unless the kernel is right.

    By default it runs until its plan has covered the whole declaration. With `seconds` or `cases`
    it stops there, and warns of what is left. Without `seconds` the seed is fixed, so every run
    makes the same calls. Faults in the `known` file are excused, and `timeout` is how long a small
    call may take. Cases that failed this test before come first.

    A run that tested too little fails too. A declaration that cannot be used is a ValueError.
    """
    __tracebackhide__ = True
    subject = _Subject(kernel)
    shared = _flags(known=known, timeout=timeout)
    accepting = session.accept and known is not None
    past = sorted(subject.folder.glob("*.json"))
    if past and not accepting:
        replayed = subject.run("replay", *past, *shared)
        if any(Path(finding["case"]) in past for finding in replayed.report["findings"]):
            raise AssertionError(subject.failure(replayed, "still fails on an earlier input"))
    if seconds is None:
        seed = DEFAULT_SEED if seed is None else seed
    bounds = _flags(time=seconds, cases=cases, seed=seed)
    if seconds is None and cases is None:
        bounds.append("--plan")
    fuzzed = subject.run("fuzz", *bounds, *shared, *["--accept"] * accepting)
    if fuzzed.report["status"] > (1 if accepting else 0):
        raise AssertionError(subject.failure(fuzzed, "is wrong"))
    print(fuzzed.text, end="")
    for warning in fuzzed.report["targets"][0]["warnings"]:
        warnings.warn(f"tiebreak: {warning}", stacklevel=2)


def replay(kernel: Callable[..., Any], case: dict[str, Any] | str | os.PathLike[str]) -> None:
    """Raises AssertionError unless the kernel is right on a case file, its content or a folder."""
    __tracebackhide__ = True
    subject = _Subject(kernel)
    with tempfile.TemporaryDirectory(prefix="tiebreak-") as scratch:
        path = Path(scratch, "case.json") if isinstance(case, dict) else Path(case).absolute()
        if isinstance(case, dict):
            path.write_text(json.dumps(case))
        replayed = subject.run("replay", path)
    if replayed.report["status"] != 0:
        raise AssertionError(subject.failure(replayed, "is wrong", paste=False))


def _flags(**values: object) -> list[str]:
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


class _Subject:
    """A kernel in the test that is running."""

    def __init__(self, kernel: Callable[..., Any]) -> None:
        declaration = declaration_of(kernel)
        if declaration is None:
            raise TypeError('declare the function first, as in @tiebreak.kernel("argmax")')
        self._kernel = kernel
        # A lambda has no name of its own, and the wrapper's is no use.
        name = getattr(getattr(kernel, "__wrapped__", None), "__name__", "")
        self._name = name if name.isidentifier() else "kernel"
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        digest = hashlib.sha256(ascii((test, self._name, declaration.op)).encode()).hexdigest()
        label = re.sub(r"\W+", "_", test.rpartition("::")[2] or self._name, flags=re.ASCII)
        self.folder = (session.root / "tiebreak-out" / f"{label[:80]}-{digest[:8]}").absolute()

    def run(self, *arguments: object) -> Any:
        __tracebackhide__ = True
        # Not before now: pytest imports this package in every run, and NumPy is slow to load.
        from tiebreak._caller import run

        return run(self._kernel, self._name, list(arguments), self.folder, session.terminal)

    def failure(self, finished: Any, verdict: str, paste: bool = True) -> str:
        findings = finished.report["findings"]
        if not findings:
            return f"{self._name} was not tested enough to pass\n{finished.text}"
        signatures = ", ".join(finding["signature"] for finding in findings)
        parts = [f"{self._name} {verdict}: {signatures}\n{finished.text}"]
        if paste:
            parts.append("A test to paste:\n" if len(findings) == 1 else "Tests to paste:\n")
            parts += (self._test_of(Path(finding["case"])) for finding in findings)
        return "\n".join(parts)

    def _test_of(self, path: Path) -> str:
        text = path.read_text(encoding="utf-8")
        case = json.loads(text)
        case.pop("why", None)
        inline = len(text) <= LONGEST_PASTED_CASE and '"npy"' not in text
        literal = pprint.pformat(
            case if inline else str(path), width=84, compact=True, sort_dicts=False
        )
        name = re.sub(r"\W+", "_", path.stem)
        return (
            f"def test_{name}():\n    case = {textwrap.indent(literal, ' ' * 11).lstrip()}\n"
            f"    tiebreak.replay({self._name}, case)\n"
        )
