"""The wheel, built from a clean copy and used in a fresh environment outside the checkout."""

import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

SYSTEM = "/usr/bin:/bin"
TESTS = """
import tiebreak

def test_it():
    tiebreak.check(tiebreak.kernel("argmax", types="bf16")(lambda x, axis: 0 * x.argmax(axis)))
"""


def oldest_python(tiebreak):
    """The one that pyproject.toml requires, and that the docs name."""
    project = tomllib.loads((tiebreak.root / "pyproject.toml").read_text())["project"]
    version = project["requires-python"].removeprefix(">=")
    assert f"Python {version} or" in (tiebreak.root / "README.md").read_text()
    pixi = shutil.which("pixi") or tiebreak.root / ".pixi/bootstrap/bin/pixi"
    where = ("python", "-c", "import sys; print(sys.executable)")
    return tiebreak.run(pixi, "exec", "--spec", f"python={version}", *where).splitlines()[-1]


def test_the_wheel(tiebreak, monkeypatch):
    python = oldest_python(tiebreak)
    for environment in ("builder", "user"):
        tiebreak.run(python, "-m", "venv", environment)
    listed = ("git", "-C", tiebreak.root, "ls-files", "--cached", "--others", "--exclude-standard")
    for name in tiebreak.run(*listed).splitlines():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(tiebreak.root / name, Path("source", name))
    monkeypatch.delenv("TIEBREAK_INSTALLER")
    monkeypatch.delenv("CONDA_PREFIX")
    monkeypatch.setenv("PATH", SYSTEM)
    tiebreak.run("builder/bin/pip", "wheel", "--no-deps", "--wheel-dir", "dist", "./source")
    shutil.rmtree("source")
    (wheel,) = Path("dist").glob("*py3-none-manylinux_2_28_x86_64.whl")
    tiebreak.run("builder/bin/pip", "install", "twine")
    tiebreak.run("builder/bin/twine", "check", "--strict", wheel)
    carried = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/licenses/" in name]
    assert {path.name for path in (tiebreak.root / "licenses").iterdir()} < {
        Path(name).name for name in carried
    }

    tiebreak.run("user/bin/pip", "install", wheel)
    installed = tiebreak.run("user/bin/pip", "list", "--format=freeze").lower().replace("-", "_")
    assert {line.split("==")[0] for line in installed.split()} - {"pip", "setuptools"} == {
        "tiebreak",
        "numpy",
        "ml_dtypes",
    }
    (package,) = Path("user").absolute().glob("lib/python*/site-packages/tiebreak")
    assert (package / "py.typed").exists()
    assert str(tiebreak.root) not in tiebreak.run("ldd", package / "bin/tiebreak")
    tiebreak.program = Path("user/bin/tiebreak").absolute()
    for target in ("highway", "numpy"):
        tiebreak.fuzz(target, status=0)

    tiebreak.run("user/bin/pip", "install", "pytest")
    Path("test_it.py").write_text(TESTS)
    output = tiebreak.run("user/bin/pytest", "test_it.py", "--tiebreak-accept", status=1)
    assert "A test to paste" in output

    cmake = Path(sys.prefix, "bin/cmake")
    flags = ("-GNinja", f"-DCMAKE_MAKE_PROGRAM={sys.prefix}/bin/ninja")
    for name in ("matrix", "neon"):
        example = package / "share/doc/tiebreak/examples" / name
        tiebreak.run(cmake, *flags, "-S", example, "-B", name, f"-DCMAKE_PREFIX_PATH={package}")
        tiebreak.run(cmake, "--build", name)
    assert "No findings" in tiebreak.run("matrix/fuzz_my_matrix_argmax", "--cases", 1000)
    assert "No findings" in tiebreak.run("neon/my_test")
