"""The test-side code that a test runs in: the helpers and tables that it names, and the set-up around it."""

from collections import defaultdict
from typing import NamedTuple

from redproof.git.tree import Tree
from redproof.languages.treesitter.edits import Located
from redproof.languages.treesitter.nodes import text_of, walk
from redproof.languages.treesitter.outline import TestSpan
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees


class Context(NamedTuple):
    """What a test names, itself or through its helpers, and what runs around it unasked."""

    named: list[Located]
    set_up: list[Located]


class Contexts:
    """Finds the context of each test of one tree."""

    def __init__(self, trees: SourceTrees, tree: Tree) -> None:
        self._trees, self._tree = trees, tree
        self._visible: dict[str, list[SourceFile]] = {}
        self._by_name: dict[str, dict[str, list[Located]]] = {}

    def visible_from(self, path: str) -> list[SourceFile]:
        """A file, and the test-side files that it shares a unit with or imports, directly or through one of them."""
        if path not in self._visible:
            trees, units, paths = self._trees, self._trees.units(self._tree), [path]
            own_unit = trees.layout.unit_of(path)
            for current in paths:
                for unit in sorted({trees.layout.unit_of(current), *trees.imported_units(self._tree, current)}):
                    others = [other for other in units.get(unit, ()) if trees.is_test_side(other)]
                    if unit != own_unit:  # the tests of another unit are not imported with it
                        others = [other for other in others if other == unit or not trees.layout.is_test_file(other)]
                    paths += [other for other in others if other not in paths]
            self._visible[path] = [file for each in paths if (file := trees.file(self._tree, each))]
        return self._visible[path]

    def of(self, file: SourceFile, test: TestSpan) -> Context:
        set_up = [each for each in self._declarations(file.path).get("", ()) if _serves(each, file, test)]
        named = self._named_by(file.words(test), file, test)
        words_of_set_up = {word for each in set_up for word in each.file.words(each.declaration)}
        return Context(named, set_up + self._named_by(words_of_set_up, file, test))

    def strings_of(self, file: SourceFile, test: TestSpan) -> set[str]:
        """The texts in a test and in what it names, without their quotes."""
        named = [each.declaration for each in self.of(file, test).named]
        nodes = (part for node in (test.node, *(each.node for each in named)) for part in walk(node))
        texts = {text_of(node)[1:-1] for node in nodes if node.type in file.grammar.strings}
        return texts | {word for each in named for word in each.directives.split()}

    def _declarations(self, path: str) -> dict[str, list[Located]]:
        """What a file can see, by name. Set-up is under ""."""
        if path not in self._by_name:
            by_name = defaultdict(list)
            for file in self.visible_from(path):
                for declaration in file.outline.declarations:
                    owner = declaration.name.rpartition(".")[0] if declaration.binds else ""
                    is_set_up = not declaration.binds and declaration.kind not in ("type", "export")
                    for name in [""] if is_set_up else filter(None, (*declaration.binds, owner)):
                        by_name[name].append(Located(file, declaration))
            self._by_name[path] = dict(by_name)
        return self._by_name[path]

    def _named_by(self, words: set[str], file: SourceFile, test: TestSpan) -> list[Located]:
        declarations, waiting, seen = self._declarations(file.path), list(words), set(words)
        aliases = {each.name: each.member for each in file.outline.imports if each.member}
        found: dict[Located, None] = {}
        while waiting:
            word = waiting.pop()
            for each in (*declarations.get(word, ()), *declarations.get(aliases.get(word, word), ())):
                if each not in found and _serves(each, file, test):
                    found[each] = None
                    waiting += each.file.words(each.declaration) - seen
                    seen |= each.file.words(each.declaration)
        return list(found)


def fingerprints(declarations: list[Located]) -> list[str]:
    return sorted({each.declaration.name + each.fingerprint for each in declarations})


def _serves(located: Located, file: SourceFile, test: TestSpan) -> bool:
    group = located.declaration.group
    return not group or (located.file is file and test.name.startswith(f"{group}::"))
