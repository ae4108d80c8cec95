"""The ids of criteria that a test cites in its docstring, comments and marks."""

import ast
import contextlib
import io
import re
import tokenize
from collections.abc import Iterator
from functools import cached_property

from redproof.languages.python.syntax.module import Function, Module, first_line, last_line, last_name, targets

_WORD = re.compile(r"[^\W_]+(?:[-_.~][^\W_]+)*")
_SAYS_CRITERION = re.compile(r"\b(req(uirement)?s?|criteri(on|a)|AC)\b", re.IGNORECASE)
_MARKS_THAT_CITE_NOTHING = ("patch", "object", "dict", "given", "example", "skip", "skipif", "xfail")


def _ids_in(text: str, is_mark: bool = False) -> Iterator[str]:
    """The words that could be ids. A number such as 1.2 could be a version, so it counts only if the text says so."""
    numbers_count = is_mark or _SAYS_CRITERION.search(text)
    for word in _WORD.findall(text):
        if any(map(str.isdigit, word)) and (numbers_count or not word[0].isdigit()):
            yield from (word, word.replace("_", "-"))


def _ids_in_mark(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.List | ast.Tuple):
        for part in node.elts:
            yield from _ids_in_mark(part)
    elif last_name(node) == "parametrize":  # its arguments are data, but for the marks of single cases
        for inner in ast.walk(node):
            if isinstance(inner, ast.keyword) and inner.arg == "marks":
                yield from _ids_in_mark(inner.value)
    elif last_name(node) not in _MARKS_THAT_CITE_NOTHING:
        yield from _ids_in(last_name(node))
        for inner in ast.walk(node):
            if isinstance(inner, ast.Constant) and isinstance(inner.value, str):
                yield from _ids_in(inner.value, is_mark=True)


class Citations:
    """The words in one file's tests that could be ids of criteria, such as `AC-1`."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._ids_by_scope: dict[str, set[str]] = {}

    @cached_property
    def _comments(self) -> dict[int, str]:
        """The comment on each line. Empty if none holds a digit, as every id does."""
        comments = {}
        if re.search(r"#.*\d", self.module.text):
            with contextlib.suppress(tokenize.TokenError, SyntaxError):
                for token in tokenize.generate_tokens(io.StringIO(self.module.text).readline):
                    if token.type == tokenize.COMMENT:
                        comments[token.start[0]] = token.string
        return comments

    def of(self, name: str, node: Function) -> list[str]:
        """What a test cites, itself or through the marks of its class and file."""
        comments = (self._comments.get(line, "") for line in self._lines_of(node))
        ids = {word for text in (ast.get_docstring(node, clean=False), *comments) if text for word in _ids_in(text)}
        ids.update(word for mark in node.decorator_list for word in _ids_in_mark(mark))
        return sorted(ids | self._ids_of_scope(name.rpartition(".")[0]))

    def _lines_of(self, node: Function) -> range:
        """A function's lines, with the comments right above it and those that end its body."""
        first, last = first_line(node), last_line(node)
        while self._indent_of_comment(first - 1) == node.col_offset:
            first -= 1
        while self._indent_of_comment(last + 1) > node.col_offset:
            last += 1
        return range(first, last + 1)

    def _indent_of_comment(self, line: int) -> int:
        """-1 unless the line holds only a comment."""
        text = self.module.lines[line - 1] if line in self._comments else ""
        return text.index("#") if text.lstrip().startswith("#") else -1

    def _ids_of_scope(self, scope: str) -> set[str]:
        """The marks of a class or a file are marks of each test in it."""
        if scope not in self._ids_by_scope:
            marks = [mark for cls in self.module.classes.get(scope, ()) for mark in cls.decorator_list]
            for statement in self.module.scopes[scope]:
                if isinstance(statement, ast.Assign) and "pytestmark" in map(last_name, targets(statement)):
                    marks.append(statement.value)
            outer = self._ids_of_scope(scope.rpartition(".")[0]) if scope else set()
            self._ids_by_scope[scope] = outer.union(*map(_ids_in_mark, marks))
        return self._ids_by_scope[scope]
