"""A run of the benchmark, and the files that it leaves."""

from __future__ import annotations

import dataclasses
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import bridge
import presentation
import record
import serving
import workloads
from check_rate import check_lines, cpp_check_lines
from grid import CELLS, Cell
from heat_map import heat_map
from judging import judging_lines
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


def _listed(lines: list[str]) -> list[str]:
    """As a Markdown list, in which an indented line belongs to the one before."""
    return [f"  - {line.strip()}" if line.startswith(" ") else f"- {line}" for line in lines]


class Suite:
    def __init__(self, programs: Path, avx2: bool, rounds: int, against: Path | None) -> None:
        self._against = against and against / "python"
        self._programs = programs
        self._module = bridge.load(programs, avx2)
        self._rounds = rounds
        self._lines: list[str] = []
        self._sections: dict[str, list[str]] = {}  # For docs/benchmarks.md.
        self._picture = ""

    def run_some(self, text: str) -> bool:
        """False if no name has that text."""
        if text == "check":
            self._time_check()
            return True
        if text == "judge":
            self._time_judge()
            return True
        listed = [workload for workload in workloads.ALL if text in workload.name]
        cells = [c for c in CELLS if text.startswith("grid") and text in c.workload().name]
        served = [workload for workload in serving.ALL if text in workload.name]
        if listed or cells:
            self._table(listed)
            self._say(*presentation.grid_summary(self._grid(cells, shown=True)))
        if served:
            self._serving(served)
        return bool(listed or cells or served)

    def run_all(self, out: Path) -> None:
        rows = self._table(workloads.ALL)
        served = self._serving(serving.ALL)
        cells = self._grid(CELLS, shown=False)
        isa = self._module.IsaName().decode()
        with tempfile.TemporaryDirectory() as scratch:
            rates = {
                target: fuzz_rate(self._programs / "tiebreak", target, Path(scratch))
                for target in ("highway", f"highway:{isa}", "numpy")
            }
        self._time_check()
        self._time_judge()
        headline = [rows[workload.name] for workload in workloads.HEADLINE]
        geomean = statistics.geometric_mean(row.ratio() for row in headline)
        of_grid = [
            f"on {isa}; " + ", ".join(f"{peer} {v}" for peer, v in VERSIONS.items()),
            *presentation.grid_summary(cells),
        ]
        of_rows = [
            *presentation.summary(rows),
            "fuzzing, cases/s: " + ", ".join(f"{t} {rate:,.0f}" for t, rate in rates.items()),
            f"the first nine rows: {presentation.spread(headline)}",
        ]
        of_served = presentation.serving_summary(served)
        self._say("", *of_grid, *of_rows, *of_served, f"geomean vs best peer: {geomean:.2f}")
        grid = [*presentation.grid_table(cells), "", *_listed(of_grid)]
        if isa == "avx2":
            self._sections |= {
                "grid": grid,
                "shapes": [*presentation.short_table(rows.values()), "", *_listed(of_rows)],
                "serving": [*presentation.serving_table(served), "", *_listed(of_served)],
            }
        else:
            self._sections["other"] = grid + _listed(of_rows + of_served)
        self._picture = heat_map({cell: row.ratio() for cell, row in cells.items()})
        results = {"geomean": geomean, "versions": VERSIONS, "cases_per_second": rates}
        results["rows"] = [dataclasses.asdict(row) for row in (rows | served).values()]
        results["grid"] = [dataclasses.asdict(c) | dataclasses.asdict(r) for c, r in cells.items()]
        out.mkdir(parents=True, exist_ok=True)
        (out / "bench.json").write_text(json.dumps(results, indent=1) + "\n")
        (out / "bench.md").write_text("\n".join(self._lines) + "\n")
        (out / "bench.svg").write_text(self._picture)

    def record(self, command: str) -> None:
        """What has been measured replaces those parts of docs/benchmarks.md."""
        record.record(self._sections, command, self._module.IsaName().decode())
        if "grid" in self._sections:
            (record.DOCS / "bench.svg").write_text(self._picture)

    def _time_check(self) -> None:
        start = len(self._lines)
        self._say(*cpp_check_lines(self._programs / "cpp_check", self._rounds))
        self._say(*check_lines(self._programs.parent / "python", self._against, self._rounds))
        self._sections["check"] = _listed(self._lines[start:])

    def _time_judge(self) -> None:
        start = len(self._lines)
        for line in judging_lines(self._module, self._rounds):
            self._say(line)
        self._sections["judge"] = self._lines[start:]

    def _say(self, *lines: str) -> None:
        self._lines.extend(lines)
        for line in lines:
            print(line, flush=True)

    def _table(self, listed: list[workloads.Workload]) -> dict[str, Row]:
        self._say(presentation.table_head())
        rows = {}
        for workload in listed:
            rows[workload.name] = measure(workload, self._module, self._rounds, most_threads=2)
            self._say(presentation.table_row(rows[workload.name]))
        return rows

    def _serving(self, listed: list[workloads.Workload]) -> dict[str, Row]:
        rows = {w.name: measure(w, self._module, self._rounds, most_threads=1) for w in listed}
        self._say("", *presentation.serving_table(rows))
        return rows

    def _grid(self, cells: list[Cell], shown: bool) -> dict[Cell, Row]:
        rows = {}
        for cell in cells:
            rows[cell] = measure(cell.workload(), self._module, self._rounds, most_threads=1)
            if shown:
                self._say(presentation.table_row(rows[cell]))
            elif len(rows) % 100 == 1:
                print(f"the grid: cell {len(rows)} of {len(cells)}", file=sys.stderr)
        return rows
