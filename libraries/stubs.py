"""Imports a library's Triton kernels unchanged, without the rest of it and without a GPU."""

import importlib
import inspect
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import torch

HAS_GPU = torch.cuda.device_count() > 0


class Stub:
    """Any name of a stubbed module. It is false, and as a decorator or a base it does nothing."""

    def __call__(self, *args: object, **_: object) -> object:
        decorates = len(args) == 1 and (inspect.isfunction(args[0]) or inspect.isclass(args[0]))
        return args[0] if decorates else self

    def __getattr__(self, name: str) -> "Stub":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __getitem__(self, _: object) -> "Stub":
        return self

    __or__ = __ror__ = __getitem__

    def __iter__(self) -> Iterator[object]:
        return iter(())

    def __bool__(self) -> bool:
        return False

    def __mro_entries__(self, _: object) -> tuple[()]:
        return ()


class _Importer(MetaPathFinder, Loader):
    def __init__(self, packages: Sequence[str], real: Sequence[str]) -> None:
        self._packages = packages
        self._real = real

    def _is_real(self, name: str) -> bool:
        return any(f"{name}.".startswith(f"{real}.") for real in self._real)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, _: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] not in self._packages or self._is_real(fullname):
            return None
        spec = ModuleSpec(fullname, self, is_package=True)
        if found := PathFinder.find_spec(fullname, path):
            spec.submodule_search_locations = list(found.submodule_search_locations or ())
        return spec

    def exec_module(self, module: ModuleType) -> None:
        def missing(name: str) -> Stub:
            if name.startswith("__") or self._is_real(f"{module.__name__}.{name}"):
                raise AttributeError(name)
            return Stub()

        vars(module)["__getattr__"] = missing


def stub_packages(*packages: str, real: Sequence[str]) -> None:
    """Every module of these packages becomes a stub, but for the real ones and those under them."""
    sys.meta_path.insert(0, _Importer(packages, real))


def provide(module: str, **names: object) -> None:
    vars(importlib.import_module(module)).update(names)


def interpret_kernels_of(package: str) -> None:
    """Turns on Triton's interpreter. Every tensor says `is_cuda` to that package alone."""

    def is_cuda(_: torch.Tensor) -> bool:
        return bool(sys._getframe(1).f_globals["__name__"].partition(".")[0] == package)

    os.environ["TRITON_INTERPRET"] = "1"
    type.__setattr__(torch.Tensor, "is_cuda", property(is_cuda))
