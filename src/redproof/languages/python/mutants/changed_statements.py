"""The changed statements of each definition, and their variants."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from redproof.languages.python.mutants.alignment import Alignment
from redproof.languages.python.mutants.faults import FaultFinder
from redproof.languages.python.mutants.noise import UNTESTED_METHODS, is_countable
from redproof.languages.python.mutants.outline import Clause, Part, outline
from redproof.languages.python.mutants.pragmas import exempt_lines
from redproof.languages.python.mutants.signatures import header_edits
from redproof.languages.python.mutants.undo import Undoing, whole_body_undone
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.module import Function, Module, first_line, last_line, parameter_names
from redproof.languages.python.syntax.source_file import PythonFile
from redproof.languages.python.syntax.statements import is_routine, version_statements
from redproof.languages.python.variants.aligned_base import AlignedBase
from redproof.languages.python.variants.match_functions import closest_heirs
from redproof.model.change import MODULE, Change
from redproof.model.variant import Replacement, Statement, Variant

if TYPE_CHECKING:
    from redproof.languages.python.mutants.harm import Harm

_MakeVariants = Callable[[], Iterable[Variant]]


class _Entry(NamedTuple):
    statement: Statement
    variants: _MakeVariants  # they are made only for a statement that a test ran


class ChangedStatements:
    def __init__(self, base: AlignedBase) -> None:
        self._base, self._trees = base, base.trees
        self._files: dict[str, tuple[PythonFile, set[int]]] = {}
        self._statements: dict[str, list[Statement]] = {}
        self._makers: dict[str, list[_MakeVariants]] = {}  # by `Statement.key`
        self._owner: dict[tuple[Replacement, ...], str] = {}  # a group of lines is undone only for the first of them

    def of(self, change: Change) -> list[Statement]:
        if change.id not in self._statements:
            self._statements[change.id] = []
            try:
                self._add_all(change)
            except RecursionError:  # too deeply nested to vary, so it is one line that stays untried
                whole = Statement(change=change.id, path=change.path, line=change.line or 1, end_line=change.line or 1)
                self._statements[change.id], self._makers[whole.key] = [whole], []
        return self._statements[change.id]

    def variants(self, statement: Statement) -> Iterator[Variant]:
        try:
            variants = [variant for make in self._makers[statement.key] for variant in make()]
            steering = self.harm.steering_lines(statement.path) if variants else set()
        except RecursionError:
            return
        is_steering = not steering.isdisjoint(range(statement.line, statement.end_line + 1))
        distinct: dict[tuple[Replacement, ...], Variant] = {}
        for variant in sorted(variants, key=lambda variant: variant.kind == "mutant"):
            distinct.setdefault(variant.replacements, variant)
        for replacements, variant in distinct.items():
            if self._owner.setdefault(replacements, statement.key) == statement.key:
                yield replace(variant, may_do_harm=is_steering)

    @cached_property
    def harm(self) -> "Harm":
        from redproof.languages.python.mutants.harm import Harm

        return Harm(self._trees)

    @cached_property
    def _continued(self) -> dict[SymbolId, SymbolId]:
        return closest_heirs(self._base.origins, self._base.pairs)

    def _add_all(self, change: Change) -> None:
        if change.kind == "file" or change.id in self._base.difference.abstract or change.path not in self._base.pairs:
            return
        file, exempt = self._file(change.path)
        find = self._of_a_function if change.kind == "function" else self._of_a_scope
        entries = find(change, file, exempt)
        for statement, variants in sorted(entries, key=lambda entry: entry.statement.line):
            if exempt.isdisjoint(range(statement.line, statement.end_line + 1)):
                if statement.key not in self._makers:  # statements that share a line count once
                    self._statements[change.id].append(statement)
                self._makers.setdefault(statement.key, []).append(variants)

    def _file(self, path: str) -> tuple[PythonFile, set[int]]:
        if path not in self._files:
            module = self._trees.module(self._trees.head, path)
            assert module
            self._files[path] = PythonFile(path, self._trees.head.read(path) or b"", module), exempt_lines(module)
        return self._files[path]

    def _of_a_function(self, change: Change, file: PythonFile, exempt: set[int]) -> Iterator[_Entry]:
        if change.name.rpartition(".")[2] in UNTESTED_METHODS:
            return
        key = SymbolId(change.path, change.name)
        origin = self._continued.get(key, key) if change.edit == "added" else key
        base = self._base.pairs[origin.path].old
        old_functions, functions = base.functions.get(origin.name, []), file.module.functions.get(change.name, [])
        for number, function in enumerate(reversed(functions), start=1):
            old = old_functions[-number] if number <= len(old_functions) else None
            yield from _Body(change, file, base, old, function, exempt).entries()
            for edit in header_edits(file, base, old, function):
                statement = Statement(
                    change=change.id,
                    path=change.path,
                    line=edit.node.lineno,
                    end_line=last_line(edit.node),
                    on_load=edit.is_a_decorator,
                    shown_by=(first_line(function), last_line(function)),
                )
                yield _Entry(statement, edit.variants.copy)

    def _of_a_scope(self, change: Change, file: PythonFile, exempt: set[int]) -> Iterator[_Entry]:
        return _Body(change, file, self._base.pairs[change.path].old, None, None, exempt).entries()


def _own_parts(module: Module, name: str) -> list[Part]:
    scope = "" if name == MODULE else name
    versions = version_statements(module)
    parts = outline(module.scopes.get(scope, []), with_definitions=False)

    def is_left_out(part: Part) -> bool:
        top = [part, *part.ancestors()][-1].node
        return isinstance(top, ast.stmt) and (top in versions or is_routine(top, in_module=not scope))

    return [part for part in parts if not is_left_out(part)]


class _Body:
    """Both versions of one function or, without a `function`, of a scope's own statements."""

    def __init__(
        self,
        change: Change,
        file: PythonFile,
        base: Module,
        old: Function | None,
        function: Function | None,
        exempt: set[int],
    ) -> None:
        self._exempt = exempt
        self._change, self._file, self._base, self._old, self._function = change, file, base, old, function
        if function:
            old_parts, parts = outline(old.body) if old else [], outline(function.body)
        else:
            old_parts, parts = _own_parts(base, change.name), _own_parts(file.module, change.name)
        self._alignment = Alignment(old_parts, parts, has_locals=function is not None)
        self._given = parameter_names(function.args) if function else None
        has_a_past = old is not None or (function is None and bool(old_parts))
        self._undoing = Undoing(file, base, self._alignment, self._given) if has_a_past else None

    def entries(self) -> Iterator[_Entry]:
        alignment, undoing = self._alignment, self._undoing
        changed = {*alignment.edited, *alignment.added}
        counted = [part for part in alignment.new if part in changed and self._counts(part)]
        for part in dict.fromkeys([*counted, *(undoing.beside_removals if undoing else ())]):
            if undoing and is_countable(part):
                yield _Entry(self._statement(part), partial(undoing.variants, part))
            if part in changed:
                yield _Entry(self._statement(part), partial(self._mutants, part))
        if self._old and self._function and not counted and (moved := self._moved_by_the_structure()):
            undone = partial(whole_body_undone, self._file, self._base, self._old, self._function)
            yield _Entry(self._statement(moved), undone)

    def _counts(self, part: Part) -> bool:
        """A new `except` is held through its statements, if it has any, and a new `match` through its cases."""
        if isinstance(part.node, ast.match_case):
            return any(isinstance(node, ast.Constant | ast.Compare | ast.BoolOp) for node in part.walk())
        if isinstance(part.node, ast.Match):
            return part in self._alignment.edited
        if isinstance(part.node, Clause) and part not in self._alignment.edited:
            return self._undoing is not None and isinstance(part.node, ast.ExceptHandler) and not part.children
        return is_countable(part)

    def _moved_by_the_structure(self) -> Part | None:
        """The first statement that left a block or entered one, or that lost the header above it."""
        alignment = self._alignment
        freed = (alignment.successor.get(inner) for part in alignment.removed for inner in part.children)
        return next((part for part in (*alignment.shifted, *freed) if part and is_countable(part)), None)

    def _statement(self, part: Part) -> Statement:
        body = part.node.body if isinstance(part.node, Clause) else None
        return Statement(
            change=self._change.id,
            path=self._change.path,
            line=part.start[0],
            end_line=part.end[0],
            on_load=self._function is None,
            shown_by=(first_line(body[0]), last_line(body[-1])) if body else None,
        )

    def _mutants(self, part: Part) -> list[Variant]:
        earlier = self._alignment.new[: self._alignment.new.index(part)]
        around = [part.block, *(outer.block for outer in part.ancestors())]
        sure = (other for other in earlier if any(other.block is block for block in around))
        bound = {name for other in sure for name in other.binds} | (self._given or set())
        finder = FaultFinder(self._file, part, self._alignment.edited.get(part), self._function, bound, self._exempt)
        return [fault.variant for fault in finder.faults()]
