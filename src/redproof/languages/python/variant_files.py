"""The files of each side that is neither the base nor the head, as `Variants`."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from posixpath import basename

from msgspec.structs import replace

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Graft
from redproof.interfaces.side import Span
from redproof.languages.python.mutants.changed_statements import ChangedStatements
from redproof.languages.python.mutants.pragmas import added_pragmas
from redproof.languages.python.syntax.module import first_line, last_line, parse
from redproof.languages.python.tests.doctests import with_examples
from redproof.languages.python.tests.pytest_config import SHARED_FILES, with_pytest_section
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.remove_values import without_added_values
from redproof.languages.python.variants.revert_function import StubStyle
from redproof.languages.python.variants.splice import spliced
from redproof.languages.python.variants.stubs import Overlay, Stubs
from redproof.model.change import Change, Difference
from redproof.model.observation import SideName
from redproof.model.variant import Pragma, Replacement, Statement, Variant

_STYLES = {
    SideName.STUBS: StubStyle(),
    SideName.STUBS_OPAQUE: StubStyle(opaque=True),
    SideName.STUBS_IN_TEST: StubStyle(in_fixtures=False),
    SideName.STUBS_IN_TEST_OPAQUE: StubStyle(in_fixtures=False, opaque=True),
    SideName.STUBS_ON_IMPORT: StubStyle(on_import=True),
    SideName.STUBS_VALUES: StubStyle(values=True),
}


class PythonVariants:
    def __init__(self, trees: PythonTrees, difference: Difference) -> None:
        self._trees, self._difference = trees, difference
        self._stubs = Stubs(trees, difference)
        self._statements = ChangedStatements(self._stubs.base)
        self._pragmas: dict[str, list[Pragma]] = {}

    @cached_property
    def hazards(self) -> tuple[tuple[str, str], ...]:
        return tuple(self._stubs.hazards)

    def graft_tests(self, product: Tree, tests: Tree) -> Graft:
        """Besides the test-side files, that takes pytest's section of a shared file, and the doctests."""
        graft, layout = Graft(list(self._trees.test_paths), {}), self._trees.layout_of(tests)
        for path in self._trees.product_paths:
            if basename(path) in SHARED_FILES:
                content = product.read(path)
                merged = with_pytest_section(path, content, tests.read(path))
                if merged is not None and merged != content:
                    graft.rewritten[path] = merged
            elif path in tests and layout.is_doctest_file(path):
                graft.copied.append(path)
            elif path in tests and layout.config_for(path).has_doctest_modules:
                if merged := self._with_doctests_of(tests, path):
                    graft.rewritten[path] = self._with_shebang(path, merged)
        return graft

    def _with_doctests_of(self, tests: Tree, path: str) -> bytes | None:
        modules = self._trees.modules(path)
        if not modules or path not in self._trees.head:
            return None
        old, new = modules
        return with_examples(old, new) if tests is self._trees.head else with_examples(new, old)

    def spans(self, product: Tree, rewritten: Mapping[str, bytes]) -> dict[str, list[Span]]:
        spans: dict[str, list[Span]] = {}
        parsed = {path: parse(content) for path, content in rewritten.items() if path.endswith(".py")}
        for change in (*self._difference.changes, *self._difference.removed):
            if change.kind != "function":
                continue
            module = parsed[change.path] if change.path in parsed else self._trees.module(product, change.path)
            for node in module.functions.get(change.name, ()) if module else ():
                spans.setdefault(change.path, []).append(Span(first_line(node), last_line(node), change.id))
        return spans

    def stubs(self, side: SideName) -> Variant:
        return self._variant(self._stubs.everything(_STYLES[side]))

    def undone(self, change: Change, runs_on_import: bool) -> Iterator[Variant]:
        styles = [StubStyle()]
        if change.kind == "values":
            styles.append(StubStyle(values=True))
        elif change.kind == "function" and change.edit == "added":
            styles.append(StubStyle(opaque=True))
            if runs_on_import:
                styles.append(StubStyle(on_import=True))
        # Unlike an old body, a stub is code that never ran in any commit.
        is_made_up = change.kind != "file" and change.edit == "added" and self._trees.modules(change.path) is not None
        names = change.names or [change.name.rpartition(".")[2]]
        may_do_harm = is_made_up and self._statements.harm.feeds_a_call(change.path, names)
        for style in styles:
            if overlay := self._stubs.one(change, style):
                yield replace(self._variant(overlay), may_do_harm=may_do_harm)
        if change.kind == "values":
            yield from without_added_values(self._trees, change)

    def restored(self) -> tuple[Variant, list[str]]:
        trees = self._trees
        modules = (path for path in trees.test_paths if path.endswith(".py") and path in trees.head)
        helpers = [path for path in modules if not trees.layout.is_test_module(path)]
        return self._variant(self._stubs.removed_names()), helpers

    def statements(self, change: Change) -> list[Statement]:
        return self._statements.of(change)

    def variants_of(self, statement: Statement) -> Iterator[Variant]:
        return self._statements.variants(statement)

    def added_pragmas(self, change: Change) -> list[Pragma]:
        if change.path not in self._pragmas:
            modules = self._trees.modules(change.path)
            self._pragmas[change.path] = added_pragmas(change.path, *modules) if modules else []
        return self._pragmas[change.path]

    def _variant(self, overlay: Overlay) -> Variant:
        head, replacements = self._trees.head, list[Replacement]()
        for path, content in overlay.items():
            if content is not None:
                replacements += spliced(path, head.read(path) or b"", self._trees.module(head, path), content)
        from_base = tuple(path for path, content in overlay.items() if content is None)
        return Variant(replacements=tuple(replacements), from_base=from_base)

    def _with_shebang(self, path: str, content: bytes) -> bytes:
        """A file with other doctests has lost its comments, and a script needs the first of them to start."""
        original = self._trees.layout_with(path).tree.read(path) or b""
        first, newline, _ = original.partition(b"\n")
        return first + newline + content if first.startswith(b"#!") else content
