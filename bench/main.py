"""Times the kernels beside NumPy, PyTorch and ONNX Runtime, and the fuzzer itself."""

from __future__ import annotations

import argparse
import dataclasses
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import presentation
import workloads
from measure import Row, measure
from peers import VERSIONS


def fuzz_rate(command: Path, target: str, scratch: Path) -> float:
    """Small cases a second."""
    report = scratch / "report.json"
    limits = ["--max-elements", "256", "--time", "5", "--seed", "1", "--python", sys.executable]
    words = [str(command), "fuzz", "--target", target, *limits, "--report", str(report)]
    subprocess.run(words, check=True, capture_output=True, cwd=scratch)
    results = json.loads(report.read_text())
    return results["cases"] / results["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="the workloads with this in their name"
    )
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 21), metavar="N")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("tiebreak-out"),
        metavar="DIR",
        help="for bench.md, .json and .svg",
    )
    flags = parser.parse_args()
    chosen = [workload for workload in workloads.ALL if flags.only in workload.name]
    if not chosen:
        parser.error("the workloads are: " + "; ".join(w.name for w in workloads.ALL))

    lines: list[str] = []

    def say(*texts: str) -> None:
        lines.extend(texts)
        print(*texts, sep="\n", flush=True)

    rows: dict[str, Row] = {}
    with tempfile.TemporaryDirectory() as folder:
        say(presentation.table_head())
        for workload in chosen:
            row = measure(workload, flags.bin / "kernel_bench", Path(folder), flags.rounds)
            rows[row.name] = row
            say(presentation.table_row(row))
        if flags.only:
            return
        targets = ("highway", f"highway:{row.isa}", "numpy")
        rates = {
            target: fuzz_rate(flags.bin / "tiebreak", target, Path(folder)) for target in targets
        }

    headline = [rows[workload.name] for workload in workloads.HEADLINE]
    geomean = statistics.geometric_mean(row.ratio() for row in headline)
    say("", f"on {row.isa}; " + ", ".join(f"{peer} {v}" for peer, v in VERSIONS.items()))
    say(*presentation.goals(rows))
    say("fuzzing, cases/s: " + ", ".join(f"{t} {rate:,.0f}" for t, rate in rates.items()))
    say(f"geomean vs best peer: {geomean:.2f}")

    flags.out.mkdir(parents=True, exist_ok=True)
    results = {"geomean": geomean, "versions": VERSIONS, "cases_per_second": rates}
    results["rows"] = [dataclasses.asdict(row) for row in rows.values()]
    (flags.out / "bench.json").write_text(json.dumps(results, indent=1) + "\n")
    (flags.out / "bench.md").write_text("\n".join(lines) + "\n")
    (flags.out / "bench.svg").write_text(presentation.chart(headline))


if __name__ == "__main__":
    main()
