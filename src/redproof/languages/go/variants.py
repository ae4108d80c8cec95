"""What Go adds to the making of variants."""

import re
from posixpath import basename

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Graft
from redproof.languages.go.difference import GoComparison
from redproof.languages.go.modules import read_manifest
from redproof.languages.go.signatures import with_the_name_of
from redproof.languages.go.type_edits import old_number_types, old_tags
from redproof.languages.treesitter.edits import Edit, Located
from redproof.languages.treesitter.nodes import replacing, source_of
from redproof.languages.treesitter.put_back import Rewrite
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.variants import TreeSitterVariants
from redproof.model.change import Change
from redproof.model.observation import SideName
from redproof.model.variant import Statement, replaced

_GENERATED = re.compile(rb"^// Code generated .* DO NOT EDIT\.\s*$", re.MULTILINE)
_MODULE_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")


class GoRewrite(Rewrite):
    _comparison: GoComparison

    def undo(self, edit: Edit, side: SideName) -> None:
        old, new = edit
        if old and new and new.declaration.kind == "type":
            self._put_back_type(old, new, side)
        elif new and new.declaration.kind == "function" and (origin := self._comparison.origins.get(new)):
            self._give_the_body_of(origin, new)
        elif old or side is not SideName.STUBS_OPAQUE or not self._is_called_on_load(edit.latest):
            super().undo(edit, side)

    def _is_called_on_load(self, new: Located) -> bool:
        """A zero value there can keep every test from starting, so the second kind of stubs spares such a function."""
        return not self._comparison.called_on_load.isdisjoint(new.declaration.binds)

    def _put_back_type(self, old: Located, new: Located, side: SideName) -> None:
        """The first kinds of stubs keep the new types of numbers, since the head's tests may not compile otherwise."""
        core, replacements = new.declaration.core, old_tags(old.declaration, new.declaration)
        if side in (SideName.STUBS_VALUES, SideName.UNDONE):
            replacements += old_number_types(old.declaration, new.declaration)
        self.replace(replacing(new.file.path, core, replaced(source_of(core), replacements)))

    def _give_the_body_of(self, origin: Located, new: Located) -> None:
        """A function that took over another's body is no new behaviour, so it gets that body and no stub."""
        if text := with_the_name_of(new.declaration.core, origin.declaration.core):
            [moved] = SourceFile(self._grammar, origin.file.path, b"package p\n" + text).outline.declarations
            self._put_back(Located(origin.file, moved), new)


class GoVariants(TreeSitterVariants):
    def new_rewrite(self) -> Rewrite:
        return GoRewrite(self.comparison)

    def graft_tests(self, product: Tree, tests: Tree) -> Graft:
        """The head's tests come with the head's dependencies, which are the ones that are installed."""
        graft, trees = super().graft_tests(product, tests), self.trees
        paths = [path for path in trees.product_paths if basename(path) in _MODULE_FILES or "/vendor/" in f"/{path}"]
        if tests.oid != trees.head.oid or any(map(self._drops_a_module, paths)):
            return graft
        return Graft(graft.copied + paths, graft.rewritten)

    def statements(self, change: Change) -> list[Statement]:
        """What a tool wrote is tested where the tool is."""
        return [] if _GENERATED.search(self.trees.head.skim(change.path)) else super().statements(change)

    def _drops_a_module(self, path: str) -> bool:
        if basename(path) != "go.mod" or path not in self.trees.base:
            return False
        old, new = (read_manifest(tree.skim(path)) for tree in (self.trees.base, self.trees.head))
        return old.module != new.module or not old.requires <= new.requires
