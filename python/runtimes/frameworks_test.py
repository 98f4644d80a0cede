"""The package and its examples on real frameworks, each of which is installed on first use."""

import os
import shutil
import subprocess

import pytest


def python_with(runtime):
    return subprocess.check_output([os.environ["TIEBREAK_INSTALLER"], runtime], text=True).strip()


@pytest.mark.parametrize(
    ("runtime", "tests"),
    [
        ("torch", "python/runtimes/torch_checks.py"),
        ("jax", "python/runtimes/jax_checks.py"),
        ("torch", "examples/pytest/test_torch_argmax.py"),
        ("triton", "examples/pytest/test_triton_argmax.py"),
        ("triton", "examples/pytest/test_triton_top_k.py"),
        ("opencl", "examples/pytest/test_opencl_argmax.py"),
    ],
)
def test_in_pytest(tiebreak, runtime, tests):
    shutil.copy(tiebreak.root / tests, "test_it.py")
    assert "skipped" not in tiebreak.pytest(python=python_with(runtime)).splitlines()[-1]


@pytest.mark.parametrize("form", ["python", "pytest"])
def test_the_command_finds_torch_kernels_and_exports_their_faults(tiebreak, form):
    python = python_with("torch")
    example = tiebreak.root / "examples/pytest/test_torch_argmax.py"
    report = tiebreak.fuzz(example, "--python", python, cases=300, elements=5000)
    argmax = report["targets"][0]["operators"]["argmax"]
    assert sum(argmax["unsupported"].values()) + argmax["undefined"] == 0
    assert {finding["target"] for finding in report["findings"]} == {f"{example}::packed_argmax"}
    finding = report["findings"][0]
    target = ["--target", finding["target"], "--python", python]
    tiebreak("export", finding["case"], *target, "--as", form, "--out", "test_it.py")
    runner = ["-m", "pytest"] if form == "pytest" else []
    assert "actual   tensor([" in tiebreak.run(python, "-I", *runner, "test_it.py", status=1)
