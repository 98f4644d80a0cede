"""Reads each faults.toml: the faults of one library, by root cause."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[1]
RUNTIMES = ROOT / "corpus/findings"  # Checked through a built-in adapter.
LIBRARIES = ROOT / "libraries"  # Checked through declarations.


@dataclass
class Fault:
    """One root cause: what one change to the library would mend."""

    name: str  # Of its reproducer too. The notes of its known-findings entries are this name.
    title: str  # What goes wrong, in a sentence with the smallest input.
    cause: str  # The file and function in the library's source, and what is wrong there.
    # A clear fault has `breaks`: the written promise, quoted, or the plain definition.
    # Any other has `doubt`: why a maintainer could decline it.
    breaks: str = ""
    doubt: str = ""
    link: str = ""  # To the promise.
    shows: str = ""  # The line in which its reproducer shows the wrong answer.
    upstream: list[str] = field(default_factory=list)  # Threads that report it.
    inherited_from: str = ""  # A library with the same code, under which it is counted.
    # Only for a runtime:
    cases: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    intermittent: bool = False

    @property
    def clear(self) -> bool:
        return bool(self.breaks)


@dataclass
class Library:
    folder: Path
    library: str
    version: str
    production: bool  # False for a reference evaluator.
    tracker: str  # Where a report goes.
    faults: list[Fault]
    setting: str = ""  # How its reproducers were run, if a report should say so.
    test_cases: int = 0  # How many cases a runtime's test fuzzes.

    @property
    def name(self) -> str:
        return self.folder.name

    def reproducer(self, fault: Fault) -> Path:
        (file,) = self.folder.glob(f"reproducers/{fault.name}.*")
        return file


def read(folder: Path) -> Library:
    table = tomllib.loads((folder / "faults.toml").read_text(encoding="utf-8"))
    faults = [Fault(**fault) for fault in table.pop("fault", [])]
    return Library(folder, **table, faults=faults)


def read_all(*parents: Path) -> list[Library]:
    return [read(file.parent) for each in parents for file in sorted(each.glob("*/faults.toml"))]
