"""`redproof prove`."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from posixpath import basename, normpath
from typing import Any, Literal

from redproof.execute.executor import Executor
from redproof.execute.sides import with_tests_of
from redproof.git.history import resolve
from redproof.git.tree import Tree, unified_diff
from redproof.interfaces.runner import Job, JobResult
from redproof.interfaces.side import Side
from redproof.judge.check.advice import LIMITS, LIMITS_IN_A_SANDBOX
from redproof.judge.check.proof import Marker, at_marker, judge_control, judge_proof
from redproof.languages.python.changes.difference import added_api
from redproof.languages.python.tests.assertions import function_at
from redproof.languages.python.tests.marker_assertions import marked_assertions
from redproof.languages.python.tests.pytest_config import SHARED_FILES, pytest_section
from redproof.languages.python.trees import PythonTrees
from redproof.model.errors import RedproofError
from redproof.model.observation import Attempt, Case
from redproof.model.progress import Progress
from redproof.model.proof import Phase, Proof, ProofAttempt
from redproof.model.test_ids import TestId
from redproof.runners.pytest.fork_server import open_workers
from redproof.workflows.check.revisions import settings_for
from redproof.workflows.check.rows import log_of, place_of
from redproof.workflows.output import require_unused
from redproof.workflows.workspace import working_in

DEFAULTS = {"repeat": 3, "timeout": 10.0, "plugins": "none"}
MOST_IDS_LISTED = 20


@dataclass(frozen=True)
class ProveRequest:
    repo: Path
    before: str
    after: str
    test: str
    marker: str
    output: Path
    flags: Mapping[str, Any] = field(default_factory=dict)


def prove(request: ProveRequest, progress: Progress) -> tuple[Proof, dict[str, str | bytes]]:
    """The report, and the other files of its evidence folder."""
    started = time.monotonic()
    with working_in(request.repo) as (repository, cache, scratch, cleanup):
        _check_request(request, repository.root)
        refs = ((request.before, "--before"), (request.after, "--after"))
        base, head = (Tree.of_commit(repository, resolve(repository, *ref)) for ref in refs)
        given = {name: value for name, value in request.flags.items() if value is not None}
        settings, _ = settings_for(base, base, DEFAULTS | given)
        workers = cleanup.enter_context(open_workers(repository, settings, cache, scratch))
        trees = PythonTrees(base, head, settings)
        lab = Executor(trees, workers, cache, progress, cleanup)
        test = _Test(lab, _test_id(request.test, trees, request.after))
        after = lab.built(replace(lab.head, name="after"))
        before = lab.built(lab.base.overlaid("before", lab.head.part([test.path])))
        old, new = test.run(before, after)

        marker = test.marker(request.marker)
        lacks = old[0].lacks
        finding = judge_proof(old, new, marker, bool(lacks) and any(map(added_api(trees).explains, lacks)))
        confounds, controls = _confounds(trees, test.path), []
        if finding.result == "supported" and confounds:
            [controls] = test.run(with_tests_of(trees, before, after, "control", trees.test_paths))
            finding = judge_control(finding, controls, marker)

        files: dict[str, str | bytes] = {
            "selected-test.py": head.read(test.path) or b"",
            "fix.diff": unified_diff(base, head),
        }
        interpreter = lab.sessions.interpreter
        proof = Proof(
            **finding._asdict(),
            test=test.id,
            marker=request.marker,
            before=base.commit,
            after=head.commit,
            changed_paths=trees.changed_paths,
            confounds=confounds,
            attempts=test.rows("before", old, marker, files) + test.rows("after", new, marker, files),
            controls=test.rows("before", controls, marker, files),
            environment={
                "python": ".".join(map(str, interpreter.version)),
                "pytest": interpreter.pytest,
                "plugins": settings.plugins,
                "timeout": f"{settings.timeout:g} s",
            },
            notes=lab.notes,
            limits=[
                *(LIMITS_IN_A_SANDBOX if settings.sandbox else LIMITS),
                "Logs can hold local paths and secrets. Read them before you publish this folder.",
            ],
            seconds=round(time.monotonic() - started, 2),
        )
    return proof, files


def _check_request(request: ProveRequest, root: Path) -> None:
    if not request.marker.strip():
        raise RedproofError(
            "usage", "--expect is empty", "Give the text in the message of the assertion that shows the bug."
        )
    if Path(os.path.realpath(request.output)).is_relative_to(root):
        message = f"--output {request.output} is inside the repository"
        raise RedproofError("bad_output", message, "Name a new folder outside it, such as ../evidence.")
    require_unused(request.output, may_be_empty=False)


def _test_id(typed: str, trees: PythonTrees, after: str) -> str:
    path, _, name = typed.partition("::")
    path, root = normpath(path.replace("\\", "/")), trees.head.repository.root
    from_here = os.path.relpath(os.path.realpath(path), root)
    if not name:
        raise RedproofError(
            "bad_test", f"--test {typed} names no single test", "Give a pytest node id: tests/test_x.py::test_y."
        )
    if path not in trees.head and from_here not in trees.head:
        message = f"--test names {path}, which {after} does not have"
        raise RedproofError("bad_test", message, "Commit the test, and give its path from the repository's root.")
    return f"{path if path in trees.head else from_here}::{name}"


def _confounds(trees: PythonTrees, selected: str) -> list[str]:
    def section(tree: Tree, path: str) -> object:
        return pytest_section(basename(path), tree.read(path))

    shared = (path for path in trees.product_paths if basename(path) in SHARED_FILES)
    configured = [path for path in shared if section(trees.base, path) != section(trees.head, path)]
    return sorted({*trees.test_paths, *configured} - {selected})


class _Test:
    def __init__(self, lab: Executor, test_id: str) -> None:
        self.lab, self.id = lab, test_id
        self.path, _, name = test_id.partition("::")
        self.selector = TestId(self.path, name.partition("[")[0])
        self.case = Case(test_id, self.path, self.selector.name, self.selector.id)

    def run(self, *sides: Side) -> list[list[Attempt]]:
        repeat = self.lab.settings.repeat
        jobs = [
            Job(side, number, cases=[self.case], exclusive=number == repeat - 1)
            for number in range(repeat)
            for side in sides
        ]
        runs = self.lab.run("running the test", jobs)
        last = runs[len(sides) - 1]
        if sides[-1].name == "after" and not last.cases and not last.why_uncollected(self.path):
            raise self._not_found(sides[-1])
        self.case = last.cases.get(self.id, self.case)
        attempts = [self._attempt(job, observed) for job, observed in zip(jobs, runs, strict=True)]
        return [attempts[index :: len(sides)] for index in range(len(sides))]

    def _attempt(self, job: Job, observed: JobResult) -> Attempt:
        absent = Attempt(side=job.side.name, number=job.number, alone=True, outcome="not_found")
        return observed.attempts.get(self.id) or observed.why_uncollected(self.path) or absent

    def _not_found(self, side: Side) -> RedproofError:
        [observed] = self.lab.run("listing the tests", [Job(side, selectors=[TestId(self.path)], collect_only=True)])
        own = [case.id for case in observed.cases.values() if self.selector.covers(case.selector)]
        ids = own or list(observed.cases)
        listing = ", ".join(ids[:MOST_IDS_LISTED]) + f" and {len(ids) - MOST_IDS_LISTED} more" * (
            len(ids) > MOST_IDS_LISTED
        )
        problem = "is not the full id of one test" if own else "is not a test that pytest collects"
        return RedproofError(
            "bad_test", f"--test {self.id} {problem}", f"Use one of: {listing}" if ids else "That file has no tests."
        )

    def marker(self, text: str) -> Marker:
        trees = self.lab.trees
        path, line = self.case.defined_at or (self.path, 0)
        if path not in trees.head:  # a decorator's wrapper
            path, line = self.path, 0
        module = trees.module(trees.head, path)
        if module is None and self.case.defined_at:
            message = f"{path} has syntax that redproof's own Python cannot read"
            raise RedproofError("old_python", message, "Install redproof with a Python as new as the project's.")
        if module is None:
            return Marker(text, path, [])
        named = module.functions.get(self.selector.name.replace("::", "."), [None])[-1] if path == self.path else None
        function = named or function_at(module, line)
        return Marker(text, path, marked_assertions(module, function, text) if function else [])

    def rows(
        self,
        side: Literal["before", "after"],
        attempts: Sequence[Attempt],
        marker: Marker,
        files: dict[str, str | bytes],
    ) -> list[ProofAttempt]:
        """Also adds the attempts' logs to `files`."""
        rows = []
        for attempt in attempts:
            log = f"logs/{attempt.side}-{attempt.number + 1}.log"
            files[log] = log_of(self.id, attempt)
            row = ProofAttempt(
                side=side,
                number=attempt.number + 1,
                outcome=attempt.outcome,
                at_marker=at_marker(attempt, marker),
                phases=[Phase(*phase) for phase in attempt.phases],
                failure=place_of(attempt, self.path),
                seconds=round(attempt.seconds, 4),
                log=log,
            )
            rows.append(row)
        return rows
