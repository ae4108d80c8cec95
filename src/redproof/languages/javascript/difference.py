"""What JavaScript adds to the comparison of the product."""

from redproof.languages.javascript.syntax import TYPE_DECLARATIONS, field, has_type_keyword
from redproof.languages.treesitter.difference import Comparison
from redproof.languages.treesitter.nodes import parts
from redproof.languages.treesitter.outline import Import
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees


def runs_alike(trees: SourceTrees, path: str) -> bool:
    """Whether the two versions of a file differ only in comments, formatting and types."""
    old, new = trees.file(trees.base, path), trees.file(trees.head, path)
    if any(file and file.error for file in (old, new)):
        return False
    return _code_of(old) == _code_of(new)


def _code_of(file: SourceFile | None) -> list[str]:
    if file is None:
        return []
    statements = (each for each in parts(file.root) if not has_type_keyword(each))
    code = (each for each in statements if (field(each, "declaration") or each).type not in TYPE_DECLARATIONS)
    return [file.grammar.fingerprint(each) for each in code]


class JavaScriptComparison(Comparison):
    def _rebinds_imports(self, old: SourceFile, new: SourceFile) -> bool:
        """Also whether a name now comes from another module, while the one that it came from still declares it."""
        before = {each.name: each for each in old.outline.imports if each.member and not each.only_types}
        for after in new.outline.imports:
            if after.name in before and before[after.name].source != after.source and not after.only_types:
                homes = {self._home_of(old.path, before[after.name]), self._home_of(new.path, after)}
                if len(homes - {None}) == 2:
                    return True
        return super()._rebinds_imports(old, new)

    def _home_of(self, path: str, imported: Import) -> str | None:
        """The head's file that an import leads to, if that declares the name and does not just pass it on."""
        trees = self.trees
        for target in trees.layout.resolve(trees.head, path, imported):
            file = trees.file(trees.head, target)
            declarations = file.outline.declarations if file else []
            if any(each.name == imported.member and each.kind not in ("export", "type") for each in declarations):
                return target
        return None
