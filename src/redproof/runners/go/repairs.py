"""Making a package compile on a side that mixes two commits, by giving up as little as possible.

A test that needs a name which the side lacks is left out, with the helpers that need it, so that the others still run.
On stubs, an old function that does not fit the new code around it gives way to the head's.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from posixpath import join, normpath
from typing import NamedTuple

from tree_sitter import Node

from redproof.git.tree import Tree
from redproof.languages.go.grammar import GO_GRAMMAR
from redproof.languages.go.outline import import_of, import_specs, receiver_type
from redproof.languages.go.unused import for_its_effect
from redproof.languages.treesitter.nodes import first_line, lines_of, replacing, source_of, walk
from redproof.languages.treesitter.outline import Declaration, TestSpan
from redproof.languages.treesitter.source_file import SourceFile
from redproof.model.variant import Replacement, replaced

_ERROR = re.compile(r"^\s*(\S.*?\.go):(\d+)(?::\d+)?: (.*)", re.MULTILINE)
_ONLY_TESTS = re.compile(r"(\S+): no non-test Go files")
_UNUSED_IMPORT = re.compile(r"imported (as \w+ )?and not used")


class CompileError(NamedTuple):
    path: str
    line: int
    message: str


def errors_in(log: str, module: str, overlay: str) -> list[CompileError]:
    """What `go` complains of. It names a file from the module's folder, or by its copy in the folder `overlay`."""
    errors = []
    for named, line, message in _ERROR.findall(log):
        _, is_copy, path = named.rpartition(f"{overlay}/")
        errors.append(CompileError(path if is_copy else normpath(join(module, path)), int(line), message.strip()))
    return errors


def imports_of_empty_packages(log: str, files: Iterable[SourceFile]) -> Iterator[CompileError]:
    """Of a package that has only its tests on this side, `go` does not always say who imports it."""
    empty = set(_ONLY_TESTS.findall(log))
    for file in files if empty else ():
        for spec in import_specs(file.root):
            if (source := import_of(spec).source) in empty:
                yield CompileError(file.path, first_line(spec), f"no Go files in {source}")


class Repairs:
    """The files of one build that were rewritten so that it compiles, and what that cost."""

    def __init__(self, root: Path, is_test_side: Callable[[str], bool], head: Tree | None) -> None:
        """`head` is given for stubs only."""
        self._root, self._is_test_side, self._head = root, is_test_side, head
        self.files: dict[str, bytes] = {}
        self.left_out: dict[tuple[str, str], CompileError] = {}  # by the test's path and name
        self.lost_set_up: CompileError | None = None  # no test may run, since what prepares them all needs the name
        self.not_undone: list[str] = []
        self._causes: dict[str, CompileError] = {}  # why each name that was taken out is missing

    def read(self, path: str) -> SourceFile:
        file = self._root / path
        content = self.files.get(path) or (file.read_bytes() if file.is_file() else b"")
        return SourceFile(GO_GRAMMAR, path, content, self._is_test_side(path))

    def mend(self, errors: list[CompileError]) -> bool:
        """Rewrite what the errors point at. False if nothing could be done."""
        has_changed = False
        for path in dict.fromkeys(error.path for error in errors if not error.path.startswith(("/", "../"))):
            file = self.read(path)
            if file.error or not (file.is_test_side or self._head):
                continue
            found = [change for error in errors if error.path == path for change in self._remedy(file, error)]
            content = replaced(file.content, {change.start: change for change in found}.values())
            if content != file.content:
                self.files[path], has_changed = GO_GRAMMAR.tidied(path, file.content, content), True
        return has_changed and not self.lost_set_up

    def _remedy(self, file: SourceFile, error: CompileError) -> list[Replacement]:
        if specs := [spec for spec in import_specs(file.root) if error.line in lines_of(spec)]:
            return self._without_import(file, specs[-1], error)
        parts: list[TestSpan | Declaration] = [*file.outline.tests, *file.outline.declarations]
        part = next((part for part in parts if error.line in lines_of(part.node)), None)
        if part is None:
            return []
        if not file.is_test_side:
            return self._as_on_the_head(file, part) if isinstance(part, Declaration) else []
        cause = next((self._causes[word] for word in re.findall(r"\w+", error.message) if word in self._causes), error)
        if isinstance(part, TestSpan):
            self.left_out.setdefault((file.path, part.name), cause)
            return [_blanked(part.node)]
        return self._without_helper(file, part, cause)

    def _without_import(self, file: SourceFile, spec: Node, error: CompileError) -> list[Replacement]:
        if _UNUSED_IMPORT.search(error.message):
            return [for_its_effect(spec)]
        if not file.is_test_side:
            return []
        if name := import_of(spec).name:
            self._causes[name] = error
        else:
            self.lost_set_up = error
        return [replacing(file.path, spec, b'_ "testing"')]

    def _without_helper(self, file: SourceFile, helper: Declaration, cause: CompileError) -> list[Replacement]:
        """A type that lacks one of its methods may still compile and then act otherwise, so it has to go as well."""
        if _runs_for_its_effect(file, helper):
            self.lost_set_up = cause
        self._causes |= dict.fromkeys(helper.binds, cause)
        owner = receiver_type(helper.node)
        gone = [each for each in file.outline.declarations if each is helper or (owner and owner in each.binds)]
        if owner and not any(each.kind == "type" for each in gone):
            self.lost_set_up = cause
        return [_blanked(_whole(each.node)) for each in gone]

    def _as_on_the_head(self, file: SourceFile, declaration: Declaration) -> list[Replacement]:
        assert self._head
        head = SourceFile(GO_GRAMMAR, file.path, self._head.skim(file.path))
        wanted = (declaration.kind, declaration.name)
        counterpart = next((each for each in head.outline.declarations if (each.kind, each.name) == wanted), None)
        if counterpart is None:  # it was put back for other old code
            return [_blanked(_whole(declaration.node))]
        if source_of(counterpart.core) == source_of(declaration.core):
            return []
        self.not_undone.append(declaration.name)
        words = head.words(counterpart)
        needed = {import_of(spec).source: spec for spec in import_specs(head.root) if import_of(spec).name in words}
        silenced = [spec for spec in import_specs(file.root) if import_of(spec).source in needed]
        imports = [replacing(file.path, spec, source_of(needed[import_of(spec).source])) for spec in silenced]
        return [replacing(file.path, declaration.core, source_of(counterpart.core)), *imports]


def _runs_for_its_effect(file: SourceFile, helper: Declaration) -> bool:
    """Such as `init`, or `var registered = register()` if nothing in its file reads that variable."""
    if not helper.binds:
        return helper.kind != "type"
    if helper.kind != "value" or not any(node.type in GO_GRAMMAR.calls for node in walk(helper.node)):
        return False
    others: list[TestSpan | Declaration] = [*file.outline.tests, *file.outline.declarations]
    return all(file.words(other).isdisjoint(helper.binds) for other in others if other is not helper)


def _whole(node: Node) -> Node:
    """The node with its `var`, `const` or `type`, unless it shares that with others."""
    holder = node.parent
    is_grouped = holder is None or holder.type == "source_file" or any(part.type == "(" for part in holder.children)
    return node if is_grouped or holder is None else holder


def _blanked(node: Node) -> Replacement:
    return replacing("", node, b"\n" * source_of(node).count(b"\n"))
