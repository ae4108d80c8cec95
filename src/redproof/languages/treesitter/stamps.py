"""What the ledger needs: which tests a tree holds, their stamps, and digests of the product's files."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from redproof.git.tree import Tree
from redproof.interfaces.records import WhyUnlocated
from redproof.languages.treesitter.nodes import first_line, last_line, text_of, walk
from redproof.languages.treesitter.outline import TestSpan
from redproof.languages.treesitter.test_context import Contexts, fingerprints
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.events import Stamp
from redproof.model.test_ids import TestId
from redproof.storage.digests import short_digest

_WORD = re.compile(r"[^\W_]+(?:[-_.~][^\W_]+)*")


class TreeSitterTestIndex:
    """The head's tests, as a `TestIndex`."""

    def __init__(self, trees: SourceTrees) -> None:
        self.trees, self._contexts = trees, Contexts(trees, trees.head)

    def find(self, path: str, name: str) -> TestSpan | None:
        """The test of the source that the runner reports under this name."""
        file = self.trees.file(self.trees.head, path)
        return file.tests.get(name) if file else None

    def tests_in(self, path: str) -> list[str]:
        file = self.trees.file(self.trees.head, path)
        return list(file.tests) if file and self.trees.layout.is_test_file(path) else []

    def tests_under(self, holder: str) -> list[str]:
        group = TestId.parse(holder)
        tests = (TestId(group.path, name) for name in self.tests_in(group.path))
        return [test.id for test in tests if group.covers(test) and test != group]

    def is_class(self, path: str, name: str) -> bool:
        return any(test.startswith(f"{name}::") for test in self.tests_in(path))

    def is_implicit(self, path: str, name: str) -> bool:
        return name not in self.tests_in(path) and self.find(path, name) is not None

    def why_unlocated(self, function: str, observed_stamps: Collection[Stamp | None] = ()) -> WhyUnlocated | None:
        test, trees = TestId.parse(function), self.trees
        file, before = trees.file(trees.head, test.path), trees.file(trees.base, test.path)
        if file is None:
            return self._why_file_is_absent(test.path)
        if file.error:
            return WhyUnlocated("unparsed", f"{test.path} cannot be parsed")
        if not test.name:
            return WhyUnlocated("unlocated", "it names a file, not a test")
        if self.find(test.path, test.name):
            return None
        if any(observed_stamps) or (before and test.name in before.tests):
            return WhyUnlocated("deleted", f"it was removed from {test.path}")
        return WhyUnlocated("unlocated", f"{test.path} defines no test {test.short_name}")

    def _why_file_is_absent(self, path: str) -> WhyUnlocated:
        if path.startswith(("/", "../")):
            return WhyUnlocated("unlocated", f"{path} is outside the repository")
        if path in self.trees.base:
            return WhyUnlocated("deleted", f"{path} was removed")
        if (self.trees.head.repository.root / path).is_file():
            return WhyUnlocated("ignored", f"git ignores {path}, or lacks it")
        return WhyUnlocated("unlocated", f"there is no file {path}")

    def selector(self, function: str) -> TestId:
        test = TestId.parse(function).function
        found = self.find(test.path, test.name)
        return TestId(test.path, found.name) if found else test

    def stamp(self, path: str, name: str) -> Stamp | None:
        file, test = self.trees.file(self.trees.head, path), self.find(path, name)
        if file is None or file.error:
            return None
        if test is None:
            return Stamp("", short_digest(file.grammar.fingerprint(file.root)))
        context = self._contexts.of(file, test)
        around = fingerprints(context.named + context.set_up)
        return Stamp(short_digest(file.fingerprint(test)), short_digest(file.outline.directives, *around))

    def read_ahead(self, path: str) -> None:
        self._contexts.visible_from(path)

    def citing(self, criteria: Collection[str]) -> Iterator[tuple[str, str]]:
        """A test cites a criterion in its name, in a comment inside it, or in the comments right above it."""
        head = self.trees.head
        spellings = {spelling: each for each in criteria for spelling in (each, each.replace("-", "_"))}
        for path in self.trees.test_files(head) if criteria else ():
            content = head.skim(path)
            file = self.trees.file(head, path) if any(word.encode() in content for word in spellings) else None
            for test in file.outline.tests if file else ():
                comments = [*_comments_above(test.node), *(node for node in walk(test.node) if node.is_extra)]
                words = _WORD.findall(" ".join([test.name, *map(text_of, comments)]))
                for criterion in dict.fromkeys(spellings[word] for word in words if word in spellings):
                    yield criterion, TestId(path, test.name).id


def _comments_above(node: Node) -> Iterator[Node]:
    while node.parent and node.parent.start_byte == node.start_byte and node.parent.parent:
        node = node.parent
    while (above := node.prev_named_sibling) and above.is_extra and last_line(above) >= first_line(node) - 1:
        yield above
        node = above


class TreeSitterProductFiles:
    """The product of the two trees, as `ProductFiles`."""

    def __init__(self, trees: SourceTrees) -> None:
        self._trees = trees

    @property
    def changed_paths(self) -> list[str]:
        return self._trees.product_paths

    def is_in_package(self, path: str) -> bool:
        layout = self._trees.layout
        return self._trees.is_source(path) and not layout.why_not_judged(path) and not layout.is_script(path)

    def digest(self, tree: Tree, path: str) -> str:
        if path not in tree:
            return ""
        file = self._trees.file(tree, path)
        if file is None or file.error:
            return short_digest(tree.entries[path].oid)
        directives = (each.directives for each in file.outline.declarations)
        return short_digest(file.grammar.fingerprint(file.root), file.outline.directives, *directives)
