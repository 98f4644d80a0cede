"""fetch.py NAME: downloads what libraries/NAME/packages.toml pins, and prints the folder.

| Key in packages.toml | Lands in | Holds |
|---|---|---|
| `wheels` | `site/` | Packages from PyPI, without their dependencies |
| `sources` | `NAME/` | Source releases from PyPI, unpacked and not built |
| `conda` | `prefix/` | Packages from conda-forge |
"""

import contextlib
import fcntl
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

LIBRARIES = Path(__file__).parent
ROOT = LIBRARIES.parent


def _run(*words: object) -> None:
    subprocess.run(list(map(str, words)), check=True, stdout=subprocess.DEVNULL)


@contextlib.contextmanager
def _archive(kind: str, pin: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        _run("unearth", kind, "--download", scratch, pin)
        yield next(Path(scratch).iterdir())


def _download(packages: dict[str, list[str]], folder: Path) -> None:
    for pin in packages.get("wheels", []):
        with _archive("--only-binary", pin) as wheel:
            shutil.unpack_archive(wheel, folder / "site", "zip")
    for pin in packages.get("sources", []):
        with _archive("--no-binary", pin) as source:
            shutil.unpack_archive(source, source.parent / "top", filter="data")
            shutil.move(next(source.parent.glob("top/*")), folder / pin.partition("==")[0])
    if pins := packages.get("conda"):
        pixi = shutil.which("pixi") or ROOT / ".pixi/bootstrap/bin/pixi"
        _run(pixi, "init", "-q", "--channel", "conda-forge", folder)
        _run(pixi, "add", "-q", "--manifest-path", folder / "pixi.toml", *pins)
        (folder / "prefix").symlink_to(".pixi/envs/default")


def fetch(name: str) -> Path:
    packages = tomllib.loads((LIBRARIES / name / "packages.toml").read_text(encoding="utf-8"))
    folder = ROOT / ".pixi/libraries" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    stamp = folder / "fetched"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != repr(packages):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            _download(packages, folder)
            stamp.write_text(repr(packages))
    return folder


if __name__ == "__main__":
    print(fetch(sys.argv[1]))
