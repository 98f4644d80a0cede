"""Keeps measured figures in recorded.json, and makes docs/benchmarks.md of them."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from pathlib import Path

RECORDED = Path(__file__).with_name("recorded.json")
DOCS = Path(__file__).parents[1] / "docs"
PAGE = """\
# Benchmarks

`docs/generate.py` writes this page from `bench/recorded.json`, which `./run bench --record`
updates.

## tiebreak's own kernels

Ours and the peers are timed in turns, in one Python process and on the same seeded arrays, and
their answers must agree. The peers are NumPy, PyTorch, ONNX Runtime, the argminmax crate, which
finds the minimum too, and Highway's VQSelect on keys packed with their indices. Each time is the
best of 3 samples in each of 3 rounds, and a peer that is far behind another gets one sample. A
ratio is our speed over that of the best peer, on one thread. "Read" is a plain vector pass over
the same input. A time includes allocating the results, for which we ask for huge pages as NumPy
does. On a shared machine, a ratio can move by a third between runs.

### The grid

A cell reduces the middle axis of [outer, length, inner]. The outer extent makes it 512 KB, unless
one plane is more, or 128 MB in the cells that come from memory.

{grid}

![Our speed over the best peer's in each cell of the grid](bench.svg)

The large ratios are for 16-bit floats and for inner axes, where most peers have no vector path.
Long rows run near the speed of the read, and so does NumPy. Short axes are bound by instructions
and by writing the result. The processor compares f32 and f64 itself. If a call holds a NaN, or its
thread takes denormals for zero, they are compared as integers instead, as 16-bit floats always are.
Meeting a NaN starts the search again.

### Other shapes

Threads serve the reductions, top-k and sort, and only for large tensors. The call on 16 elements
mostly times the way in from Python.

{shapes}

### Routing, sampling, losses, scans and searches

The peers take several steps for most of these, which are in [`bench/eager.py`](../bench/eager.py).
Rounding and ties leave many right answers, so the judge must pass each. `searchsorted` and
`align_blocks` are bound by single loads, and are scalar code.

{serving}

### Other instruction sets

`--avx2` holds tiebreak, NumPy and PyTorch to AVX2 on a CPU that has more. ONNX Runtime and
argminmax have no such switch. Without it, a full run on such a CPU is recorded here.

{other}

## `check`

The kernels are plain ones from NumPy, PyTorch and the C++ standard library, and their own time is
included. A small case is an argmax of up to 4 rows of 64. Each figure is the median of three runs.

{check}

## The judge

The reference and the judge are timed on PyTorch's answer, in turns with PyTorch's computing it,
each on one thread. Each time is a median, but the larger size is run once.

{judge}
"""


def _cpu() -> str:
    """A virtual machine's name for its CPU may leave out the generation, which the numbers tell."""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "model name" not in facts or "cpu family" not in facts:
        return "an unnamed CPU"
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"


def page() -> str:
    sections = {
        name: "\n".join([f"Measured by `{it['command']}` on {it['machine']}.", "", *it["lines"]])
        for name, it in json.loads(RECORDED.read_text()).items()
    }
    return PAGE.format_map(
        defaultdict(lambda: "These kernels have not been timed there.", sections)
    )


def record(sections: dict[str, list[str]], command: str, isa: str) -> None:
    """Replaces those sections, whose lines are Markdown, and writes the page again."""
    recorded = json.loads(RECORDED.read_text())
    for name, lines in sections.items():
        recorded[name] = {"command": command, "machine": f"{_cpu()}, with {isa}", "lines": lines}
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n")
    (DOCS / "benchmarks.md").write_text(page())
