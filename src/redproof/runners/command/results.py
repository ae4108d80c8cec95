"""From the test cases of a JUnit report to redproof's cases and attempts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from posixpath import join, normpath
from typing import NamedTuple

from redproof.git.tree import Tree
from redproof.languages.files.layout import FileLayout
from redproof.model.observation import Case, Failure, Frame, Outcome
from redproof.runners.junit.parse_xml import JUnitCase, JUnitResult

_STACK_LINE = re.compile(r"\s*(at |from \S+:\d|File \"|\d+: \w+::|# \S+:\d|\.\.\. \d+ )")
_PLACE = re.compile(r"""([\w./\\@-]+\.\w+)(?::|", line )(\d+)""")
_IN_SET_UP = re.compile(r'hookFailed|cancelledByParent|"before (each|all)" hook|failed on setup|initializationError')
_IN_CLEAN_UP = re.compile(r'"after (each|all)" hook|failed on teardown')
_TIMED_OUT = re.compile(r"testTimeoutFailure|Timeout of \d+ ?ms exceeded|TestTimedOutException|test timeout")
_DID_NOT_LOAD = re.compile(r"collection failure|Test suite failed to run|\[(build|setup) failed\]")
_LONGEST_MESSAGE = 2000
_ROOT = "@root/"  # stands for the folder of the run, whose name may hold spaces


class JUnitTest(NamedTuple):
    """What the report says of one test. One that `is_a_file` stands for a file whose tests did not load."""

    case: Case
    outcome: Outcome
    note: str
    failures: tuple[Failure, ...]
    seconds: float
    output: str
    is_a_file: bool


class ResultReader:
    """Reads the report of a run in the folder `root`, whose tests came from `tree`."""

    def __init__(self, layout: FileLayout, tree: Tree, root: str) -> None:
        self._layout, self._tree, self._root = layout, tree, root
        self._folder = layout.trees.project.root

    def tests(self, entries: Sequence[JUnitCase]) -> Iterator[JUnitTest]:
        counts: Counter[str] = Counter()
        for entry in entries:
            file, named_file = self._in_the_tree(entry.file), self._in_the_tree(entry.name)
            holder = file or self._relative(entry.classname) or "test"
            counts[f"{holder}::{entry.name}"] += 1
            repeat = counts[f"{holder}::{entry.name}"]
            name = self._relative(entry.name) + (f" #{repeat}" if repeat > 1 else "")
            test_id = f"{holder}::{name}"
            path = file or named_file or self._layout.file_of(self._tree, entry.classname, entry.name)
            case = Case(test_id, path or self._layout.unknown_file, name if file else test_id, test_id)
            outcome, note = outcome_of(entry)
            problems = [result for result in entry.results if result.kind in ("failure", "error")]
            failures = tuple(self._failure(result, case.path) for result in problems)
            output = self._relative("\n".join(filter(None, (*(result.text for result in problems), entry.output))))
            if named_file and failures:  # Node.js reports a file that fails to load as one test, named after it
                outcome = "collection_error"
            if not named_file or failures:
                yield JUnitTest(case, outcome, note, failures, entry.seconds, output, bool(named_file))

    def _relative(self, text: str, keep_mark: bool = False) -> str:
        for start in (Path(self._root).as_uri(), f"file://{self._root}", self._root):
            text = text.replace(f"{start}/", _ROOT if keep_mark else "")
        return text

    def _in_the_tree(self, written: str) -> str | None:
        """The file that a path means, which may be absolute or start at the project's root."""
        path = self._relative(written).replace("\\", "/")
        starts = ("",) if path != written else (self._folder, "")
        return next(filter(self._tree.__contains__, (normpath(join(start, path)) for start in starts)), None)

    def _failure(self, result: JUnitResult, test_file: str) -> Failure:
        type_name, message = type_and_message(result)
        frames = []
        for written, line in reversed(_PLACE.findall(self._relative(result.text, keep_mark=True))):
            is_its_own = f"/{test_file}".endswith(f"/{written}")
            path = test_file if is_its_own else self._in_the_tree(written.replace(_ROOT, f"{self._root}/"))
            if path and self._layout.is_test_side(path):
                lines = self._layout.text(self._tree, path).split("\n")
                frames.append(Frame(path, int(line), "", "".join(lines[int(line) - 1 : int(line)]).strip()))
        return Failure("call", type_name, self._relative(message)[:_LONGEST_MESSAGE], frames=tuple(frames))


def outcome_of(entry: JUnitCase) -> tuple[Outcome, str]:
    """The outcome, and a note on it."""
    kinds = {result.kind for result in entry.results}
    if "skipped" in kinds:  # also a test that is marked as still to do, and fails
        return "skipped", next(result.message for result in entry.results if result.kind == "skipped")
    if not kinds & {"failure", "error"}:
        return ("unstable", "it passed only when it was tried again") if "flaky" in kinds else ("passed", "")
    words = " ".join([entry.name, *(f"{result.type} {result.message} {result.text[:200]}" for result in entry.results)])
    patterns: dict[Outcome, re.Pattern[str]] = {
        "collection_error": _DID_NOT_LOAD,
        "setup_error": _IN_SET_UP,
        "teardown_error": _IN_CLEAN_UP,
        "timeout": _TIMED_OUT,
    }
    fallback: Outcome = "failed" if entry.name else "setup_error"  # Maven's name for a failure of a whole class
    return next((outcome for outcome, pattern in patterns.items() if pattern.search(words)), fallback), ""


def type_and_message(result: JUnitResult) -> tuple[str, str]:
    """What was raised, without its stack trace. Node.js and Mocha give the type only inside the text."""
    lines = [line.strip() for line in result.text.split("\n") if line.strip() and not _STACK_LINE.match(line)]
    text = "\n".join(lines)
    raised = re.search(
        r"(?:cause: |^(?!\[?Error \[ERR_TEST_FAILURE))\[?([\w.$]*(?:Error|Exception))\b", text, re.MULTILINE
    )
    is_a_wrapper = result.type in ("", "testCodeFailure")
    type_name = (raised[1] if raised else "") if is_a_wrapper else result.type
    if result.type == "testCodeFailure":  # its text repeats the message, among the runner's own fields
        return type_name or "failure", result.message
    message = result.message if result.message and result.message in text and not is_a_wrapper else ""
    return type_name or result.kind, message or "\n".join(filter(None, dict.fromkeys((result.message, *lines))))
