"""The table, the goals and the chart."""

from __future__ import annotations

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


def _box(x: float, y: int, width: float, height: int, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def _text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(rows: list[Row]) -> str:
    """Ours beside the best peer, with a tick at the streaming read."""
    left, width, pitch, top = 230, 440, 36, 44
    blue, grey, black = "#1f6fc4", "#a9b0b8", "#222"
    scale = width / max(max(row.speed("read"), row.speed("ours")) for row in rows)
    right, bottom = left + width + 90, top + pitch * len(rows)
    parts = [_box(0, 0, right, bottom, "#fff"), _text(left - 10, 24, "GB/s on one thread", "end")]
    legend = ("tiebreak", blue, 12), ("best peer", grey, 12), ("streaming read", black, 2)
    for number, (label, colour, thickness) in enumerate(legend):
        x = left + 100 * number
        parts += [_box(x, 14, thickness, 12, colour), _text(x + thickness + 5, 24, label)]
    for number, row in enumerate(rows):
        y, ours, peer = top + pitch * number, row.speed("ours"), row.best_peer()
        parts += [
            _text(left - 10, y + 17, row.name, "end"),
            _box(left, y, ours * scale, 12, blue),
            _box(left, y + 13, peer * scale, 12, grey),
            _box(left + row.speed("read") * scale, y - 2, 2, 29, black),
            _text(left + width + 14, y + 17, f"{_figure(ours)} / {_figure(peer)}"),
        ]
    style = f'width="{right}" height="{bottom}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {style}>', *parts, "</svg>", ""])
