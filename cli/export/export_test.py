"""Runs what `tiebreak export` writes."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

ODD_BITS = {
    "dtype": "f32",
    "shape": [2, 2],
    "strides": [-1, 3],
    "misalign": 1,
    "data": [-0.0, "0xffc00001", 1e-45, 0.1],
}
HOSTILE = "coding: rot13 \"\"\" ''' */ ??/ \\\nraise SystemExit(7)\n#error \\"


def run_python(tiebreak, case, target, status):
    tiebreak("export", case, "--as", "python", "--target", target, "--out", "alone/repro.py")
    assert "tiebreak" not in Path("alone/repro.py").read_text().replace("tiebreak,", "")
    return tiebreak.run(sys.executable, "-I", "alone/repro.py", status=status)


def test_a_python_reproducer_fails_without_the_adapter_file(tiebreak, last_tie):
    case = tiebreak.case("argmax", [3, 3], attrs={"axes": [0]})
    assert "expected array(0)" in run_python(tiebreak, case, last_tie, 1)
    os.remove(last_tie)
    tiebreak.run(sys.executable, "alone/repro.py", status=1)
    run_python(tiebreak, case, "numpy", 0)


def test_a_python_reproducer_keeps_bits_and_layout(tiebreak):
    adapter = tiebreak.adapter("""
    def flip(x):
        print(x.tobytes().hex(), x.strides, x.ctypes.data % 64)
        return np.flip(x)
    """)
    output = run_python(tiebreak, tiebreak.case("flip", ODD_BITS, why=HOSTILE), adapter, 0)
    assert "000000800100c0ff01000000cdcccc3d (-4, 12) 8" in output


@pytest.mark.parametrize("dense", [False, True])
def test_a_python_reproducer_holds_a_large_tensor(tiebreak, dense):
    np.save("x.npy", np.random.default_rng(1).random(9000) if dense else np.arange(9000) // 8999)
    run_python(tiebreak, tiebreak.case("flip", {"npy": "x.npy"}), "numpy", 0)


@pytest.mark.parametrize("name", ["pool-dilated-padding", "gather-after-one-index", "argmax-empty"])
def test_a_cpp_reproducer_runs_the_highway_kernels(tiebreak, name):
    tiebreak(
        "export", tiebreak.root / f"corpus/regressions/{name}.json", "--as", "cpp", "--out", "r.cc"
    )
    tiebreak.run("clang++", "-std=c++17", "-Wall", "-Werror", "r.cc", "-ldl")
    assert ("refused" if "empty" in name else "is right") in tiebreak.run("./a.out")


def test_a_cpp_reproducer_keeps_bits_and_text(tiebreak):
    tiebreak("export", tiebreak.case("flip", ODD_BITS, why=HOSTILE), "--as", "cpp", "--out", "r.cc")
    tiebreak.run("clang++", "-std=c++17", "r.cc", "-ldl")
    assert tiebreak.run("./a.out") == HOSTILE.replace("\n", " ") + "\nthe result is right\n"


def test_the_plugin_interface_carries_every_operator(tiebreak):
    report = tiebreak.fuzz(tiebreak.build / "lib/tiebreak/highway.so", cases=20_000, status=0)
    direct = tiebreak.fuzz("highway", cases=10, status=0)["targets"][0]["operators"]
    carried = [op for op, row in report["targets"][0]["operators"].items() if row["compared"]]
    assert carried == [op for op, row in direct.items() if row["implemented"]]
    assert len(carried) >= 22


OWN_LIBRARY = """
from tiebreak import check, kernel
import pytest

@kernel("argmax", types="f32", rank=2, axis=-1, length=(3, 64))
def best(x, axis):
    import later
    return library.argmax(x, axis)

@pytest.mark.parametrize("seed", [1, 2])
def test_best(seed): check(best, seed=seed)
import library
"""
RIGHT = "def argmax(x, axis): assert axis == -1; return x.argmax(axis)"


@pytest.mark.parametrize(
    ("form", "command", "import_status"),
    [("python", ["test_it.py"], 2), ("pytest", ["-m", "pytest", "test_it.py"], (1, 2))],
)
def test_exported_code_tells_the_fault_from_a_failed_import(tiebreak, form, command, import_status):
    def run(status):
        return tiebreak.run(sys.executable, "-B", *command, status=status)

    Path("later.py").touch()
    Path("library.py").write_text(RIGHT + " * 0")
    adapter = tiebreak.adapter(OWN_LIBRARY)
    (finding,) = tiebreak.fuzz(adapter, cases=100)["findings"]
    tiebreak("export", finding["case"], "--target", adapter, "--as", form, "--out", "test_it.py")
    assert "expected array([" in run(1)
    Path("library.py").write_text(RIGHT)
    run(0)
    for module in ("later.py", "library.py"):
        os.remove(module)
        output = run(import_status)
        assert ("says nothing about the fault" if form == "python" else "1 error") in output


@pytest.mark.parametrize("stray", ["return view.argmax()", "view[-1] = 1; return x.argmax()"])
def test_exported_code_shows_a_stray_access(tiebreak, stray):
    adapter = tiebreak.adapter(f"""
    import tiebreak
    @tiebreak.kernel("argmax", types="f32", rank=1, layout="contiguous", valid_only=True)
    def best(x):
        view = np.lib.stride_tricks.as_strided(x, (len(x) + 1,))
        {stray}
    """)
    (finding,) = tiebreak.fuzz(adapter, cases=100)["findings"]
    tiebreak("export", finding["case"], "--target", adapter, "--as", "python", "--out", "r.py")
    assert "Traceback" not in tiebreak.run(sys.executable, "-I", "r.py", status=1)
