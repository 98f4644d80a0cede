"""Given to `python -c`. Makes the sources built into tiebreak importable, and runs one of them."""

import sys

del sys.path[0]  # A folder called numpy or onnx where the user stands must not shadow the library.

import importlib.abc
import importlib.util
import json
from importlib.machinery import ModuleSpec


class BuiltInSources(importlib.abc.InspectLoader):
    def __init__(self, sources: "dict[str, str]") -> None:
        self._sources = sources

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        return importlib.util.spec_from_loader(name, self) if name in self._sources else None

    def get_source(self, fullname: str) -> str:
        return self._sources[fullname]

    def is_package(self, fullname: str) -> bool:
        return fullname == "tiebreak"


with open(int(sys.argv.pop()), encoding="utf-8") as file:
    setup = json.load(file)
sys.meta_path.insert(0, BuiltInSources(setup["sources"]))
importlib.import_module(setup["main"]).main(setup)
