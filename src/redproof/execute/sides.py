"""The sides of a check, each made when it is first needed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from posixpath import basename

from redproof.execute.executor import Executor
from redproof.interfaces.side import FileSource, Side, Span
from redproof.languages.python.syntax.module import Module, first_line, last_line, parse
from redproof.languages.python.tests.doctests import with_examples
from redproof.languages.python.tests.pytest_config import SHARED_FILES, with_pytest_section
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.revert_function import StubStyle
from redproof.languages.python.variants.stubs import Overlay, Stubs
from redproof.model.change import Change, Difference

FILLINGS = {
    "stubs": StubStyle(),
    "stubs-opaque": StubStyle(opaque=True),
    "stubs-in-test": StubStyle(in_fixtures=False),
    "stubs-in-test-opaque": StubStyle(in_fixtures=False, opaque=True),
    "stubs-on-import": StubStyle(on_import=True),
    "stubs-values": StubStyle(values=True),
}


def with_tests_of(trees: PythonTrees, side: Side, donor: Side, name: str, paths: Iterable[str]) -> Side:
    """A side's product with another's test-side `paths`, and that one's pytest sections."""
    paths = set(paths)
    overlay = dict.fromkeys(side.part(paths)) | donor.part(paths)
    for path in trees.changed_paths:
        if basename(path) in SHARED_FILES and path not in paths:
            own = side.layout.tree.read(path)
            merged = with_pytest_section(path, own, donor.layout.tree.read(path))
            if merged is not None and merged != own:
                overlay[path] = FileSource.of_bytes(merged)
    return side.overlaid(name, overlay, donor.layout)


class Sides:
    def __init__(self, lab: Executor, difference: Difference) -> None:
        self.lab, self.trees, self.difference = lab, lab.trees, difference
        self.stubs = Stubs(lab.trees, difference)
        self._stubbed: dict[str, Side] = {}

    def named(self, name: str) -> Side:
        if name not in FILLINGS:
            side: Side = getattr(self, name.replace("-", "_"))
            return side
        if name not in self._stubbed:
            self._stubbed[name] = self._undone(name, self.stubs.everything(FILLINGS[name]))
        return self._stubbed[name]

    @cached_property
    def new(self) -> Side:
        modules = {path: self.trees.module(self.trees.head, path) for path in self._paths_with_functions}
        return self._watched(self.lab.built(self.lab.head), modules)

    @cached_property
    def old(self) -> Side:
        """The base's product with the head's tests."""
        side = with_tests_of(self.trees, self.lab.base, self.lab.head, "old", self.trees.test_paths)
        side, modules = self._with_doctests(side, self.lab.head)
        return self._watched(self.lab.built(side), self._base_modules | modules)

    @cached_property
    def base(self) -> Side:
        """The base as it was. Like each side below, it takes the build of the side with the same product."""
        overlay = dict.fromkeys(self.lab.head.part(self.trees.changed_paths)) | self.lab.base.part(
            self.trees.changed_paths
        )
        side = self.old.overlaid("base", overlay, self.trees.base_layout) if self.lab.settings.build else self.lab.base
        return self._watched(side, self._base_modules)

    @cached_property
    def legacy(self) -> Side:
        """The head's product with the base's tests."""
        side = with_tests_of(self.trees, self.new, self.lab.base, "legacy", self.trees.test_paths)
        side, modules = self._with_doctests(side, self.lab.base)
        head_modules = {path: self.trees.module(self.trees.head, path) for path in self._paths_with_functions}
        return self._watched(side, head_modules | modules)

    @cached_property
    def legacy_restored(self) -> Side:
        """The same, mended so that the test files import: with the removed names, and the head's helpers."""
        layout = self.trees.layout
        helpers = [
            p for p in self.trees.test_paths if p.endswith(".py") and p in layout.tree and not layout.is_test_module(p)
        ]
        return self.legacy.overlaid("legacy", self._sources(self.stubs.removed_names()) | self.lab.head.part(helpers))

    def without(self, change: Change, filling: StubStyle) -> Side | None:
        """The head with one change undone, or None if that would leave it as it is."""
        overlay = self.stubs.one(change, filling)
        return self._undone("undone", overlay) if overlay else None

    def _undone(self, name: str, overlay: Overlay) -> Side:
        rebuild = self.lab.settings.build and any(
            path in self.trees.head and not path.endswith(".py") for path in overlay
        )
        side = (self.lab.head if rebuild else self.new).overlaid(name, self._sources(overlay))
        return self.lab.built(side) if rebuild else side

    def _sources(self, overlay: Overlay) -> dict[str, FileSource | None]:
        from_base = [path for path, content in overlay.items() if content is None]
        written = {path: self._written(path, content) for path, content in overlay.items() if content is not None}
        return dict.fromkeys(self.lab.head.part(from_base)) | self.lab.base.part(from_base) | written

    def _written(self, path: str, content: bytes) -> FileSource:
        tree = self.trees.layout_with(path).tree
        shebang, newline, _ = (tree.read(path) or b"").partition(b"\n")
        start = shebang + newline if shebang.startswith(b"#!") else b""
        return FileSource.of_bytes(start + content, tree.entries[path].mode)

    def _with_doctests(self, side: Side, donor: Side) -> tuple[Side, dict[str, Module | None]]:
        """The side with the donor's doctests, and the modules that were rewritten for that."""
        overlay: dict[str, FileSource | None] = {}
        modules = {}
        for path in (path for path in self.trees.product_paths if path in donor.layout.tree):
            if donor.layout.is_doctest_file(path):
                overlay |= donor.part([path])
            elif donor.layout.config_for(path).has_doctest_modules and (pair := self.trees.modules(path)):
                code, examples = pair if donor is self.lab.head else pair[::-1]
                if path in self.trees.head and (content := with_examples(code, examples)):
                    overlay[path], modules[path] = self._written(path, content), parse(content)
        return side.overlaid(side.name, overlay) if overlay else side, modules

    @cached_property
    def _functions(self) -> list[Change]:
        changes = (*self.difference.changes, *self.difference.removed)
        return [change for change in changes if change.kind == "function"]

    @property
    def _paths_with_functions(self) -> set[str]:
        return {change.path for change in self._functions}

    @property
    def _base_modules(self) -> dict[str, Module | None]:
        return {path: self.trees.module(self.trees.base, path) for path in self._paths_with_functions}

    def _watched(self, side: Side, modules: dict[str, Module | None]) -> Side:
        spans: dict[str, list[Span]] = {}
        for change in self._functions:
            module = modules[change.path]
            for node in module.functions.get(change.name, ()) if module else ():
                spans.setdefault(change.path, []).append(Span(first_line(node), last_line(node), change.id))
        return replace(side, spans=spans)
