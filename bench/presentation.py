"""The table, the goals and the chart."""

from __future__ import annotations

import math
from html import escape

import workloads
from measure import Row
from peers import PEERS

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
    paired = [_figure(row.speed("ours", 2)), _figure(row.best_peer(2))]
    return _line(row.name, [*alone, f"{row.ratio():.2f}", *paired])


def goals(rows: dict[str, Row]) -> list[str]:
    """Needs every workload."""
    slower = [name for name, row in rows.items() if row.ratio() < 1]
    shares = [rows[w.name].speed("ours") / rows[w.name].speed("read") for w in workloads.LONG_ROWS]
    last = [rows[a].speed("ours") / rows[b].speed("ours") for a, b in workloads.LAST_TIES.items()]
    large, small = rows[workloads.LONG.name].seconds[1], rows[workloads.TENTH.name].seconds[1]
    growth = {who: large[who] / small[who] for who in ("ours", "read")}
    return [
        f"slower than the best peer: {'; '.join(slower) or 'none'}",
        f"long rows against the read: {', '.join(f'{share:.0%}' for share in shares)}",
        f"last tie against first: {', '.join(f'{share:.0%}' for share in last)}",
        f"ten times the data: {growth['ours']:.1f} times the time; the read, {growth['read']:.1f}",
        f"largest temporary on the heap: {max(row.temporary_bytes for row in rows.values())} bytes",
    ]


def chart(rows: list[Row]) -> str:
    """Ours beside the best peer, with a tick at the streaming read."""
    left, width, pitch, top = 250, 440, 36, 44
    scale = width / math.ceil(max(max(row.speed("read"), row.speed("ours")) for row in rows))
    colours = {"tiebreak": "#1f6fc4", "best peer": "#a9b0b8", "streaming read": "#222"}
    parts = ['<text x="10" y="24" font-weight="bold">GB/s on one thread</text>']
    for number, (label, colour) in enumerate(colours.items()):
        x = left + 110 * number
        parts.append(
            f'<rect x="{x}" y="14" width="{3 if number == 2 else 12}" height="12" fill="{colour}"/>'
        )
        parts.append(f'<text x="{x + 17}" y="24">{label}</text>')
    for number, row in enumerate(rows):
        y = top + pitch * number
        parts.append(
            f'<text x="{left - 10}" y="{y + 17}" text-anchor="end">{escape(row.name)}</text>'
        )
        bars = (row.speed("ours"), "tiebreak", y), (row.best_peer(), "best peer", y + 13)
        for speed, who, at in bars:
            parts.append(
                f'<rect x="{left}" y="{at}" width="{speed * scale:.0f}" height="12" fill="{colours[who]}"/>'
            )
        parts.append(
            f'<rect x="{left + row.speed("read") * scale:.0f}" y="{y - 2}" width="2" height="29" fill="#222"/>'
        )
        summary = f"{_figure(row.speed('ours'))} / {_figure(row.best_peer())}"
        parts.append(f'<text x="{left + width + 14}" y="{y + 17}">{summary}</text>')
    size = f'width="{left + width + 90}" height="{top + pitch * len(rows)}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>", ""])
