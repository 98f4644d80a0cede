"""Times one workload: ours and the peers in turns, so that a busy spell slows all alike."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bridge import Ours, passes
from eager import TORCH_STEPS
from peers import PEERS, Job
from workloads import Workload

SAMPLE_SECONDS = 0.002
SAMPLES = 3  # In each round.
# A peer is timed only once if that takes this long, and this many times as long as another peer.
SLOW_SECONDS, SLOW_RATIO = 0.02, 2


@dataclass
class Row:
    name: str
    input_bytes: int
    isa: str = ""
    temporary_bytes: int = 0
    # The best time of a call, by thread count and then by "ours", "read" or a peer's name.
    seconds: dict[int, dict[str, float]] = field(default_factory=lambda: {1: {}, 2: {}})

    def note(self, threads: int, who: str, seconds: float) -> None:
        self.seconds[threads][who] = min(seconds, self.seconds[threads].get(who, seconds))

    def speed(self, who: str, threads: int = 1) -> float:
        """In GB/s of input."""
        return self.input_bytes / self.seconds[threads][who] / 1e9

    def best_peer(self, threads: int = 1) -> float:
        """A peer may use fewer threads if that is quicker."""
        counts = range(1, threads + 1)
        return max(self.speed(p, n) for n in counts for p in PEERS if p in self.seconds[n])

    def ratio(self, threads: int = 1) -> float:
        return self.speed("ours", threads) / self.best_peer(threads)

    def share_of_read(self) -> float:
        return self.speed("ours") / self.speed("read")


def _sample(run: Callable[[], object]) -> float:
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            run()
        if (spent := time.perf_counter() - start) >= SAMPLE_SECONDS:
            return spent / count
        count *= 2


def _comparable(job: Job, answer: np.ndarray) -> np.ndarray:
    """The peers of a selection leave ties open, so those are compared by the values chosen."""
    if job.op not in ("top_k", "sort"):
        return answer
    values = np.take_along_axis(job.x, answer, -1).astype(np.float64)
    return values if job.attrs.get("sorted", True) else np.sort(values)


def _agrees(workload: Workload, job: Job, ours: np.ndarray, theirs: Any) -> bool:
    if job.op in TORCH_STEPS:  # Rounding and ties leave many answers, so the judge decides.
        return passes(job.module, workload, job.inputs, theirs, "open")
    if job.op == "softmax_cross_entropy":
        return np.allclose(ours, theirs, 1e-5, 0)
    return np.array_equal(ours, _comparable(job, theirs))


def _checked_peers(
    workload: Workload, job: Job, ours: Ours, row: Row
) -> dict[str, Callable[[], object]]:
    """Those that are worth timing again. Raises AssertionError if an answer is wrong."""
    if job.op in TORCH_STEPS and not ours.passes():
        raise AssertionError(f"{row.name}: the judge does not pass our answer")
    runs = {}
    answer = _comparable(job, ours.answer())
    for name, prepare in PEERS.items():
        if (call := prepare(job)) is None:
            continue
        start = time.perf_counter()
        result = call.run()
        row.note(job.threads, name, time.perf_counter() - start)
        if not _agrees(workload, job, answer, call.as_ours(result)):
            raise AssertionError(f"{row.name}: {name} has another answer")
        runs[name] = call.run
    first = row.seconds[job.threads]
    limit = max(SLOW_SECONDS, SLOW_RATIO * min(first.values(), default=0))
    return {name: run for name, run in runs.items() if first[name] <= limit}


def measure(workload: Workload, module: ctypes.CDLL, rounds: int, most_threads: int) -> Row:
    inputs = workload.inputs()
    row = Row(workload.name, sum(array.nbytes for array in inputs), module.IsaName().decode())
    for threads in range(1, most_threads + 1):
        with closing(Ours(module, workload, inputs, threads)) as ours:
            job = Job(workload.op, workload.attrs, inputs, threads, module)
            runs = _checked_peers(workload, job, ours, row)
            runs["ours"] = ours.run
            if threads == 1:
                row.temporary_bytes = ours.temporary_bytes()
                runs["read"] = ours.read
            for _ in range(rounds):
                for name, run in runs.items():
                    time.sleep(0.05 * (threads - 1))  # A pool's threads spin after their work.
                    for _ in range(SAMPLES):
                        row.note(threads, name, _sample(run))
    return row
