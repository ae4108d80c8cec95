"""Telling, from the name of a module that failed to import, whose it is."""

import sys
from functools import cached_property
from posixpath import basename, splitext

from redproof.languages.python.trees import PythonTrees
from redproof.project.paths import NATIVE_SOURCES
from redproof.runners.pytest.installs import Installs


class ProjectModules:
    """The names that the project's modules may have. They are gathered only when a failure asks."""

    def __init__(self, trees: PythonTrees, installs: Installs) -> None:
        self._trees, self._installs = trees, installs

    def includes(self, module: str) -> bool:
        """Whether a dotted name may be the project's on either side, and not a dependency's."""
        return module.partition(".")[0] in self._names

    def needs_compiling(self, module: str) -> bool:
        """Whether a dotted name is that of a module which a build makes."""
        return module.rpartition(".")[2] in self._compiled_names

    @cached_property
    def _names(self) -> set[str]:
        head, base = self._trees.layout, self._trees.base_layout
        paths = [*head.python_files, *base.python_files]
        names = {part for path in paths for part in path.removesuffix(".py").split("/")}
        names |= {(head.project_name(project) or "").replace("-", "_") for project in head.projects}
        return names | {basename(copy).removesuffix(".py") for copy, place in self._installs.copies.items() if place}

    @cached_property
    def _compiled_names(self) -> set[str]:
        """`fast.c` may become `fast` or `_fast`, and `fastmodule.c` also `fast`."""
        file_names = (splitext(basename(path)) for path in self._trees.head.entries)
        stems = {stem for stem, suffix in file_names if suffix in NATIVE_SOURCES}
        stems |= {f"_{stem}" for stem in stems} | {stem.removesuffix("module") for stem in stems}
        written_in_python = {basename(path).removesuffix(".py") for path in self._trees.layout.python_files}
        return stems - written_in_python - sys.stdlib_module_names
