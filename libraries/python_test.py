"""The declarations and reproducers of each library of Triton kernels."""

import os
import subprocess

import pytest
from fault_tables import LIBRARIES, read
from fetch import fetch

TESTS = sorted(LIBRARIES.glob("*/test_*.py"))
REPRODUCERS = sorted(LIBRARIES.glob("*/reproducers/*.py"))


def python_for(folder, *more_paths):
    """Words that start an interpreter with PyTorch, the library and its `without_gpu` module."""
    python = subprocess.check_output([os.environ["TIEBREAK_INSTALLER"], "triton"], text=True)
    paths = [*more_paths, folder, LIBRARIES, *fetch(folder.name).glob("*/")]
    return ["env", "PYTHONPATH=" + ":".join(map(str, paths)), python.strip(), "-B"]


@pytest.mark.parametrize("file", TESTS, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_kernels_have_just_their_known_findings(tiebreak, file):
    words = [*python_for(file.parent, tiebreak.build / "python"), "-m", "pytest", "-rP", file]
    plugins = ["-p", "tiebreak._pytest", "-p", "without_gpu", "-p", "no:cacheprovider"]
    output = tiebreak.run(*words, *plugins, "-c", os.devnull, "--rootdir", ".")
    print(output)
    assert "no longer reproduces" not in output
    assert "skipped" not in output.splitlines()[-1]


@pytest.mark.parametrize(
    "file", REPRODUCERS, ids=lambda file: f"{file.parents[1].name}/{file.stem}"
)
def test_a_reproducer_shows_its_fault_without_tiebreak(tiebreak, file):
    library = read(file.parents[1])
    (fault,) = (fault for fault in library.faults if fault.name == file.stem)
    script = "import runpy, sys, without_gpu; runpy.run_path(sys.argv[1])"
    tiebreak.reproduce(fault, *python_for(library.folder), "-c", script, file)
