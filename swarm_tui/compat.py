"""Keeps the import paths of earlier releases working. Our own code uses none of them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from swarm_tui.old_paths import MOVED_MODULES, MOVED_NAMES

_PACKAGE = "swarm_tui."


class _OldPaths:
    """An import finder. It makes the modules that have moved, and adds old names to those that stayed."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        old = name.removeprefix(_PACKAGE) if name.startswith(_PACKAGE) else ""
        if old in MOVED_MODULES:
            return ModuleSpec(name, _Loader(name, __file__))
        if old in MOVED_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _Loader(name, spec.origin)
            return spec
        return None


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        old, names = self.name.removeprefix(_PACKAGE), vars(module)
        if old in MOVED_MODULES:
            moved = vars(import_module(_PACKAGE + MOVED_MODULES[old]))
            names.update({name: value for name, value in moved.items() if not name.startswith("__")})
        else:
            super().exec_module(module)

        def moved_name(name: str) -> object:
            if not (path := MOVED_NAMES.get(old, {}).get(name)):
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            home, _, new_name = path.rpartition(".")
            return getattr(import_module(_PACKAGE + home), new_name)

        names["__getattr__"] = moved_name


def install() -> None:
    sys.meta_path.insert(0, _OldPaths())
