"""Times `tiebreak.check`, in one build of the package or beside another, and `tiebreak::Check`."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

FEW, MANY = 1000, 21000  # Cases. The difference leaves out what a check costs once.
SMALL = {"types": "f32", "rank": 2, "axis": -1, "length": range(1, 65), "rows": range(1, 5)}
KERNELS = {"numpy": "NumPy", "torch": "torch", "allocating": "torch, with torch.empty"}


def _measure(kind: str) -> dict[str, float]:
    """In a process of its own, with the package to measure on its path."""
    import tiebreak

    def kernel(x: Any) -> Any:
        return x.argmax(1)

    def allocating(x: Any) -> Any:
        return torch.argmax(x, 1, out=torch.empty(len(x), dtype=torch.int64))

    if kind != "numpy":
        import torch
    limits: dict[str, Any] = {**SMALL, "arrays": "numpy" if kind == "numpy" else "torch"}
    declared = tiebreak.kernel("argmax", **limits)(allocating if kind == "allocating" else kernel)

    def seconds(cases: int) -> float:
        start = time.perf_counter()
        tiebreak.check(declared, cases=cases)
        return time.perf_counter() - start

    seconds(FEW)
    few, many = seconds(FEW), seconds(MANY)
    rate = (MANY - FEW) / (many - few)
    return {"rate": rate, "start": few - FEW / rate}


def _crash_seconds() -> dict[str, float]:
    import tiebreak

    limits: dict[str, Any] = {**SMALL, "length": range(1, 4097)}
    declare = tiebreak.kernel("argmax", **limits)
    start = time.perf_counter()
    try:
        tiebreak.check(declare(lambda x: os.abort() if x.shape[1] > 100 else x.argmax(1)))
    except AssertionError as failure:
        if "[1, 101]" in str(failure):
            return {"seconds": time.perf_counter() - start}
    raise SystemExit("the crash was not shrunk")


def _in_a_process(package: Path, kind: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        output = subprocess.check_output(
            [sys.executable, "-B", "-W", "ignore", __file__, kind],
            cwd=scratch,
            env={**os.environ, "PYTHONPATH": str(package.absolute())},
        )
    return json.loads(output.splitlines()[-1])


def check_lines(package: Path, against: Path | None, rounds: int) -> list[str]:
    """Each package is the `python` folder of a build. The two take turns."""
    lines = []
    for kind, name in KERNELS.items():
        runs = [[_in_a_process(p, kind) for p in (package, against) if p] for _ in range(rounds)]
        rate, start = (statistics.median(run[0][key] for run in runs) for key in ("rate", "start"))
        line = f"check on {name}: {rate:,.0f} small cases/s, after {start:.2f} s"
        if against:
            ratios = [ours["rate"] / theirs["rate"] for ours, theirs in runs]
            line += f"; {statistics.median(ratios):.2f} of the other build, worst {min(ratios):.2f}"
        lines.append(line)
    seconds = _in_a_process(package, "crash")["seconds"]
    return [*lines, f"check of a NumPy kernel that crashes, with shrinking: {seconds:.1f} s"]


def cpp_check_lines(program: Path, rounds: int) -> list[str]:
    def compile_seconds(compiler: str, source: str) -> float:
        headers = Path(__file__).parent.parent / "include"
        command = [
            compiler,
            "-std=c++17",
            "-O2",
            f"-I{headers}",
            "-xc++",
            "-c",
            "-",
            "-o",
            os.devnull,
        ]
        start = time.perf_counter()
        subprocess.run(command, input=source, text=True, check=True)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as scratch:
        lines = subprocess.check_output([program.absolute()], cwd=scratch, text=True).splitlines()
    included = "#include <tiebreak/check.h>\n"
    used = "int f(float*, int); bool g() { tiebreak::Plugin p; p.Argmax(f); return Check(p).ok; }"
    for compiler in ("g++", "clang++"):
        empty, alone, whole = (
            statistics.median(compile_seconds(compiler, source) for _ in range(rounds))
            for source in ("", included, included + used)
        )
        added = f"{alone - empty:.2f} s, and with one Check {whole - empty:.2f} s"
        lines.append(f"tiebreak/check.h adds to {compiler} -O2: {added}")
    return lines


if __name__ == "__main__":
    print(json.dumps(_crash_seconds() if sys.argv[1] == "crash" else _measure(sys.argv[1])))
