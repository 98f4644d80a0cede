"""The wheel, built from a clean copy and used in a fresh environment outside the checkout."""

import shutil
import sys
from pathlib import Path

SYSTEM = "/usr/bin:/bin:/usr/local/bin"
TESTS = """
import tiebreak

def test_it():
    tiebreak.check(tiebreak.kernel("argmax", types="bf16")(lambda x, axis: 0 * x.argmax(axis)))
"""


def test_the_wheel(tiebreak, monkeypatch):
    for environment in ("builder", "user"):
        tiebreak.run(sys.executable, "-m", "venv", environment)
    monkeypatch.delenv("TIEBREAK_INSTALLER")
    monkeypatch.setenv("PATH", f"{Path('builder/bin').absolute()}:{SYSTEM}")
    tiebreak.run(tiebreak.root / "tools/wheel", Path("dist").absolute())
    monkeypatch.setenv("PATH", SYSTEM)
    (wheel,) = Path("dist").glob("*py3-none-manylinux*.whl")

    tiebreak.run("user/bin/pip", "install", wheel)
    installed = tiebreak.run("user/bin/pip", "list", "--format=freeze").lower().replace("-", "_")
    assert {line.split("==")[0] for line in installed.split()} - {"pip"} == {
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

    shutil.copytree(package / "share/doc/tiebreak/examples/matrix", "example")
    cmake = Path(sys.prefix, "bin/cmake")
    ninja = f"-DCMAKE_MAKE_PROGRAM={sys.prefix}/bin/ninja"
    tiebreak.run(cmake, "-GNinja", ninja, "-Sexample", "-Bbuilt", f"-DCMAKE_PREFIX_PATH={package}")
    tiebreak.run(cmake, "--build", "built")
    assert "No findings" in tiebreak.run("built/fuzz_my_matrix_argmax", "--cases", 1000)
