"""`redproof test`: running the project's tests in the working tree, and storing what was seen."""

import functools
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from redproof.interfaces.records import FinishedTest, ForegroundResult, ForegroundRun
from redproof.model.events import Linked, TestOutcome, TestsRan, Uncollected
from redproof.model.project import Project
from redproof.model.runs import Receipt
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId, function_of
from redproof.model.trace import Place
from redproof.project.paths import is_within
from redproof.runners.registry import RUNNERS
from redproof.workflows.runs.choose_project import choose_project, from_its_root
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.recorder import LONGEST_MESSAGE, Recorder, open_recorder
from redproof.workflows.toolchain import use_project_toolchain


def run_and_record(
    repo: Path,
    run: str | None,
    arguments: Sequence[str],
    links: Sequence[str] = (),
    program: str | None = None,
    keep_stdout_free: bool = False,
    project_name: str | None = None,
) -> tuple[int, Receipt]:
    """The runner's exit code, and what was stored. The tree is read first: an edit made meanwhile is not what ran."""
    with open_recorder(repo, run) as recorder:
        if program:  # otherwise the recorder's choice stands, which follows the settings
            use_project_toolchain(recorder.repository.root, Settings(python=program))
        linked = links_from(links, recorder.spec, recorder.resolver)
        split = recorder.split
        project = choose_project(split, project_name, recorder.folder, arguments, (link.test for link in linked))
        folder, arguments = from_its_root(split, project, recorder.folder, arguments)
        result = RUNNERS[project.runner].run_in_foreground(
            ForegroundRun(
                trees=split.pair(project),
                folder=recorder.repository.root / folder,
                arguments=arguments,
                program=program,
                scratch=recorder.scratch,
                keep_stdout_free=keep_stdout_free,
                # Digests and stamps take parsing, which is done while the tests run.
                on_start=lambda: recorder.code,
                on_file=lambda path: recorder.index.read_ahead(recorder.resolver.real_path(path)),
            )
        )
        outcomes, uncollected = _ResultReader(recorder).read(result, linked)
        outcomes, warnings = _discount_other_copies(recorder, project, result, outcomes)
        ran = TestsRan(
            evidence="observed",
            code=recorder.code,
            outcomes=tuple(outcomes),
            uncollected=tuple(uncollected),
            command=shlex.join([project.runner, *arguments]),
        )
        return result.exit_code, recorder.store([*linked, ran], warnings)


def _discount_other_copies(
    recorder: Recorder, project: Project, result: ForegroundResult, outcomes: list[TestOutcome]
) -> tuple[list[TestOutcome], list[str]]:
    """The outcomes to store, and warnings. A run of another copy of a changed file says nothing of the change."""
    if not result.other_copies:
        return outcomes, []
    changed = [path for path in result.other_copies if path in recorder.code.files]
    path = changed[0] if changed else next(iter(result.other_copies))
    message = f"{project.runner} ran {result.other_copies[path]}, which differs from {path}"
    if changed:
        outcomes = [
            replace(test, outcome="wrong_import", message=message) if test.outcome in ("passed", "failed") else test
            for test in outcomes
        ]
    return outcomes, [f"{message}. {result.other_copies_hint}"]


class _ResultReader:
    """Turns a runner's result into the ledger's outcomes: with paths from the repository's root, and with stamps."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.index = recorder, recorder.index
        self.path_of = functools.cache(self._path_of)

    def _path_of(self, absolute: str) -> str:
        path = self.recorder.resolver.real_path(absolute)
        return "" if path == str(self.recorder.repository.root) else path

    def read(self, result: ForegroundResult, links: Sequence[Linked]) -> tuple[list[TestOutcome], list[Uncollected]]:
        outcomes = {outcome.test: outcome for outcome in map(self._outcome_of, result.tests)}
        functions_that_ran = set(map(function_of, outcomes))
        uncollected = [replace(place, path=self.path_of(place.path)) for place in result.uncollected]
        for place in uncollected:
            for test in self._tests_within(place.path, links):
                if function_of(test) not in functions_that_ran:
                    outcomes[test] = TestOutcome(test=test, outcome=place.outcome, message=place.message)
        for path, name in result.refused:
            test = f"{self.path_of(path)}::{name}"
            if test not in outcomes and self.index.why_unlocated(function_of(test)):
                outcomes[test] = TestOutcome(test=test, outcome="not_found")
        return list(outcomes.values()), uncollected

    def _tests_within(self, path: str, links: Sequence[Linked]) -> Iterator[str]:
        """The tests that a file defines, and the linked tests in a file or folder."""
        if path in self.recorder.head:
            yield from (TestId(path, name).id for name in self.index.tests_in(path))
        for link in links:
            test = TestId.parse(link.test)
            if test.name and is_within(test.path, path):
                yield link.test

    def _outcome_of(self, finished: FinishedTest) -> TestOutcome:
        path = self.path_of(finished.path)
        test = f"{path}::{finished.name}"
        failure = finished.failures[0] if finished.failures else None
        frames = [frame for frame in failure.frames if frame.path == path] if failure else []
        message = (failure.summary if failure else finished.note)[:LONGEST_MESSAGE]
        return TestOutcome(
            test=test,
            outcome=finished.outcome,
            stamp=self.index.stamp(path, TestId.parse(test).name),
            message=message or None,
            failure=Place(path, frames[-1].line, frames[-1].source, message) if frames else None,
        )
