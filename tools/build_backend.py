"""Builds the wheel with the pinned toolchain, and has auditwheel confirm its manylinux tag."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

ROOT = Path(__file__).parent.parent
PLATFORM = "manylinux_2_28_x86_64"


def run(*words: object) -> str:
    return subprocess.check_output(list(map(str, words)), text=True).strip()


def toolchain() -> Path:
    """Installs it if need be. ./run could not call pip from a build environment."""
    bootstrap = ROOT / ".pixi/bootstrap"
    if not shutil.which("pixi") and not (bootstrap / "bin/pixi").exists():
        run(sys.executable, ROOT / "tools/get_pixi.py", bootstrap)
    return Path(run(ROOT / "run", "exec", "printenv", "CONDA_PREFIX"))


def drop_gcc_12(library: Path) -> None:
    """Highway needs GCC 12's runtime only to print f16, which tiebreak never asks of it."""
    import lief

    binary = lief.ELF.parse(library)
    symbol = binary.get_dynamic_symbol("__extendhfdf2")
    symbol.binding = lief.ELF.Symbol.BINDING.WEAK
    symbol.symbol_version.as_global()
    binary.find_version_requirement("libgcc_s.so.1").remove_aux_requirement("GCC_12.0.0")
    binary.write(library)


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    prefix = toolchain()
    settings = {
        "cmake.define.CMAKE_CXX_COMPILER": str(prefix / "bin/clang++"),
        "cmake.define.CMAKE_PREFIX_PATH": str(prefix),
        **(config_settings or {}),
    }
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        built = scratch / build.build_wheel(name, settings, metadata_directory)
        run(sys.executable, "-m", "wheel", "unpack", built, "--dest", scratch / "unpacked")
        (unpacked,) = (scratch / "unpacked").iterdir()
        for library in unpacked.glob("tiebreak/lib/tiebreak/libhwy.so*"):
            drop_gcc_12(library)
        run(sys.executable, "-m", "wheel", "pack", unpacked, "--dest-dir", scratch)
        repair = ("repair", "--plat", PLATFORM, "--only-plat", "--wheel-dir", scratch / "tagged")
        run(sys.executable, "-m", "auditwheel", *repair, built)
        (tagged,) = (scratch / "tagged").iterdir()
        shutil.copy(tagged, wheel_directory)
        return tagged.name
