"""Times one workload: ours and the peers in turns, so that a busy spell slows all alike."""

from __future__ import annotations

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from peers import PEERS
from workloads import Workload

SAMPLE_SECONDS = 0.02
SAMPLES = 3  # In each round.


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


def _sample(run: Callable[[], object]) -> float:
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            run()
        if (spent := time.perf_counter() - start) >= SAMPLE_SECONDS:
            return spent / count
        count *= 2


def _time_ours(program: Path, case: Path, row: Row) -> None:
    flags = [
        f"--benchmark_min_time={SAMPLE_SECONDS}s",
        f"--benchmark_repetitions={SAMPLES}",
        "--benchmark_format=json",
    ]
    for run in json.loads(subprocess.check_output([program, *flags, case]))["benchmarks"]:
        if run["run_type"] != "iteration":
            continue
        _, who, threads, _ = run["name"].split("/")
        row.note(int(threads), who, run["real_time"] / 1e9)
        if who == "ours":
            row.isa, row.temporary_bytes = run["label"], int(run["temporary_bytes"])


def _write_case(workload: Workload, inputs: list[np.ndarray], case: Path) -> None:
    for number, array in enumerate(inputs):
        np.save(case.with_name(f"{number}.npy"), array)
    tensors = [{"npy": f"{number}.npy"} for number in range(len(inputs))]
    case.write_text(
        json.dumps({"format": 1, "op": workload.op, "attrs": workload.attrs, "inputs": tensors})
    )


def measure(workload: Workload, program: Path, scratch: Path, rounds: int) -> Row:
    """Raises AssertionError if a peer's answer differs from ours."""
    inputs = workload.inputs()
    row = Row(workload.name, sum(array.nbytes for array in inputs))
    case = scratch / "case.json"
    _write_case(workload, inputs, case)
    tolerance = 1e-5 if workload.op == "softmax_cross_entropy" else 0
    for _ in range(rounds):
        _time_ours(program, case, row)
        answer = np.load(case.with_suffix(".answer.npy"))
        for threads in (2, 1):  # A pool's threads spin for a while, which must not slow ours.
            for name, prepare in PEERS.items():
                if (call := prepare(workload, inputs, threads)) is None:
                    continue
                theirs = call.as_ours(call.run())
                np.testing.assert_allclose(answer, theirs, tolerance, err_msg=f"{row.name}: {name}")
                for _ in range(SAMPLES):
                    row.note(threads, name, _sample(call.run))
    return row
