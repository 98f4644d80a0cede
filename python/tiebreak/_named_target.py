"""`tiebreak.replay` on a target that the command loads by its name."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tiebreak._session import command_path


def replay_named(target: str, case: Path, flags: list[str]) -> None:
    __tracebackhide__ = True
    with tempfile.TemporaryDirectory(prefix="tiebreak-") as scratch:
        report = Path(scratch, "report.json")
        words = [command_path(), "replay", case, f"--target={target}", *flags]
        done = subprocess.run(
            [*map(str, words), "--out", scratch, "--report", str(report)],
            env={"TIEBREAK_PYTHON": sys.executable, **os.environ},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        findings = json.loads(report.read_bytes())["findings"] if report.exists() else []
    # The command that it offers may name a file that is about to go.
    text = re.sub(r"^  replay .*\n", "", done.stdout, flags=re.MULTILINE)
    # A module that is imported only in the call is part of loading too.
    unloaded = ("ImportError:", "ModuleNotFoundError:")
    if faults := [f["signature"] for f in findings if not f["detail"].startswith(unloaded)]:
        raise AssertionError(f"{os.path.basename(target)} is wrong: {', '.join(faults)}\n{text}")
    if done.returncode != 0:
        raise ValueError(f"{target} could not be tested\n{text}")
