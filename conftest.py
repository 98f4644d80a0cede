"""Runs the built command as a user would, in a scratch folder."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent
BUILD = Path(os.environ.get("TIEBREAK_BUILD", ROOT / "build/release"))
PACKAGE = BUILD / "python"  # The Python package, with the built command in it.
sys.path.insert(0, str(PACKAGE))


class Command:
    root = ROOT
    build = BUILD
    program = BUILD / "bin/tiebreak"

    def __call__(self, *arguments, status=0):
        """Gives all that it printed."""
        return self.run(self.program, *arguments, status=status)

    def run(self, *words, status=0):
        done = subprocess.run(
            list(map(str, words)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
        output = done.stdout.decode(errors="replace")
        assert done.returncode in (status if isinstance(status, tuple) else [status]), output
        return output

    def pytest(self, *arguments, python=sys.executable, status=0):
        """Runs a user's tests as if the package were installed."""
        words = [python, "-B", "-m", "pytest", "-p", "tiebreak._pytest", *arguments]
        return self.run("env", f"PYTHONPATH={PACKAGE}", *words, status=status)

    def script(self, source, *arguments, status=0):
        """Likewise for a user's script."""
        Path("script.py").write_text(textwrap.dedent(source))
        words = [sys.executable, "-B", *(arguments or ["script.py"])]
        return self.run("env", f"PYTHONPATH={PACKAGE}", *words, status=status)

    def reproduce(self, fault, *words):
        """A fault's reproducer must fail, and in the way that the table of faults says."""
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
        death = signal.strsignal(-done.returncode) if done.returncode < 0 else ""
        output = done.stdout + done.stderr + death
        assert done.returncode != 0, output
        assert fault.shows
        assert fault.shows in output

    def report(self, *arguments, status=0):
        self(*arguments, "--report", "report.json", status=status)
        return json.loads(Path("report.json").read_text())

    def fuzz(self, target, *flags, cases=2000, elements=300, seed=1, status=1):
        limits = ("--seed", seed, "--cases", cases, "--max-elements", elements)
        return self.report("fuzz", "--target", target, *limits, *flags, status=status)

    def adapter(self, source, name="adapter.py"):
        head = 'import numpy as np\nPROFILE = "numpy"\n'
        Path(name).write_text(head + textwrap.dedent(source), encoding="utf-8")
        return name

    def case(self, op, *inputs, name="case.json", **fields):
        tensors = [t if isinstance(t, dict) else {"dtype": "f32", "data": t} for t in inputs]
        Path(name).write_text(json.dumps({"format": 1, "op": op, "inputs": tensors, **fields}))
        return name

    def processes_left(self):
        """The others that run in the scratch folder, once those that were killed have ended."""

        def is_here(process):
            with contextlib.suppress(OSError):
                return process.name != str(os.getpid()) and (process / "cwd").samefile(".")

        for _ in range(100):
            if not (left := list(filter(is_here, Path("/proc").glob("[0-9]*")))):
                break
            time.sleep(0.1)
        return left


@pytest.fixture
def tiebreak(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Its idle threads slow each start of NumPy.
    monkeypatch.delenv("TIEBREAK_COMMAND", raising=False)
    return Command()


@pytest.fixture
def last_tie(tiebreak):
    """An adapter whose argmax takes the last tie."""
    source = """
    def argmax(x, axis):
        return x.shape[axis] - 1 - np.argmax(np.flip(x, axis), axis)
    """
    return tiebreak.adapter('TYPES = "f32 i32"\n' + textwrap.dedent(source), "last_tie.py")
