"""The versions of the code that tests run on, as `Variants`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Graft
from redproof.interfaces.side import Span
from redproof.languages.treesitter.difference import Comparison
from redproof.languages.treesitter.edits import Edit
from redproof.languages.treesitter.mutants import is_tuning_name, may_do_harm, mutants_of, quoted
from redproof.languages.treesitter.nodes import first_line, last_line, replacing, source_of
from redproof.languages.treesitter.pragmas import pragmas_in
from redproof.languages.treesitter.put_back import Rewrite
from redproof.languages.treesitter.statements import (
    StatementEdit,
    changed_statements,
    differ_only_in_wording,
    first_body,
    header_lines,
    is_logging,
)
from redproof.model.change import Change
from redproof.model.observation import SideName
from redproof.model.variant import Pragma, Replacement, Statement, Variant

MOST_MUTANTS = 5


class _Found(NamedTuple):
    """A changed statement, and the edited declaration that holds it."""

    edit: Edit
    statement: StatementEdit


class TreeSitterVariants:
    hazards: tuple[tuple[str, str], ...] = ()

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.trees, self.grammar = comparison, comparison.trees, comparison.trees.grammar
        self._found: dict[str, dict[Statement, list[_Found]]] = {}

    def graft_tests(self, product: Tree, tests: Tree) -> Graft:
        return Graft(list(self.trees.test_paths), {})

    def spans(self, product: Tree, rewritten: Mapping[str, bytes]) -> dict[str, list[Span]]:
        """A changed file without a changed function has an empty list, so that the runner still sees it load."""
        comparison = self.comparison
        spans: dict[str, list[Span]] = {path: [] for path in comparison.outlined if path in product}
        edits = [edit for edits in comparison.judged.values() for edit in edits] + comparison.removed
        for edit in edits:
            located = edit.new if product.oid == self.trees.head.oid else edit.old
            if located and located.declaration.kind == "function":
                node = located.declaration.node
                spans[located.file.path].append(Span(first_line(node), last_line(node), edit.latest.change_id))
        for path in comparison.whole_files:
            if file := self.trees.file(product, path):
                spans[path] = [Span(1, last_line(file.root), path)]
        return spans

    def stubs(self, side: SideName) -> Variant:
        rewrite = self.new_rewrite()
        for edits in self.comparison.judged.values():
            for edit in edits:
                rewrite.stub(edit, side)
        for path in self.comparison.whole_files:
            if path in self.trees.base:
                rewrite.take_from_base(path)
        return rewrite.variant()

    def undone(self, change: Change, runs_on_import: bool) -> Iterator[Variant]:
        if change.id not in self.comparison.judged:
            yield Variant(from_base=(change.path,))
            return
        sides = [SideName.STUBS_VALUES]
        if change.kind == "function":
            sides = [SideName.STUBS_ON_IMPORT if runs_on_import else SideName.STUBS, SideName.STUBS_OPAQUE]
        for side in sides:
            rewrite = self.new_rewrite()
            for edit in self.comparison.judged[change.id]:
                rewrite.undo(edit, side)
            if (variant := rewrite.variant()).paths:
                yield variant

    def restored(self) -> tuple[Variant, list[str]]:
        rewrite = self.new_rewrite()
        for edit in self.comparison.removed:
            if edit.latest.declaration.binds:
                rewrite.restore(edit.latest)
        return rewrite.variant(), []

    def new_rewrite(self) -> Rewrite:
        return Rewrite(self.comparison)

    def statements(self, change: Change) -> list[Statement]:
        return list(self._statements_of(change.id))

    def variants_of(self, statement: Statement) -> Iterator[Variant]:
        found = self._statements_of(statement.change)[statement]
        is_harmful = any(may_do_harm(self.grammar, each.statement.node) for each in found)
        seen = {self.trees.head.skim(statement.path)}

        def is_new(variant: Variant) -> bool:
            content = variant.contents(self.trees.head.read).get(statement.path)
            if content is None or content in seen:
                return False
            seen.add(content)
            return True

        undone = filter(is_new, filter(None, map(self._undo, found)))
        mutants = filter(is_new, (variant for each in found for variant in self._mutants(each)))
        for variants in (undone, islice(mutants, MOST_MUTANTS)):
            yield from (replace(variant, may_do_harm=is_harmful) for variant in variants)

    def added_pragmas(self, change: Change) -> list[Pragma]:
        added = []
        for old, new in self.comparison.judged.get(change.id, ()):
            had = {(pragma.text, pragma.code) for pragma in pragmas_in(old)} if old else set()
            pragmas = [pragma for pragma in pragmas_in(new) if (pragma.text, pragma.code) not in had] if new else []
            added += [Pragma(change.path, pragma.line, pragma.text) for pragma in pragmas]
        return added

    def _statements_of(self, change_id: str) -> dict[Statement, list[_Found]]:
        """Statements that start on one line, or on a line of another's header, count as one."""
        if change_id not in self._found:
            grouped: dict[Statement, list[_Found]] = defaultdict(list)
            last: Statement | None = None
            for edit in self.comparison.judged.get(change_id, ()):
                for statement in self._noticeable(edit):
                    line, end_line = header_lines(self.grammar, statement.node)
                    if last is None or line not in last.lines:
                        path, on_load = edit.latest.file.path, edit.latest.declaration.kind != "function"
                        last = Statement(change=change_id, path=path, line=line, end_line=end_line, on_load=on_load)
                    grouped[last].append(_Found(edit, statement))
            self._found[change_id] = dict(grouped)
        return self._found[change_id]

    def _noticeable(self, edit: Edit) -> list[StatementEdit]:
        grammar, old, new = self.grammar, edit.old.declaration if edit.old else None, edit.new
        if new is None or new.declaration.kind == "class" or grammar.display_function.fullmatch(new.declaration.name):
            return []
        if new.declaration.kind == "function":
            statements = changed_statements(grammar, old, new.declaration)
        elif any(map(is_tuning_name, new.declaration.binds)):
            return []
        elif old is None and next(mutants_of(grammar, new.declaration.core), None) is None:
            return []  # such as a new error with its message: only its name can be wrong
        else:
            statements = [StatementEdit(new.declaration.core, old.core if old else None)]
        exempt = {line for pragma in pragmas_in(new) for line in pragma.exempts}
        return [each for each in statements if first_line(each.node) not in exempt and not self._only_informs(each)]

    def _only_informs(self, statement: StatementEdit) -> bool:
        if statement.lost:
            return all(is_logging(self.grammar, node) for node in statement.lost)
        is_reworded = statement.old and differ_only_in_wording(self.grammar, statement.old, statement.node)
        return bool(is_reworded) or is_logging(self.grammar, statement.node)

    def _undo(self, found: _Found) -> Variant | None:
        (old, new), statement = found
        if not old or not new:
            return None
        rewrite, node, path = self.new_rewrite(), statement.node, new.file.path
        if new.declaration.kind != "function":
            rewrite.undo(found.edit, SideName.UNDONE)
            description = "with its old value"
        elif statement.lost:
            indent = new.file.content[node.start_byte - node.start_point[1] : node.start_byte]
            line_break = b"\n" + (b"" if indent.strip() else indent)
            text = b"".join(source_of(lost) + line_break for lost in statement.lost)
            rewrite.replace(Replacement(path, node.start_byte, node.start_byte, text))
            rewrite.bring_along(old.file, statement.lost, new.file)
            description = f"with {quoted(statement.lost[0])} put back"
        elif statement.old:
            rewrite.replace(self._old_header(path, statement.old, node))
            rewrite.bring_along(old.file, [statement.old], new.file)
            description = "with this statement as it was"
        elif (dropped := self.grammar.dropped(node)) is not None:
            rewrite.replace(replacing(path, node, dropped))
            description = "without this statement"
        else:
            return None
        advice = "Test a case in which this part of the change makes a difference."
        return replace(rewrite.variant(), description=description, advice=advice)

    def _old_header(self, path: str, old: Node, new: Node) -> Replacement:
        """The old statement in place of the new one. Where both have a body, the new body stays."""
        old_body, new_body = first_body(self.grammar, old), first_body(self.grammar, new)
        if old_body and new_body:
            header = source_of(old)[: old_body.start_byte - old.start_byte]
            if header != source_of(new)[: new_body.start_byte - new.start_byte]:
                return Replacement(path, new.start_byte, new_body.start_byte, header)
        return replacing(path, new, source_of(old))

    def _mutants(self, found: _Found) -> Iterator[Variant]:
        file, declaration = found.edit.latest
        node = found.statement.node
        if found.statement.lost or declaration.kind in ("type", "export"):
            return
        for mutant in mutants_of(self.grammar, node, is_result=node == declaration.body):
            rewrite = self.new_rewrite()
            rewrite.replace(replacing(file.path, mutant.node, mutant.text))
            yield replace(rewrite.variant(), kind="mutant", description=mutant.description, advice=mutant.advice)
