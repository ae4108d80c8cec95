"""Which test function of a file's source stands behind a test that the runner reports."""

import re
from collections.abc import Sequence
from functools import lru_cache

from redproof.languages.javascript.grammar import GRAMMAR
from redproof.languages.treesitter.nodes import lines_of
from redproof.languages.treesitter.outline import TestSpan
from redproof.languages.treesitter.source_file import SourceFile

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|%[sdifjopO#$]|\$[\w.]+")
_REPEAT = re.compile(r" #\d+$")


@lru_cache(maxsize=32)
def read_test_file(path: str, content: bytes) -> SourceFile:
    return SourceFile(GRAMMAR, path, content, is_test_side=True)


def function_behind(file: SourceFile, name: str, lines: Sequence[int] = ()) -> TestSpan | None:
    """`name` has the test's titles, and `lines` are those through which it was defined, if they are known."""
    namesake = file.tests.get(name)
    if namesake and namesake.is_certain and (not lines or any(line in lines_of(namesake.node) for line in lines)):
        return namesake
    for line in lines:
        if test := file.test_at(line):
            return test
    return namesake or next((test for test in file.outline.tests if _has_a_title_for(test, name)), None)


def _has_a_title_for(test: TestSpan, name: str) -> bool:
    """Whether filling in the placeholders of a function's title can give the name."""
    pieces = _PLACEHOLDER.split(_REPEAT.sub("", test.name))
    return not test.is_certain and bool(re.fullmatch(".*".join(map(re.escape, pieces)), _REPEAT.sub("", name), re.S))
