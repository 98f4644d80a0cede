"""The table and the summary."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterable

import serving
import workloads
from grid import OPS, Cell
from measure import Row
from peers import PEERS

LONG_ROW = 32000
COLUMNS = ["Read", "tiebreak", *PEERS, "Ratio", "2 threads", "Best peer, 2"]


def _line(label: str, cells: list[str]) -> str:
    padded = (cell.rjust(max(len(title), 6)) for cell, title in zip(cells, COLUMNS))
    return f"| {label:<48} | {' | '.join(padded)} |"


def _figure(value: float) -> str:
    return f"{value:.{0 if value >= 10 else 1 if value >= 1 else 2}f}"


def table_head() -> str:
    rule = ["-" * (max(len(title), 6) - 1) + ":" for title in COLUMNS]
    return _line("GB/s of input", COLUMNS) + "\n" + _line("-" * 48, rule)


def table_row(row: Row) -> str:
    alone = [_figure(row.speed(w)) if w in row.seconds[1] else "" for w in ("read", "ours", *PEERS)]
    paired = ["", ""]
    if row.seconds[2]:
        paired = [_figure(row.speed("ours", 2)), _figure(row.best_peer(2))]
    return _line(row.name, [*alone, f"{row.ratio():.2f}", *paired])


def short_table(rows: Iterable[Row]) -> list[str]:
    """With only the best peer of each row."""
    lines = ["| GB/s of input | Read | tiebreak | Best peer | Ratio | Ours on 2 threads |"]
    lines.append("|---|--:|--:|--:|--:|--:|")
    for row in rows:
        best = _best_peer(row)
        read, ours, theirs = (_figure(row.speed(who)) for who in ("read", "ours", best))
        paired = _figure(row.speed("ours", 2)) if row.seconds[2] else ""
        cells = [row.name, read, ours, f"{theirs}, {best}", f"{row.ratio():.2f}", paired]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def serving_table(rows: dict[str, Row]) -> list[str]:
    """In microseconds, since some of these calls read little of their input."""
    lines = ["| µs for a call | tiebreak | Best peer | Ratio | Against PyTorch |"]
    lines.append("|---|--:|--:|--:|--:|")
    for row in rows.values():
        best = _best_peer(row)
        ours, theirs = (_figure(1e6 * row.seconds[1][who]) for who in ("ours", best))
        ratios = f"{row.ratio():.2f} | {_against_torch(row):.2f}"
        lines.append(f"| {row.name} | {ours} | {theirs}, {best} | {ratios} |")
    return lines


def serving_summary(rows: dict[str, Row]) -> list[str]:
    lines = []
    for kernel, listed in serving.BY_KERNEL.items():
        chosen = [rows[workload.name] for workload in listed]
        lines.append(f"{kernel}: {spread(chosen)}")
        if kernel == "grouped_top_k":
            lines.append(f"  against PyTorch: {spread(chosen, _against_torch)}")
    return lines


def _best_peer(row: Row) -> str:
    return max((peer for peer in PEERS if peer in row.seconds[1]), key=row.speed)


def _against_torch(row: Row) -> float:
    return row.speed("ours") / row.speed("PyTorch")


def grid_table(cells: dict[Cell, Row]) -> list[str]:
    """Needs the whole grid."""
    lines = ["| Ratio | Cells | Geometric mean | Median | Worst | Slower |"]
    lines.append("|---|--:|--:|--:|--:|--:|")
    for op in OPS:
        whole = [cell for cell in cells if cell.op == op]
        parts = {
            op: whole,
            "of which f32": [c for c in whole if c.dtype == "f32"],
            "of which f32 rows": [c for c in whole if c.dtype == "f32" and c.inner == 1],
            "of which 64-bit": [c for c in whole if c.dtype.endswith("64")],
        }
        for name, part in parts.items():
            ratios = [cells[cell].ratio() for cell in part]
            mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
            figures = f"{len(ratios)} | {mean:.1f} | {median:.1f} | {min(ratios):.2f}"
            lines.append(f"| {name} | {figures} | {sum(ratio < 1 for ratio in ratios)} |")
    return lines


def spread(rows: Iterable[Row], measure: Callable[[Row], float] = Row.ratio) -> str:
    ranked = sorted(rows, key=measure)
    figures = [measure(row) for row in ranked]
    mean, median = statistics.geometric_mean(figures), statistics.median(figures)
    worst = f"worst of {len(figures)} {figures[0]:.2f} ({ranked[0].name})"
    return f"geomean {mean:.2f}, median {median:.2f}, {worst}"


def grid_summary(cells: dict[Cell, Row]) -> list[str]:
    lines = []
    for op in OPS:
        rows = [row for cell, row in cells.items() if cell.op == op]
        slower = sum(row.ratio() < 1 for row in rows)
        if rows:
            lines.append(f"grid of {op} against the best peer: {spread(rows)}; {slower} slower")
        for large, where in ((False, "in the cache"), (True, "from memory")):
            long = [
                row
                for cell, row in cells.items()
                if (cell.op, cell.large, cell.inner) == (op, large, 1) and cell.length >= LONG_ROW
            ]
            if long:
                shares = spread(long, Row.share_of_read)
                lines.append(f"  rows of {LONG_ROW:,} or more {where}, against the read: {shares}")
    return lines


def summary(rows: dict[str, Row]) -> list[str]:
    """Needs every listed workload."""

    def of(chosen: list[workloads.Workload]) -> list[Row]:
        return [rows[workload.name] for workload in chosen]

    def against_numpy(row: Row) -> float:
        return row.speed("ours") / row.speed("NumPy")

    def against_random(row: Row) -> float:
        return row.speed("ours") / rows[row.name.rpartition(", ")[0]].speed("ours")

    slower = [name for name, row in rows.items() if row.ratio() < 1]
    patterned = [row for name, row in rows.items() if name.endswith(tuple(workloads.PATTERNS))]
    patterned = [row for row in patterned if not row.name.startswith("argmax")]
    last = [rows[a].speed("ours") / rows[b].speed("ours") for a, b in workloads.LAST_TIES.items()]
    large, small = rows[workloads.LONG.name].seconds[1], rows[workloads.TENTH.name].seconds[1]
    growth = {who: large[who] / small[who] for who in ("ours", "read")}
    hungriest = max((r for r in rows.values() if not r.name.startswith("sort")), key=_temporary)
    return [
        f"argmax at the shapes of models: {spread(of(workloads.MODELS))}",
        f"top_k: {spread(of(workloads.TOP_K))}",
        f"  long rows, against the read: {spread(of(workloads.LONG_TOP_K), Row.share_of_read)}",
        f"sort, against NumPy: {spread(of(workloads.SORTS), against_numpy)}",
        f"patterned rows, against random ones: {spread(patterned, against_random)}",
        f"slower than the best peer: {'; '.join(slower) or 'none'}",
        f"last tie against first: {', '.join(f'{share:.0%}' for share in last)}",
        f"ten times the data: {growth['ours']:.1f} times the time; the read, {growth['read']:.1f}",
        f"largest temporary, sorts apart: {hungriest.temporary_bytes} bytes ({hungriest.name})",
    ]


def _temporary(row: Row) -> int:
    return row.temporary_bytes
