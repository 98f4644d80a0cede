"""The installed package, moved away from where it was installed, and the examples built on it."""

import json
import re
import shutil
import sys
import tarfile
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def cache():
    return {}


@pytest.fixture
def prefix(tiebreak, cache, tmp_path_factory):
    if not cache:
        tiebreak.run("cmake", "--install", tiebreak.build, "--prefix", "staged")
        cache["prefix"] = Path("staged").rename(tmp_path_factory.mktemp("moved") / "my prefix")
    tiebreak.program = cache["prefix"] / "bin/tiebreak"
    return cache["prefix"]


def build_example(tiebreak, prefix, name, compiler, edit=("", "")):
    shutil.copytree(prefix / "share/doc/tiebreak/examples" / name, "example", dirs_exist_ok=True)
    for source in Path("example").glob("*.cc"):
        source.write_text(source.read_text().replace(*edit))
    search = f"-DCMAKE_PREFIX_PATH={prefix};{sys.prefix}"
    tiebreak.run(
        "cmake", "-GNinja", "-Sexample", "-Bbuilt", search, f"-DCMAKE_CXX_COMPILER={compiler}"
    )
    tiebreak.run("cmake", "--build", "built")


def test_the_command_brings_its_libraries_and_adapters(tiebreak, prefix):
    assert sys.prefix not in tiebreak.run("ldd", tiebreak.program)
    assert sys.prefix not in tiebreak.run("llvm-objdump", "-p", tiebreak.program)
    assert tiebreak.fuzz("highway", status=0)["cases"] > 1500
    assert tiebreak.fuzz("numpy", "--python", sys.executable, status=0)["cases"] > 1500


def test_the_archive_runs(tiebreak):
    tiebreak.run("cpack", "--config", tiebreak.build / "CPackConfig.cmake", "-B", "packed")
    with tarfile.open(next(Path("packed").glob("*.tar.gz"))) as archive:
        archive.extractall("unpacked", filter="data")
    (tiebreak.program,) = Path("unpacked").glob("*/bin/tiebreak")
    assert tiebreak.fuzz("highway", status=0)["cases"] > 1500


LIMITS = ("--cases", 3000, "--max-elements", 300, "--seed", 1)


def test_a_plugin_built_by_gcc_is_clean_and_a_wrong_one_exports(tiebreak, prefix):
    build_example(tiebreak, prefix, "cpp", "g++")
    assert "No findings" in tiebreak.run("built/fuzz_my_argmax", *LIMITS)
    shutil.copy("built/fuzz_my_argmax.so", "right.so")
    build_example(tiebreak, prefix, "cpp", "g++", ("x[i] > x", "x[i] >= x"))
    finding = tiebreak.fuzz("built/fuzz_my_argmax.so")["findings"][0]
    tiebreak.run("built/fuzz_my_argmax", "replay", finding["case"], status=1)
    tiebreak(
        "export",
        finding["case"],
        "--target",
        "built/fuzz_my_argmax.so",
        "--as",
        "cpp",
        "--out",
        "r.cc",
    )
    tiebreak.run("g++", "-std=c++17", "r.cc", "-ldl")
    assert "expected 0, actual 0x1" in tiebreak.run("./a.out", status=1)
    tiebreak.run("./a.out", "./right.so")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("int lanes[8] = {}; int* lane = lanes; lane[count % 9]++;", "stack-buffer-overflow"),
        ("int total = 2147483640; total += int(count % 9);", "signed integer overflow"),
    ],
)
def test_under_clang_a_plugin_gets_sanitizers(tiebreak, prefix, fault, message):
    start = "size_t best = 0;"
    build_example(tiebreak, prefix, "cpp", "clang++", (start, start + fault))
    output = tiebreak.run("built/fuzz_my_argmax", *LIMITS, status=1)
    assert message in output
    assert "1 finding in" in output
    replay = next(line for line in output.splitlines() if line.startswith("  replay"))
    tiebreak.run("bash", "-c", replay.removeprefix("  replay"), status=1)


def test_under_clang_a_plugin_guides_the_search(tiebreak, prefix):
    def corpus_size(name, edit):
        build_example(tiebreak, prefix, "cpp", "clang++", edit)
        tiebreak.run("built/fuzz_my_argmax", *LIMITS, "--sweep", 0, "--corpus", name)
        return len(list(Path(name).iterdir()))

    cases = "".join(f"case {n}: sink = sink + {n}; break;" for n in range(200))
    branches = (
        f"size_t best = 0; volatile int sink = 0; switch (*(const unsigned char*)x) {{{cases}}}"
    )
    assert (
        corpus_size("branchy", ("size_t best = 0;", branches)) > corpus_size("plain", ("", "")) + 20
    )


def test_the_kernels_link_into_a_program(tiebreak, prefix):
    build_example(tiebreak, prefix, "kernels", "clang++")
    assert tiebreak.run("built/best_class").split() == ["1", "1", "0"]


def test_a_matrix_kernel_keeps_to_its_limits_and_a_fault_between_rows_is_found(tiebreak, prefix):
    build_example(tiebreak, prefix, "matrix", "g++")
    target = "built/fuzz_my_matrix_argmax.so"
    argmax = tiebreak.fuzz(target, elements=2**20, status=0)["targets"][0]["operators"]["argmax"]
    assert (argmax["compared"], argmax["unsupported"]) == ({"bf16": 2000}, {})
    assert argmax["lengths"] == [64, 2**20]
    shutil.copy(target, "right.so")
    loop = "  for (int row = 0; row < rows; ++row, bf16 += columns) {\n"
    reset = "    float best = -INFINITY;\n"
    build_example(tiebreak, prefix, "matrix", "g++", (loop + reset, reset + loop))
    (finding,) = tiebreak.fuzz(target)["findings"]
    assert json.loads(Path(finding["case"]).read_text())["inputs"][0]["shape"] == [2, 64]
    tiebreak("export", finding["case"], "--target", target, "--as", "cpp", "--out", "r.cc")
    tiebreak.run("g++", "-std=c++17", "r.cc", "-ldl")
    assert "element 1" in tiebreak.run("./a.out", status=1)
    tiebreak.run("./a.out", "./right.so")


def test_a_check_in_catch2_needs_nothing_on_the_path(tiebreak, prefix):
    build_example(tiebreak, prefix, "catch2", "clang++")
    assert "All tests passed" in tiebreak.run("env", "-i", "built/my_tests")
    source = Path("example/my_tests.cc")
    wrong = source.read_text().replace(".MayReadPast(12)", "")
    source.write_text(wrong.replace("Check(plugin)", "Check(plugin, {.max_elements = 500})"))
    tiebreak.run("cmake", "--build", "built")
    # A reporter that takes over standard output and the signals sees one failure, and no crash.
    tiebreak.run("built/my_tests", "--reporter", "junit::out=junit.xml", status=42)
    (failure,) = ET.parse("junit.xml").iter("failure")
    assert "wrong on  blocks" in failure.text
    pasted = failure.text[failure.text.index("const tiebreak::Result") :].split('");')[0] + '");'
    source.write_text(re.sub(r"const tiebreak::Result.*", lambda _: pasted, wrong))
    tiebreak.run("cmake", "--build", "built")
    assert "hit a guard page" in tiebreak.run("built/my_tests", status=42)


def test_checks_in_googletest(tiebreak, prefix):
    build_example(
        tiebreak, prefix, "googletest", "clang++", ("(plugin)", "(plugin, {.cases = 500})")
    )
    assert "PASSED  ] 2 tests" in tiebreak.run("built/my_tests")


def test_a_libfuzzer_program_gives_shrunk_findings(tiebreak, prefix, monkeypatch):
    monkeypatch.setenv("TIEBREAK_OUT", "cases")

    def crash_and_replay(edit):
        build_example(tiebreak, prefix, "fuzzer", "clang++", edit)
        tiebreak.run("built/top_k_fuzzer", *search, "-exact_artifact_path=crash", status=(1, 77))
        return tiebreak.run("built/top_k_fuzzer", "crash", status=(1, 77))

    build_example(tiebreak, prefix, "fuzzer", "clang++")
    tiebreak.run("cmake", "--install", "built", "--component", "fuzzers", "--prefix", "out")
    assert str(prefix) not in tiebreak.run("ldd", "out/top_k_fuzzer")
    shutil.unpack_archive("out/top_k_fuzzer_seed_corpus.zip", "seeds")
    assert len(list(Path("seeds").iterdir())) > 20
    search = ("-seed=1", "-runs=1500", "seeds")
    assert "Done 1500 runs" in tiebreak.run("out/top_k_fuzzer", *search)

    output = crash_and_replay(("i < n; ++i", "i < n + (n == 3); ++i"))
    assert "top_k/memory/f32/length-3" in output
    assert "AddressSanitizer" in output.split("f32 [3]")[1]
    output = crash_and_replay(("x[i] > values", "x[i] >= values"))
    assert "f32 [2] = [0, 0]" in output
    assert "Assertion failure: top_k-wrong-value-tie_order" in output

    # A fault that is known lets the search go on.
    flags = ("-std=c++17", "-shared", "-fPIC", f"-I{prefix}/include")
    tiebreak.run("g++", *flags, "example/top_k_fuzzer.cc", "example/my_top_k.cc", "-oplugin.so")
    known = ("--known", "built/top_k_fuzzer.known.json", "--kernel", "top_k_fuzzer", "--accept")
    tiebreak.fuzz("plugin.so", *known, status=0)
    assert "Done 1500 runs" in tiebreak.run("built/top_k_fuzzer", *search)
