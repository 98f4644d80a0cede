"""Times the kernels beside NumPy, PyTorch, ONNX Runtime and others, and the fuzzer itself."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

# NumPy and PyTorch read these when they are imported. The other peers have no such switch.
AVX2_ONLY = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ATEN_CPU_CAPABILITY": "avx2",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only",
        default="",
        metavar="TEXT",
        help='the workloads with this in their name; for cells of the grid, start it with "grid"; '
        '"check" times check in C++ and Python, and "judge" the judge',
    )
    parser.add_argument(
        "--against", type=Path, metavar="DIR", help="another build folder, to compare check with"
    )
    parser.add_argument("--avx2", action="store_true", help="as if the CPU had no AVX-512")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 21), metavar="N")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("tiebreak-out"),
        metavar="DIR",
        help="for bench.md, .json and .svg",
    )
    parser.add_argument(
        "--record",
        action="store_true",
        help='put the figures in docs/benchmarks.md; for a full run, "check" or "judge"',
    )
    flags = parser.parse_args()
    if flags.record and (flags.only not in ("", "check", "judge") or flags.against):
        parser.error("--record takes a full run, --only check or --only judge, without --against")
    if flags.avx2:
        os.environ.update(AVX2_ONLY)
    from suite import Suite

    suite = Suite(flags.bin, flags.avx2, flags.rounds, flags.against)
    if not flags.only:
        suite.run_all(flags.out)
    elif not suite.run_some(flags.only):
        parser.error(f'no workload has "{flags.only}" in its name; a full run prints them')
    if flags.record:
        words = ["./run bench", *["--avx2"] * flags.avx2, f"--rounds {flags.rounds}"]
        suite.record(" ".join(words + [f"--only {flags.only}"] * bool(flags.only)))


if __name__ == "__main__":
    main()
