"""Runs the reproducers and tests that `tiebreak export` writes."""

import json
import os
import shutil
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


def run_python(tiebreak, case, target, status, *flags):
    flags = ("--as", "python", "--target", target, *flags, "--out", "alone/repro.py", "--force")
    tiebreak("export", case, *flags)
    return tiebreak.run(sys.executable, "-I", "alone/repro.py", status=status)


def test_a_python_reproducer_fails_without_the_adapter_file(tiebreak, last_tie):
    case = tiebreak.case("argmax", [3, 3], attrs={"axes": [0]})
    assert "expected array(0)" in run_python(tiebreak, case, last_tie, 1)
    Path(last_tie).rename("moved.py")
    tiebreak.run(sys.executable, "alone/repro.py", status=1)
    tiebreak.run(sys.executable, "alone/repro.py", tiebreak.adapter("argmax = np.argmax"))
    run_python(tiebreak, case, "numpy", 0)


def test_a_python_reproducer_keeps_bits_and_layout(tiebreak):
    adapter = tiebreak.adapter("""
    def flip(x):
        assert len('''\\\\''') == 1
        print(x.tobytes().hex(), x.strides, x.ctypes.data % 64)
        return np.flip(x)
    """)
    output = run_python(tiebreak, tiebreak.case("flip", ODD_BITS, why=HOSTILE), adapter, 0)
    assert "000000800100c0ff01000000cdcccc3d (-4, 12) 8" in output


@pytest.mark.parametrize("dense", [False, True])
def test_a_python_reproducer_shows_the_wrong_cell_of_a_large_tensor(tiebreak, dense):
    x = np.random.default_rng(1).random(9000) if dense else np.arange(9000.0) // 8999
    x[4999] = np.nan
    np.save("x.npy", x)
    adapter = tiebreak.adapter("""
    PROFILE = "strict"
    def flip(x):
        return np.where(x == x, x, -x)[::-1]
    """)
    output = run_python(tiebreak, tiebreak.case("flip", {"npy": "x.npy"}), adapter, 1)
    assert "at [4000]: expected nan (0x7ff8000000000000), actual nan (0xfff8000000000000)" in output


def test_a_reproducer_makes_the_earlier_calls_and_outlives_a_crash(tiebreak):
    adapter = tiebreak.adapter("""
    import ctypes
    seen = set()
    def argmax(x):
        if x.ctypes.data in seen:
            ctypes.string_at(0)
        seen.add(x.ctypes.data)
        return x.argmax()
    """)
    before = [{"op": "argmax", "inputs": [{"dtype": "f32", "data": [1]}]}]
    case = tiebreak.case("argmax", [2], before=before)
    assert "Segmentation fault" in run_python(tiebreak, case, adapter, 1)


def last_tie_profile():
    """It rules out the answer under `strict`."""
    rule = {"rule": "ties", "allow": ["last"], "source": "The manual"}
    profile = {"format": 1, "name": "last", "extends": "numpy", "rules": [rule]}
    Path("last.json").write_text(json.dumps(profile))
    return "last.json"


def test_a_reproducer_fails_where_the_strict_answer_is_the_wrong_one(tiebreak):
    case, adapter = tiebreak.case("argmax", [3, 3]), tiebreak.adapter("def argmax(x): return 0")
    assert "No right answer" in run_python(
        tiebreak, case, adapter, 1, "--profile", last_tie_profile()
    )
    tiebreak.run(sys.executable, "alone/repro.py", tiebreak.adapter("def argmax(x): return 1"))


def build_cpp(tiebreak, case, *flags):
    tiebreak("export", case, "--as", "cpp", "--out", "r.cc", *flags)
    tiebreak.run("clang++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "r.cc", "-ldl")
    return Path("r.cc").read_text()


@pytest.mark.parametrize("name", ["pool-dilated-padding", "argmax-empty"])
def test_a_cpp_reproducer_runs_the_highway_kernels(tiebreak, name):
    source = build_cpp(tiebreak, tiebreak.root / f"corpus/regressions/{name}.json")
    assert str(tiebreak.build) not in source
    output = tiebreak.run("./a.out", tiebreak.build / "lib/tiebreak/highway.so")
    assert ("refused" if "empty" in name else "is right") in output


def test_a_cpp_reproducer_keeps_bits_and_text(tiebreak):
    shutil.copy(tiebreak.build / "lib/tiebreak/highway.so", ".")
    build_cpp(tiebreak, tiebreak.case("flip", ODD_BITS, why=HOSTILE), "--target", "highway.so")
    assert tiebreak.run("./a.out") == HOSTILE.replace("\n", " ") + "\nthe result is right\n"


def build_plugin(tiebreak, name, beats):
    source = ("-I", tiebreak.root / "include", tiebreak.root / "compatibility/plugin.c")
    tiebreak.run("gcc", "-shared", "-fPIC", *source, f"-DBEATS={beats}", "-o", name)
    return Path(name).absolute()


def test_a_plugin_is_exported_with_its_rows_and_without_its_folder(tiebreak):
    x = {"dtype": "i32", "shape": [2, 3], "data": [1, 5, 7, 2, 5, 6]}
    case = tiebreak.case("argmax", x, attrs={"axes": [0]})
    flags = ("--target", build_plugin(tiebreak, "p.so", ">="))
    texts = [build_cpp(tiebreak, case, *flags)]
    assert "element 1: expected 0, actual 0x1" in tiebreak.run("./a.out", status=1)
    tiebreak.run("./a.out", build_plugin(tiebreak, "right.so", ">"))
    crashing = build_plugin(tiebreak, "crashing.so", "> x[1024] +")
    assert "did not return" in tiebreak.run("./a.out", crashing, status=1)
    tiebreak.run("./a.out", "./missing.so", status=2)
    texts.append(tiebreak("export", case, *flags, "--as", "pytest"))
    with pytest.raises(pytest.fail.Exception, match=r"p\.so is wrong"):
        run_test(texts[-1])
    texts.append(tiebreak("export", case, *flags, "--as", "issue", "--python", sys.executable))
    assert "\ntiebreak replay --target p.so case.json\n" in texts[-1]
    assert not [text for text in texts if Path.cwd().name in text]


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


def run_test(source):
    """As pytest would, which takes long to start."""
    names = {"__file__": str(Path("test_it.py").absolute())}
    exec(source.replace("@pytest.fixture", ""), names)
    (test,) = [value for name, value in names.items() if name.startswith("test_")]
    test(names["fault"]())


def test_an_export_tells_the_fault_from_a_failed_import(tiebreak):
    Path("later.py").touch()
    Path("library.py").write_text(RIGHT + " * 0")
    x = {"dtype": "f32", "data": [[0, 1, 0]]}
    flags = (
        tiebreak.case("argmax", x, attrs={"axes": [1]}),
        "--target",
        tiebreak.adapter(OWN_LIBRARY),
    )
    tiebreak("export", *flags, "--as", "python", "--out", "r.py")
    test = tiebreak("export", *flags, "--as", "pytest")
    assert "expected array([1])" in tiebreak.run(sys.executable, "-B", "r.py", status=1)
    Path("library.py").write_text(RIGHT)
    tiebreak.run(sys.executable, "-B", "r.py")
    for module in ("later.py", "library.py"):
        os.remove(module)
        assert "says nothing about the fault" in tiebreak.run(
            sys.executable, "-B", "r.py", status=2
        )
        with pytest.raises(ValueError, match="No module named"):
            run_test(test)


TOP_K = """
import tiebreak
def configure(rule): pass
@tiebreak.kernel("top_k", types="f32", sorted=False)
def best(x, k):
    return None, np.array({})
"""


def test_a_test_takes_every_legal_answer_and_a_reproducer_says_that_there_are_some(tiebreak):
    case = tiebreak.case("top_k", [5, 1, 5, 5], attrs={"k": 2, "sorted": False})
    target = tiebreak.adapter(TOP_K.format([0, 1])) + "::best"
    flags = ("--profile", "pytorch", "--option", "rule=x")
    tiebreak("export", case, "--target", target, *flags, "--as=pytest", "--out=tests/test_it.py")
    assert "left open: order, tie_order" in run_python(tiebreak, case, target, 1, *flags)
    Path("tests/test_gone.py").write_text(
        Path("tests/test_it.py").read_text().replace("adapter.py", "gone.py")
    )
    assert "1 failed, 1 error" in tiebreak.pytest("tests", status=1)
    tiebreak.adapter(TOP_K.format([3, 2]))
    os.chdir("tests")
    run_test(Path("test_it.py").read_text())


def test_a_test_of_a_built_in_target_holds_its_profile_and_a_large_tensor(tiebreak):
    x = np.random.default_rng(1).random(5000)
    x[[7, 4000]] = 2
    np.save("x.npy", x)
    flags = ("--target", "numpy", "--profile", Path(last_tie_profile()).absolute())
    test = tiebreak("export", tiebreak.case("argmax", {"npy": "x.npy"}), *flags, "--as", "pytest")
    os.remove("x.npy")
    with pytest.raises(pytest.fail.Exception, match="numpy is wrong"):
        run_test(test)


def test_a_test_checks_the_law_of_its_case(tiebreak):
    adapter = tiebreak.adapter("""
    answers = iter([0, 1] * 9)
    def argmax(x): return next(answers)
    """)
    case = tiebreak.case("argmax", [5, 3], law="repeat")
    with pytest.raises(pytest.fail.Exception, match="argmax/law/"):
        run_test(tiebreak("export", case, "--target", adapter, "--as", "pytest"))


@pytest.mark.parametrize("form", ["python", "pytest"])
def test_a_python_form_needs_a_python_target(tiebreak, form):
    output = tiebreak("export", tiebreak.case("argmax", [1]), "--as", form, status=2)
    assert "highway is not a Python target" in output


@pytest.mark.parametrize("form", ["python", "pytest", "issue"])
def test_an_export_holds_no_local_path(tiebreak, form):
    folder = Path("my secrets").absolute()
    folder.mkdir()
    source = """
    def configure(data): assert open(data).read() == "read"
    def argmax(x): raise RuntimeError(f"in {__file__} and " + "/".join(["", "no", "secrets", "x"]))
    """
    (folder / "data").write_text("read")
    case = tiebreak.case("argmax", [1], why=f"see {folder}/x", name=folder / "case.json")
    flags = ("--target", tiebreak.adapter(source, folder / "k.py"))
    flags += ("--profile", shutil.move(last_tie_profile(), folder), "--python", sys.executable)
    out = folder / "out.py"
    tiebreak("export", case, *flags, f"--option=data={folder}/data", "--as", form, "--out", out)
    text = out.read_text()
    assert "k.py" in text
    assert not [
        each
        for each in ("secrets/", str(Path.cwd()), sys.prefix)
        if each in text.replace("'my secrets/data'", "")
    ]
    if form == "python":
        assert "RuntimeError: in" in tiebreak.run(sys.executable, out, status=1)


def test_an_export_replaces_a_file_only_by_force(tiebreak):
    flags = ("export", tiebreak.case("argmax", [1]), "--as", "cpp", "--out")
    Path("mine.cc").write_text("mine")
    assert "--force" in tiebreak(*flags, "mine.cc", status=2)
    assert Path("mine.cc").read_text() == "mine"
    tiebreak(*flags, "mine.cc", "--force")
    assert "int main" in Path("mine.cc").read_text()
    assert "would replace" in tiebreak(*flags, "case.json", "--force", status=2)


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
