"""Every change to the product: what needs a test, and what is not judged."""

from collections import defaultdict
from functools import cached_property
from typing import Literal

from redproof.git.tree import SUBMODULE
from redproof.languages.treesitter.edits import Edit, Located, pair_declarations
from redproof.languages.treesitter.nodes import first_line, source_of
from redproof.languages.treesitter.origins import origins_of
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.statements import changed_statements, differ_only_in_wording, header_lines
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.change import MODULE, Change, ChangeId, Difference
from redproof.model.trace import NotJudged, WhyNotJudged
from redproof.project.data_formats import is_comparable, same_data
from redproof.project.paths import matches_any


class Comparison:
    """The product of the base against that of the head."""

    def __init__(self, trees: SourceTrees) -> None:
        self.trees, self._grammar = trees, trees.grammar
        self._why = {path: self._why_not_judged(path) for path in trees.product_paths}
        code = [path for path, why in self._why.items() if why in (None, WhyNotJudged.REMOVED)]
        self.outlined = [path for path in code if self._can_be_outlined(path)]
        self.whole_files = [path for path in code if path not in self.outlined and not self._why[path]]
        self.edits = pair_declarations(trees, self.outlined)

    @cached_property
    def judged(self) -> dict[str, list[Edit]]:
        """The edits that need a test, by the id of their change."""
        by_id = defaultdict(list)
        for edit in filter(self._needs_a_test, self.edits):
            by_id[edit.latest.change_id].append(edit)
        return dict(by_id)

    @cached_property
    def removed(self) -> list[Edit]:
        return [edit for edit in self.edits if not edit.new]

    @cached_property
    def origins(self) -> dict[Located, Located]:
        return origins_of(self.edits)

    @cached_property
    def added_names(self) -> set[str]:
        """The words that only the head's product declares, or declares in a new place."""
        added = (edit.new for edit in self.edits if edit.new and (not edit.old or self._has_moved(edit)))
        return {name for located in added for name in located.declaration.binds} | self._rebound(gained=True)

    @cached_property
    def removed_names(self) -> set[str]:
        removed = (edit.old for edit in self.edits if edit.old and (not edit.new or self._has_moved(edit)))
        return {name for located in removed for name in located.declaration.binds} | self._rebound(gained=False)

    @cached_property
    def difference(self) -> Difference:
        difference = Difference(not_judged=[NotJudged(path, why) for path, why in self._why.items() if why])
        difference.changes = [self._change(change_id, edits) for change_id, edits in self.judged.items()]
        difference.changes += map(self._whole_file, self.whole_files)
        for path in self.outlined:
            self._add_the_rest_of(path, difference)
        difference.changes.sort(key=lambda change: (change.path, change.line or 0))
        layout = self.trees.layout
        difference.scripts = {change.path for change in difference.changes if layout.is_script(change.path)}
        data = {change.path for change in difference.changes if not change.is_source}
        code = {change.path for change in difference.changes} - data
        uncheckable = {path for path in data if not layout.is_checkable(path)} | set(filter(layout.never_runs, code))
        difference.uncheckable = uncheckable - difference.scripts
        reworded = (change_id for change_id, edits in self.judged.items() if all(map(self._is_reworded, edits)))
        difference.routine = dict.fromkeys(reworded, WhyNotJudged.WORDING)
        difference.unparsed = self._unparsed()
        difference.adds_names = bool(self.added_names) or any(path not in self.trees.base for path in self.outlined)
        return difference

    def _why_not_judged(self, path: str) -> WhyNotJudged | None:
        trees = self.trees
        if matches_any(path, trees.settings.ignore_paths):
            return WhyNotJudged.IGNORED
        if why := trees.layout.why_not_judged(path):
            return why
        if path not in trees.head:
            return WhyNotJudged.REMOVED
        old, new = trees.base.entries.get(path), trees.head.entries[path]
        if new.mode == SUBMODULE:
            return WhyNotJudged.SUBMODULE
        if old and old.oid == new.oid and trees.is_source(path):
            return WhyNotJudged.FILE_MODE
        if old and old.mode == new.mode and is_comparable(path):
            return WhyNotJudged.FORMATTING if same_data(path, trees.base.skim(path), trees.head.skim(path)) else None
        return None

    def _can_be_outlined(self, path: str) -> bool:
        """Whether each version parses, and both are compiled under the same conditions."""
        files = [self.trees.file(tree, path) for tree in (self.trees.base, self.trees.head) if path in tree]
        parsed = [file for file in files if file and not file.error]
        return len(parsed) == len(files) and len({file.outline.directives for file in parsed}) == 1

    def _unparsed(self) -> dict[str, str]:
        paths = [*self.whole_files, *self.trees.test_paths]
        files = (self.trees.file(self.trees.head, path) for path in paths if self._is_code(path))
        return {file.path: file.error for file in files if file and file.error}

    def _is_code(self, path: str) -> bool:
        """Samples among the tests' data may be broken on purpose."""
        return not self.trees.is_test_side(path) or self.trees.layout.is_test_file(path)

    def _needs_a_test(self, edit: Edit) -> bool:
        if edit.is_same_code:
            return False
        kind = edit.latest.declaration.kind
        if kind in ("type", "export"):
            return bool(edit.old and edit.new and self._grammar.alters_behaviour(edit.old[1], edit.new[1]))
        if not edit.new:
            return kind == "statement" and edit.latest.file.path in self.trees.head
        return bool(edit.old) or kind != "class"  # a new class is judged by its members

    def _has_moved(self, edit: Edit) -> bool:
        return len({self.trees.layout.unit_of(located.file.path) for located in edit if located}) > 1

    def _rebound(self, gained: bool) -> set[str]:
        """The names that an edited declaration gains or loses, such as fields, or that it begins or ends to export."""
        names: set[str] = set()
        for old, new in self.edits:
            if old and new:
                having, lacking = (new.declaration, old.declaration) if gained else (old.declaration, new.declaration)
                names |= set(having.binds) - set(lacking.binds)
                if having.node.type != lacking.node.type:
                    names |= set(having.binds)
        return names

    def _is_reworded(self, edit: Edit) -> bool:
        old, new = edit
        return bool(old and new and differ_only_in_wording(self._grammar, old.declaration.core, new.declaration.core))

    def _change(self, change_id: str, edits: list[Edit]) -> Change:
        path, name = ChangeId.parse(change_id)
        present = [edit.new.declaration for edit in edits if edit.new]
        line = first_line(present[0].node) if present else None
        how: Literal["added", "modified"] = "modified" if any(edit.old for edit in edits) else "added"
        if not present or present[0].kind != "function":
            names = tuple(dict.fromkeys(name for edit in edits for name in edit.latest.declaration.binds))
            return Change(path=path, name=name, kind="values", edit=how, line=line, names=names, at_import=True)
        statements = [
            header_lines(self._grammar, statement.node)
            for old, new in edits
            if new
            for statement in changed_statements(self._grammar, old.declaration if old else None, new.declaration)
        ]
        return Change(
            path=path,
            name=name,
            kind="function",
            edit=how,
            line=line,
            statements=tuple(dict.fromkeys(statements)),
        )

    def _whole_file(self, path: str) -> Change:
        is_source = self.trees.is_source(path)
        edit: Literal["added", "modified"] = "modified" if path in self.trees.base else "added"
        return Change(path=path, kind="file", edit=edit, at_import=True, is_source=is_source)

    def _add_the_rest_of(self, path: str, difference: Difference) -> None:
        """Add what the file loses, what it imports anew, and why its other edits need no test."""
        old, new = self.trees.file(self.trees.base, path), self.trees.file(self.trees.head, path)
        module = Change(path=path, name=MODULE, kind="values", edit="modified", at_import=True)
        edits = [edit for edit in self.edits if any(located and located.file.path == path for located in edit)]
        for gone in (edit.latest for edit in edits if not edit.new and edit.latest.declaration.kind == "function"):
            difference.removed.append(Change(path=path, name=gone.change_name, kind="function", edit="modified"))
            if new:
                difference.not_judged.append(NotJudged(gone.change_id, WhyNotJudged.REMOVED))
        if old and new and self._rebinds_imports(old, new) and module.id not in self.judged:
            difference.changes.append(module)
        reasons = [why for edit in edits if (why := self._why_edit_is_not_judged(edit))]
        if old and new and set(old.outline.imports) != set(new.outline.imports):
            reasons.append(WhyNotJudged.IMPORTS)
        if reasons or not new:
            difference.rewired.append(module)
        is_listed = any(change.path == path for change in (*difference.changes, *difference.removed))
        if new and not is_listed:
            difference.not_judged.append(NotJudged(path, reasons[0] if reasons else WhyNotJudged.COMMENTS))

    def _why_edit_is_not_judged(self, edit: Edit) -> WhyNotJudged | None:
        old, new = edit
        if self._needs_a_test(edit):
            return None
        if not new:
            return WhyNotJudged.REMOVED
        if not old or not edit.is_same_code:
            return WhyNotJudged.TYPING_OR_EXPORTS if new.declaration.kind == "export" else WhyNotJudged.TYPING
        if old.file.path != new.file.path:
            return WhyNotJudged.SAME_MEANING
        if source_of(old.declaration.node) == source_of(new.declaration.node):
            return None
        is_exported_anew = old.declaration.node.type != new.declaration.node.type
        return WhyNotJudged.TYPING_OR_EXPORTS if is_exported_anew else None

    def _rebinds_imports(self, old: SourceFile, new: SourceFile) -> bool:
        """Whether a name now stands for another member of a module, or other modules are loaded for their effect."""
        before, after = ([each for each in file.outline.imports if not each.only_types] for file in (old, new))
        if {each.source for each in before if not each.name} != {each.source for each in after if not each.name}:
            return True
        members = {(each.name, each.source): each.member for each in before}
        return any(members.get((each.name, each.source), each.member) != each.member for each in after if each.name)
