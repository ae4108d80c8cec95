"""`redproof prove`: one test, run on two commits, with its evidence."""

import contextlib
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from posixpath import normpath
from typing import Any, Literal

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.git.history import resolve
from redproof.git.tree import Tree, unified_diff
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.runner import Job, JobResult, Workers
from redproof.interfaces.side import Side
from redproof.judge.check.advice import limits_of
from redproof.judge.check.proof import at_marker, judge_control, judge_proof
from redproof.judge.check.rows import place_of
from redproof.languages.registry import LANGUAGES, language_name_of
from redproof.model.errors import RedproofError
from redproof.model.observation import Attempt, Case, SideName
from redproof.model.progress import Progress
from redproof.model.project import PYTHON_PROJECT
from redproof.model.proof import Marker, Phase, Proof, ProofAttempt
from redproof.model.test_ids import TestId
from redproof.project.tree_pair import TreePair
from redproof.runners.registry import RUNNERS
from redproof.workflows.check.logs import log_of
from redproof.workflows.check.revisions import settings_for
from redproof.workflows.output import require_unused
from redproof.workflows.projects.split import Split
from redproof.workflows.toolchain import use_project_toolchain
from redproof.workflows.workspace import working_in

DEFAULTS = {"repeat": 3, "timeout": 10.0, "plugins": "none"}
MOST_IDS_LISTED = 20
_LOGS_WARNING = "Logs can hold local paths and secrets. Read them before you publish this folder."

EvidenceFiles = dict[str, str | bytes]


@dataclass(frozen=True)
class ProveRequest:
    """The arguments of `redproof prove`."""

    repo: Path
    before: str
    after: str
    test: str
    marker: str
    output: Path
    flags: Mapping[str, Any] = field(default_factory=dict)


def prove(request: ProveRequest, progress: Progress) -> tuple[Proof, EvidenceFiles]:
    """The report, and the other files of its evidence folder."""
    started = time.monotonic()
    with working_in(request.repo) as (repository, cache, scratch, cleanup):
        _check_request(request, repository.root)
        base = Tree.of_commit(repository, resolve(repository, request.before, "--before"))
        head = Tree.of_commit(repository, resolve(repository, request.after, "--after"))
        flags = {name: value for name, value in request.flags.items() if value is not None}
        settings, _ = settings_for(base, base, DEFAULTS | flags)
        use_project_toolchain(repository.root, settings)
        trees = TreePair(base, head, settings, PYTHON_PROJECT)
        _require_a_pytest_test(request.test, Split(trees, cache))
        workers = RUNNERS[trees.project.runner].start(repository, settings, cache, scratch, trees.project)
        cleanup.callback(workers.close)
        executor = cleanup.enter_context(contextlib.closing(Executor(trees, workers, cache, scratch, progress)))
        test = _SelectedTest(executor, _test_id(request.test, head, request.after))
        proof, files = _prove(
            test, request.marker, LANGUAGES[trees.project.language].analyse(trees, cache), executor, workers
        )
        proof.seconds = round(time.monotonic() - started, 2)
    return proof, files


def _require_a_pytest_test(typed: str, split: Split) -> None:
    path = normpath(TestId.parse(typed).path)
    owner, language = split.owners.of(path), language_name_of(path)
    if language not in (None, "python") or (owner and owner.runner != "pytest" and path and language is None):
        hint = "Use `redproof check BEFORE..AFTER`, which works with every runner."
        raise RedproofError("bad_test", f"`redproof prove` supports only pytest, which does not run {path}", hint)


def _prove(
    test: "_SelectedTest", marker_text: str, analysis: Analysis, executor: Executor, workers: Workers
) -> tuple[Proof, EvidenceFiles]:
    trees, settings, path = executor.trees, executor.settings, test.id.path
    after = executor.built(replace(executor.head, name=SideName.AFTER))
    before = executor.built(executor.base.overlaid(SideName.BEFORE, executor.head.part([path])))
    old, new = test.run(before, after)
    marker = analysis.suite.marker(test.case, marker_text)
    if not at_marker(old[0], marker):  # only then does the kind of its failure matter
        old = [analysis.classify(attempt, test.case) for attempt in old]
    ruling = judge_proof(old, new, marker)

    confounds, controls = [other for other in analysis.suite.support_paths if other != path], []
    if ruling.result == "supported" and confounds:
        [controls] = test.run(Sides(executor, analysis).with_the_heads_tests(before, SideName.CONTROL))
        ruling = judge_control(ruling, controls, marker)

    proof = Proof(
        **ruling._asdict(),
        test=test.id.id,
        marker=marker_text,
        before=trees.base.commit,
        after=trees.head.commit,
        changed_paths=trees.changed_paths,
        confounds=confounds,
        attempts=_rows("before", old, marker, path) + _rows("after", new, marker, path),
        controls=_rows("before", controls, marker, path),
        environment=workers.versions() | {"plugins": settings.plugins, "timeout": f"{settings.timeout:g} s"},
        notes=executor.notes,
        limits=[*limits_of(settings.sandbox), _LOGS_WARNING],
        seconds=0.0,
    )
    suffix = LANGUAGES[trees.project.language].suffixes[0]
    files: EvidenceFiles = {
        f"selected-test{suffix}": trees.head.read(path) or b"",
        "fix.diff": unified_diff(trees.base, trees.head),
    }
    return proof, files | {_log_path(attempt): log_of(test.id.id, attempt) for attempt in (*old, *new, *controls)}


def _check_request(request: ProveRequest, root: Path) -> None:
    if not request.marker.strip():
        hint = "Give the text in the message of the assertion that shows the bug."
        raise RedproofError("usage", "--expect is empty", hint)
    if Path(os.path.realpath(request.output)).is_relative_to(root):
        message = f"--output {request.output} is inside the repository"
        raise RedproofError("bad_output", message, "Name a new folder outside it, such as ../evidence.")
    require_unused(request.output, may_be_empty=False)


def _test_id(typed: str, head: Tree, after: str) -> TestId:
    """The id with its path from the repository's root. It may have been typed from the current folder."""
    test = TestId.parse(typed)
    if not test.name:
        hint = "Give a test's full id, such as tests/test_x.py::test_y."
        raise RedproofError("bad_test", f"--test {typed} names no single test", hint)
    path = normpath(test.path.replace("\\", "/"))
    for candidate in (path, os.path.relpath(os.path.realpath(path), head.repository.root)):
        if candidate in head:
            return TestId(candidate, test.name, test.case)
    message = f"--test names {path}, which {after} does not have"
    raise RedproofError("bad_test", message, "Commit the test, and give its path from the repository's root.")


def _log_path(attempt: Attempt) -> str:
    return f"logs/{attempt.side}-{attempt.number + 1}.log"


def _rows(
    side: Literal["before", "after"], attempts: Sequence[Attempt], marker: Marker, test_path: str
) -> list[ProofAttempt]:
    return [
        ProofAttempt(
            side=side,
            number=attempt.number + 1,
            outcome=attempt.outcome,
            at_marker=at_marker(attempt, marker),
            phases=[Phase(*phase) for phase in attempt.phases],
            failure=place_of(attempt, test_path),
            seconds=round(attempt.seconds, 4),
            log=_log_path(attempt),
        )
        for attempt in attempts
    ]


class _SelectedTest:
    """The one test of a proof. `case` is as the runner collected it, once it has run."""

    def __init__(self, executor: Executor, test_id: TestId) -> None:
        self._executor, self.id = executor, test_id
        self.case = Case(test_id.id, test_id.path, test_id.name, test_id.function.id)

    def run(self, *sides: Side) -> list[list[Attempt]]:
        """Its attempts on each side."""
        repeat = self._executor.settings.repeat
        jobs = [
            Job(side, number, cases=[self.case], exclusive=number == repeat - 1)
            for number in range(repeat)
            for side in sides
        ]
        results = self._executor.run("running the test", jobs)
        on_last_side = results[len(sides) - 1]
        is_absent = not on_last_side.cases and not on_last_side.why_uncollected(self.id.path)
        if sides[-1].name == SideName.AFTER and is_absent:
            raise self._not_found(sides[-1])
        self.case = on_last_side.cases.get(self.case.id, self.case)
        attempts = [self._attempt(job, result) for job, result in zip(jobs, results, strict=True)]
        return [attempts[index :: len(sides)] for index in range(len(sides))]

    def _attempt(self, job: Job, result: JobResult) -> Attempt:
        absent = Attempt(side=job.side.name, number=job.number, alone=True, outcome="not_found")
        return result.attempts.get(self.case.id) or result.why_uncollected(self.id.path) or absent

    def _not_found(self, side: Side) -> RedproofError:
        """The error for an id that names no test, with the ids that it may have meant."""
        job = Job(side, selectors=[TestId(self.id.path)], collect_only=True)
        [result] = self._executor.run("listing the tests", [job])
        its_cases = [case.id for case in result.cases.values() if self.id.covers(case.selector)]
        ids = its_cases or list(result.cases)
        hint = f"Use one of: {', '.join(ids[:MOST_IDS_LISTED])}" if ids else "That file has no tests."
        if len(ids) > MOST_IDS_LISTED:
            hint += f" and {len(ids) - MOST_IDS_LISTED} more"
        problem = "the full id of one test" if its_cases else "a test that pytest collects"
        return RedproofError("bad_test", f"--test {self.id.id} is not {problem}", hint)
