"""Makes a process see its side's entry points in place of the installed ones. Loaded only where the two differ."""

from __future__ import annotations

import functools
import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .job import EntryPointsDescription

_FILE = "entry_points.txt"


class SideEntryPoints:
    """Answers for `entry_points.txt` in each library that reads it. It is an import finder, to catch them loading."""

    def __init__(self, description: EntryPointsDescription) -> None:
        self.texts, self.scripts = description["texts"], description["scripts"]
        self.installed_in, self.written_to = os.path.dirname(sys.executable), description["folder"]
        self.patches: dict[str, Callable[[Any], None]] = {
            "importlib.metadata": self._patch_importlib,
            "importlib_metadata": self._patch_importlib,
            "pkg_resources": self._patch_pkg_resources,
        }

    def install(self) -> None:
        for name in self.patches.keys() & sys.modules.keys():
            self.patches[name](sys.modules[name])
        sys.meta_path.insert(0, self)
        if not all(self.scripts.values()):
            self._hide_absent_scripts()

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.patches else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module: ModuleType) -> None:
            execute(module)
            self.patches[name](module)

        spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec

    def script_for(self, program: str) -> str | None:
        """This side's version of a console script, given by its name or by the path that it is installed at."""
        folder, name = os.path.split(program)
        if name in self.scripts and folder in ("", self.installed_in, self.written_to):
            return os.path.join(self.written_to, name)
        return None

    def _text_in(self, metadata: object, filename: object) -> str | None:
        """This side's version of a file in a `.dist-info` or `.egg-info` folder. None leaves the file as it is."""
        if filename != _FILE or not re.search(r"\.(dist|egg)-info/?$", str(metadata)):
            return None
        return self.texts.get(os.path.realpath(str(metadata)))

    def _patch_importlib(self, module: Any) -> None:
        self._override(module.PathDistribution, "read_text", "_path", str)

    def _patch_pkg_resources(self, module: Any) -> None:
        self._override(module.NullProvider, "get_metadata", "egg_info", str)
        self._override(module.NullProvider, "has_metadata", "egg_info", bool)

    def _override(self, reader_class: type, method: str, folder: str, answer: Callable[[str], object]) -> None:
        """Override a method that takes a file's name. `folder` names the attribute that says where the file is."""
        original = getattr(reader_class, method)

        @functools.wraps(original)
        def on_side(reader: object, filename: object) -> object:
            text = self._text_in(getattr(reader, folder, ""), filename)
            return original(reader, filename) if text is None else answer(text)

        setattr(reader_class, method, on_side)

    def _hide_absent_scripts(self) -> None:
        which = shutil.which

        @functools.wraps(which)
        def which_on_side(*args: Any, **options: Any) -> Any:
            program = which(*args, **options)
            is_replaced = isinstance(program, str) and self.script_for(program)
            return None if is_replaced and not self.scripts[os.path.basename(program)] else program

        shutil.which = which_on_side
