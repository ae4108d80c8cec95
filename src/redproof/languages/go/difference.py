"""What Go adds to the comparison of two products: renames, imports of other packages, and what runs on load."""

import re
from functools import cached_property

from redproof.languages.go.renames import RenamedTrees, consistent_renames
from redproof.languages.go.same_meaning import why_it_means_the_same
from redproof.languages.treesitter.difference import Comparison
from redproof.languages.treesitter.edits import Edit, pair_declarations
from redproof.languages.treesitter.nodes import walk
from redproof.languages.treesitter.outline import Import
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.change import Difference
from redproof.model.trace import WhyNotJudged


class GoComparison(Comparison):
    """The base is compared, and put back, with the head's names for all that was renamed consistently."""

    def __init__(self, trees: SourceTrees) -> None:
        super().__init__(trees)
        self._renames = consistent_renames(trees, self.outlined, self.edits)
        if self._renames:
            self.trees = RenamedTrees(trees, self.outlined, self._renames)
            self.edits = pair_declarations(self.trees, self.outlined)

    @cached_property
    def called_on_load(self) -> set[str]:
        """What the changed files call from `init` and from the values of variables, also through their functions."""
        files = (self.trees.file(self.trees.head, path) for path in (*self.outlined, *self.trees.test_paths))
        declarations = [declaration for file in files if file for declaration in file.outline.declarations]
        running = [each for each in declarations if each.kind == "value" or each.name == "init"]
        called: set[str] = set()
        for declaration in running:
            nodes = walk(declaration.core, skip=lambda node: node.type == "func_literal")
            names = {self._grammar.callee(node).rpartition(".")[2] for node in nodes} - called
            running += [each for each in declarations if each.kind == "function" and names.intersection(each.binds)]
            called |= names
        return called

    @cached_property
    def difference(self) -> Difference:
        difference = super().difference
        for change_id, edits in self.judged.items():
            reasons = [why_it_means_the_same(old, new) if old and new else None for old, new in edits]
            if all(reasons) and reasons[0]:
                difference.routine.setdefault(change_id, reasons[0])
        return difference

    def _rebound(self, gained: bool) -> set[str]:
        return super()._rebound(gained).union(self._renames.values() if gained else self._renames)

    def _why_edit_is_not_judged(self, edit: Edit) -> WhyNotJudged | None:
        file, declaration = edit.latest
        if edit.is_same_code and not file.words(declaration).isdisjoint(self._renames.values()):
            return WhyNotJudged.RENAME
        return super()._why_edit_is_not_judged(edit)

    def _rebinds_imports(self, old: SourceFile, new: SourceFile) -> bool:
        before = {each.name: each for each in old.outline.imports}
        kept = ((before[each.name], each) for each in new.outline.imports if each.name and each.name in before)
        return super()._rebinds_imports(old, new) or any(self._is_another_package(old.path, *pair) for pair in kept)

    def _is_another_package(self, path: str, old: Import, new: Import) -> bool:
        """Such as `html/template` for `text/template`. A package that moved is none, nor is another dependency."""
        trees = self.trees
        if len({re.sub(r"/v\d+$", "", each.source) for each in (old, new)}) == 1:
            return False
        units = [unit for each in (old, new) for unit in trees.layout.resolve(trees.head, path, each)]
        if units:
            return len(set(units) & trees.units(trees.head).keys()) == 2
        return not any("." in each.source.partition("/")[0] for each in (old, new))  # both are the standard library's
