"""The kind of a failure, from the words of its report. In doubt it stays `unclassified`, and proves nothing."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from redproof.languages.files.layout import FileLayout
from redproof.languages.files.names import names_only_in, names_used, words_of
from redproof.model.observation import Attempt, Case, Failure, FailureKind, Missing, SideName

_MISSING_NAME = re.compile(
    r"is not (a function|a constructor|defined|iterable)|does not provide an export|cannot find (module|package|symbol)"
    r"|MODULE_NOT_FOUND|ReferenceError|NoSuch(Method|Field)|NoClassDefFound|ClassNotFound|Unresolved compilation"
    r"|No(Method|SuchFile)(Error|Exception)|\b(Name|Import|ModuleNotFound|Attribute|Load|FileNotFound|Syntax)Error"
    r"|undefined (method|function|reference|symbol|constant|local variable)|uninitialized constant|UndefinedFunction"
    r"|unexpected keyword|unknown keyword|wrong number of arguments|positional argument|Missing(Method|Member)"
    r"|: (command )?not found|no such file|ENOENT|(could not|failed to|does not) compile|compil\w+ (error|fail)"
    r"|build failed|\berror( [A-Z]+\d+|\[E\d+\]):|:\d+:\d+: (fatal )?error|\bundefined: |\bclass \S+ not found",
    re.IGNORECASE,
)
_ASSERTION = re.compile(
    r"assert|ComparisonFailure|Expectation(NotMet|Failed)|\bexpect(ed)?\b|\bwant(ed|s)?\b|\bshould\b|\bnot equal| != ",
    re.IGNORECASE,
)
_CRASH = re.compile(r"\b\w*(Error|Exception)\b(:|\s*\[|$)|panicked at", re.MULTILINE)
_WITH_THE_BASES_TESTS = (SideName.OLD_TESTS, SideName.OLD_TESTS_RESTORED)
_WITH_THE_OLD_PRODUCT = (SideName.OLD, SideName.BASE, SideName.BASE_IN_SUITE)


class FileClassifier:
    """`paths` are the changed and removed files of the product."""

    def __init__(self, layout: FileLayout, paths: Sequence[str]) -> None:
        self._layout, self._paths = layout, paths
        self._base, self._head = layout.trees.base, layout.trees.head

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        if attempt.side not in _WITH_THE_BASES_TESTS and self._is_edited_inside_the_product(case):
            return attempt  # each side ran its own version of the test
        failures = tuple(self._classified(failure, attempt.side, case) for failure in attempt.failures)
        return replace(attempt, failures=failures)

    def _is_edited_inside_the_product(self, case: Case) -> bool:
        layout = self._layout
        if layout.is_test_side(case.path):
            return False
        if path := layout.first_with_test(self._head, self._paths, case.name):
            before, after = (layout.test_text(tree, path, case.name) for tree in (self._base, self._head))
            return not before or not after or before.text != after.text
        return case.path in self._paths

    def _classified(self, failure: Failure, side: SideName, case: Case) -> Failure:
        report = f"{failure.type}: {failure.message}"
        kind = kind_of(report)
        missing: Missing | None = "other" if kind == "missing_name" else None
        if side in _WITH_THE_BASES_TESTS:
            # Only what the report itself calls missing can excuse a deleted test.
            if kind == "missing_name" and words_of(report) & self._removed:
                missing = "removed"
        elif (side in _WITH_THE_OLD_PRODUCT or side.is_variant) and self._uses_an_added_name(case, failure):
            kind, missing = "missing_name", "added"
        return replace(failure, kind=kind, missing=missing, is_assertion=kind == "assertion")

    def _uses_an_added_name(self, case: Case, failure: Failure) -> bool:
        """In many languages a missing name is only an empty value, which then fails an assertion."""
        file, test = self._layout.text(self._head, case.path), self._layout.test_text(self._head, case.path, case.name)
        if not self._layout.is_test_side(case.path):
            return bool(words_of(failure.message) & self._added) or (
                bool(self._added) and "undefined" in failure.message
            )
        lines = "\n".join(frame.source for frame in failure.frames if self._layout.is_test_side(frame.path))
        if re.search(r"\b(undefined|nil|None)\b", failure.message) or not test:
            return bool(names_used(f"{file}\n{lines}", file) & self._added)
        return bool(names_used(f"{test.text}\n{lines}", file) & self._added)

    @cached_property
    def _added(self) -> set[str]:
        return names_only_in(self._layout, self._head, self._base, self._paths)

    @cached_property
    def _removed(self) -> set[str]:
        stems = {path.rpartition("/")[2].partition(".")[0] for path in self._paths if path not in self._head}
        return stems | names_only_in(self._layout, self._base, self._head, self._paths)


def kind_of(report: str) -> FailureKind:
    """What the type and the message of a failure say, without its stack trace."""
    if _MISSING_NAME.search(report):
        return "missing_name"
    if _ASSERTION.search(report):
        return "assertion"
    return "crash" if _CRASH.search(report) else "unclassified"
