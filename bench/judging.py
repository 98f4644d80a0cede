"""Times the judge on the answers of fused operators, beside PyTorch's computing them."""

from __future__ import annotations

import ctypes
import statistics
import time
from collections.abc import Callable, Iterator

import torch

from bridge import passes
from peers import Job, torch_call
from serving import GROUPS, SIGMOID, SOFTMAX, loss, route, top_k_top_p
from workloads import Workload

TOKENS, EXPERTS, ROWS, VOCABULARY = 4096, 256, 64, 128256
# Each takes a type and a multiple of the rows.
JOBS: list[Callable[[str, int], Workload]] = [
    lambda dtype, n: route(dtype, (n * TOKENS, EXPERTS), 8, "softmax", **SOFTMAX),
    lambda dtype, n: route(dtype, (n * TOKENS, EXPERTS), 8, "sigmoid, groups", **SIGMOID, **GROUPS),
    lambda dtype, n: loss("cross_entropy", dtype, (n * ROWS, VOCABULARY)),
    lambda dtype, n: loss("cross_entropy_grad", dtype, (n * ROWS, VOCABULARY)),
    lambda dtype, n: top_k_top_p(dtype, (n * ROWS, VOCABULARY), VOCABULARY),
]


def _seconds(workload: Workload, module: ctypes.CDLL, rounds: int) -> tuple[float, float]:
    """The medians for the judge and for PyTorch, which take turns."""
    inputs = workload.inputs()
    call = torch_call(Job(workload.op, workload.attrs, inputs, 1, module))
    assert call is not None
    judged, computed = [], []
    for _ in range(rounds):
        start = time.perf_counter()
        results = call.as_ours(call.run())
        computed.append(time.perf_counter() - start)
        start = time.perf_counter()
        if not passes(module, workload, inputs, results, "pytorch"):
            raise AssertionError(f"the judge does not pass PyTorch's {workload.name}")
        judged.append(time.perf_counter() - start)
    return statistics.median(judged), statistics.median(computed)


def judging_lines(module: ctypes.CDLL, rounds: int) -> Iterator[str]:
    title = f"Judged, beside PyTorch on {torch.backends.cpu.get_cpu_capability()}"
    yield f"| {title} | Judge, ms | PyTorch, ms | Ratio | Growth at 10 times the rows |"
    yield "|---|--:|--:|--:|--:|"
    for make in JOBS:
        for dtype in ("f32", "bf16"):
            ours, theirs = _seconds(make(dtype, 1), module, rounds)
            larger, _ = _seconds(make(dtype, 10), module, 1)
            cells = [
                f"{1e3 * ours:.0f}",
                f"{1e3 * theirs:.0f}",
                f"{ours / theirs:.1f}",
                f"{larger / ours:.1f}",
            ]
            yield f"| {make(dtype, 1).name} | {' | '.join(cells)} |"
