"""What JavaScript adds to the making of variants."""

import json
import posixpath
from collections.abc import Iterable

from tree_sitter import Node

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Graft
from redproof.languages.javascript.inner_methods import added_inner_methods
from redproof.languages.javascript.packages import MANIFEST, Package
from redproof.languages.javascript.syntax import field
from redproof.languages.treesitter.edits import Edit, Located
from redproof.languages.treesitter.nodes import replacing, source_of
from redproof.languages.treesitter.put_back import Rewrite
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.variants import TreeSitterVariants
from redproof.model.observation import SideName


class JavaScriptRewrite(Rewrite):
    def bring_along(self, source: SourceFile, nodes: Iterable[Node], target: SourceFile) -> None:
        """Old code may import a file that the change deleted or renamed, and that one may import more of them."""
        trees, nodes = self._trees, list(nodes)
        super().bring_along(source, nodes, target)
        words = {word for node in nodes for word in self._grammar.words_in(node)}
        imports = (each for each in source.outline.imports if each.name in words)
        paths = [path for each in imports for path in trees.layout.resolve(trees.base, source.path, each)]
        for path in paths:
            if path not in trees.head:
                self.take_from_base(path)
                paths += trees.imported_units(trees.base, path).difference(paths)

    def undo(self, edit: Edit, side: SideName) -> None:
        new = edit.new
        if new and new.declaration.kind == "function" and (origin := self._comparison.origins.get(new)):
            self._give_the_code_of(origin, new)
        else:
            super().undo(edit, side)

    def _give_the_code_of(self, origin: Located, new: Located) -> None:
        """A renamed function is no new behaviour, so it gets its old code and no stub.

        A method's code does not fit a function's place, nor the other way round. Then the new code stays.
        """
        before, after = origin.declaration, new.declaration
        is_either_a_member = any(each.core.type.endswith("_definition") for each in (before, after))
        if is_either_a_member and before.core.type != after.core.type:
            return
        text = self._grammar.put_back(before, after) or b""
        if (name := field(before.core, "name", "property")) and text == source_of(before.core):
            start, new_name = before.core.start_byte, field(after.core, "name", "property") or name
            text = text[: name.start_byte - start] + source_of(new_name) + text[name.end_byte - start :]
        self.replace(replacing(new.file.path, after.core, text))
        self.bring_along(origin.file, [before.body or before.core], new.file)

    def stub(self, edit: Edit, side: SideName) -> None:
        """What gains methods keeps its new text, since the old one lacks their names. Only they are emptied."""
        methods = added_inner_methods(self._trees, edit)
        if not methods:
            super().stub(edit, side)
        end = 0
        for method in sorted(methods, key=lambda method: method.body.start_byte if method.body else 0):
            if method.body and method.body.start_byte >= end:  # an inner one goes with the method around it
                self._empty(Located(edit.latest.file, method), side)
                end = method.body.end_byte

    def restore(self, old: Located, near: str | None = None) -> None:
        """A name cannot be declared twice. The head may import it now, or declare it as something else."""
        file, declaration = self._trees.file(self._trees.head, old.file.path), old.declaration
        if file and not declaration.owner and declaration.node.type != "expression_statement":
            is_export = declaration.kind == "export"
            rivals = [each for each in file.outline.declarations if not each.owner and each.name in declaration.binds]
            if is_export and any(each.node.type == "export_statement" or each.kind == "export" for each in rivals):
                return
            if not is_export and (rivals or any(each.name in declaration.binds for each in file.outline.imports)):
                return
        super().restore(old, near)


class JavaScriptVariants(TreeSitterVariants):
    def new_rewrite(self) -> Rewrite:
        return JavaScriptRewrite(self.comparison)

    def graft_tests(self, product: Tree, tests: Tree) -> Graft:
        """Jest's configuration in package.json goes with the tests, and the rest of that file with the product."""
        graft, root = super().graft_tests(product, tests), self.trees.pair.project.root
        of_product, of_tests = Package.read(product, root).manifest, Package.read(tests, root).manifest
        if not of_product or of_product.get("jest") == of_tests.get("jest"):
            return graft
        manifest = {key: value for key, value in of_product.items() if key != "jest"}
        manifest |= {key: value for key, value in of_tests.items() if key == "jest"}
        return Graft(graft.copied, {posixpath.join(root, MANIFEST): json.dumps(manifest, indent=2).encode()})
