"""The declarations and reproducers of each C or C++ library."""

import os
import sys
from pathlib import Path

import pytest
from fault_tables import LIBRARIES, read
from fetch import fetch

FOLDERS = sorted(file.parent for file in LIBRARIES.glob("*/CMakeLists.txt"))
REPRODUCERS = sorted(LIBRARIES.glob("*/reproducers/*.cc"))
FLAGS = [
    "-GNinja",
    "-Wno-unused-cli",
    "-DCMAKE_C_COMPILER=clang",
    "-DCMAKE_CXX_COMPILER=clang++",
    "-DCMAKE_LINKER_TYPE=LLD",
    "-DCMAKE_C_FLAGS=-O1 -DNDEBUG",
    "-DCMAKE_CXX_FLAGS=-O1 -DNDEBUG",
]


@pytest.fixture
def build(tiebreak, tmp_path_factory):
    """Builds a library's folder once, against an installed tiebreak, and gives the build folder."""
    prefix = tmp_path_factory.getbasetemp() / "prefix"
    if not prefix.exists():
        tiebreak.run("cmake", "--install", tiebreak.build, "--prefix", prefix)

    def built(folder):
        output = prefix.with_name(f"built-{folder.name}")
        if not (output / "build.ninja").exists():
            fetched = fetch(folder.name)
            paths = f"-DCMAKE_PREFIX_PATH={prefix};{fetched}/prefix;{fetched};{sys.prefix}"
            tiebreak.run("cmake", "-S", folder, "-B", output, paths, *FLAGS)
        tiebreak.run("cmake", "--build", output, "-j", len(os.sched_getaffinity(0)))
        return output

    return built


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_kernels_have_just_their_known_findings(tiebreak, build, folder):
    output = tiebreak.run("ctest", "--test-dir", build(folder), "--verbose", "--no-tests=error")
    print(output)
    assert "no longer reproduces" not in output


@pytest.mark.parametrize(
    "file", REPRODUCERS, ids=lambda file: f"{file.parents[1].name}/{file.stem}"
)
def test_a_reproducer_shows_its_fault_without_tiebreak(tiebreak, build, file):
    if file.stem.startswith("avx512") and "avx512_vbmi2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("it needs AVX-512")
    library = read(file.parents[1])
    (fault,) = (fault for fault in library.faults if fault.name == file.stem)
    tiebreak.reproduce(fault, build(library.folder) / file.stem)
