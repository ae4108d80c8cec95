"""One parsed file."""

from functools import cached_property

from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import lines_of, syntax_error
from redproof.languages.treesitter.outline import Declaration, Outline, TestSpan


class SourceFile:
    """A file with its syntax tree. One that has an `error` has an empty outline."""

    def __init__(self, grammar: Grammar, path: str, content: bytes, is_test_side: bool = False) -> None:
        self.grammar, self.path, self.content, self.is_test_side = grammar, path, content, is_test_side
        self.root = grammar.parse(path, content)
        self.error = syntax_error(self.root)
        self._fingerprints: dict[Declaration | TestSpan, str] = {}
        self._words: dict[Declaration | TestSpan, set[str]] = {}

    @cached_property
    def outline(self) -> Outline:
        return Outline() if self.error else self.grammar.outline(self.path, self.root, self.is_test_side)

    @cached_property
    def tests(self) -> dict[str, TestSpan]:
        return {test.name: test for test in self.outline.tests}

    def fingerprint(self, part: Declaration | TestSpan) -> str:
        """A digest of a test or a declaration. That of a class leaves its members out."""
        if part not in self._fingerprints:
            if isinstance(part, TestSpan):
                code = self.grammar.fingerprint(part.node)
            elif part.kind == "class":
                code = self.grammar.fingerprint(part.core, mask=lambda node: node == part.body)
            else:
                code = self.grammar.fingerprint(part.core)
            self._fingerprints[part] = code + part.directives
        return self._fingerprints[part]

    def words(self, part: Declaration | TestSpan) -> set[str]:
        """The identifiers in a test or a declaration."""
        if part not in self._words:
            nodes = (part.node, *part.around) if isinstance(part, TestSpan) else (part.node,)
            self._words[part] = {word for node in nodes for word in self.grammar.words_in(node)}
        return self._words[part]

    def test_at(self, line: int) -> TestSpan | None:
        return next((test for test in self.outline.tests if line in lines_of(test.node)), None)
