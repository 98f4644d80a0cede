"""`python -m tiebreak.gpu_check` runs the Triton and PyTorch examples on CUDA.

Its arguments go to pytest. The status is 0 only if each right kernel passes there and each mistake
is found.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).with_name("share") / "doc/tiebreak/examples/pytest"
NEEDS = "import pytest, torch, triton; print('On', torch.cuda.get_device_name(), flush=True)"


def run_examples(arguments: "list[str]") -> int:
    """In a new folder, so that no earlier run's cases and no project's settings count."""
    with tempfile.TemporaryDirectory(prefix="tiebreak-") as folder:
        for pattern in ("test_triton_*.py", "test_torch_*.py", "test_device_*.py"):
            for file in EXAMPLES.glob(pattern):
                shutil.copy(file, folder)
        words = [sys.executable, "-m", "pytest", "-v", "--durations=0", folder, *arguments]
        environment = {k: v for k, v in os.environ.items() if k != "TRITON_INTERPRET"}
        return subprocess.run(
            [*words, "--rootdir", folder], env=environment, check=False
        ).returncode


def main() -> int:
    if subprocess.run([sys.executable, "-c", NEEDS], check=False).returncode != 0:
        print("Nothing was checked: this needs pytest, torch, Triton and a GPU.", file=sys.stderr)
        return 2
    return run_examples(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
