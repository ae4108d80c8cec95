"""Storing what a check saw. Only the page reads it back; a check always runs its tests."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from redproof import __version__
from redproof.git.tree import Tree
from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.inputs import Observations, Plan, StatementResult, SuiteRun, UndoResult
from redproof.model.change import OldTest
from redproof.model.events import SpecRead
from redproof.model.project import PYTHON_PROJECT, Project
from redproof.model.test_ids import TestId
from redproof.model.wire import as_bytes
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import digest
from redproof.storage.observations import ObservationStore
from redproof.workflows.check.request import CheckRequest

if TYPE_CHECKING:
    from redproof.workflows.check.plan import PlannedCheck

# Format 1 has no kinds in its failures. They are classified when it is loaded.
FORMAT = 2
SOME_TESTS = "some tests"  # the depth of a re-run of chosen tests

_RUN_SETTINGS = ("repeat", "timeout", "plugins", "fork", "build", "related", "budget", "sandbox")
_NO_BEARING_ON_THE_RULES = (*_RUN_SETTINGS, "python", "jobs")


class JudgingOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The arguments that decided how a check's attempts were judged. The page needs them to reach the same verdict."""

    flags: dict[str, Any] = {}  # those that set a policy, such as `allow` and `strict`
    summary: str = ""  # the text of `--claims`
    spec: SpecRead | None = None  # `--spec` as it was read, since stdin or GitHub cannot be asked again
    links: tuple[str, ...] = ()
    run: str | None = None
    session: str | None = None

    def as_typed(self) -> list[str]:
        """The options as on a command line, such as `--allow no_witness`."""
        typed = [_flag_as_typed(name.replace("_", "-"), value) for name, value in self.flags.items()]
        if self.spec:
            typed.append(f"--spec {self.spec.source}")
        typed += [f"--ac {link}" for link in self.links]
        return [*typed, "--claims"] if self.summary else typed


def _flag_as_typed(name: str, value: object) -> str:
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name} {','.join(value) if isinstance(value, list | tuple) else value}"


class RunOptions(msgspec.Struct, kw_only=True):
    """How a check ran. It is kept even where the attempts are too large, so that a re-run stays in the sandbox."""

    program: str = msgspec.field(name="python")
    refactor: str | None  # where the claim came from, if it ran under one
    options: dict[str, str | int | float | bool | None]
    judging: JudgingOptions = JudgingOptions()
    of_commit: bool = False  # the head was a commit, and not the working tree or the index


class StoredCheck(RunOptions, kw_only=True):
    """The attempts of one check. Rulings are not stored, so that the page judges by today's rules."""

    format: int = 1
    written_by: str = __version__
    depth: str
    wanted: list[TestId]  # the tests that were asked for besides the change's own
    tests: list[TestAttempts]
    old_runs: list[tuple[OldTest, TestAttempts]]
    undone: dict[str, UndoResult] = msgspec.field(name="undoings")
    statements: dict[str, StatementResult] = {}
    hazards: tuple[tuple[str, str], ...]
    suite: SuiteRun = SuiteRun()
    related_not_run: int
    notes: list[str]
    project: Project = PYTHON_PROJECT
    others: list["StoredCheck"] = []  # the same for each further project of the check


def content_of(tree: Tree) -> str:
    """A digest of a tree's files. It is the same for a working tree as for the commit that is made of it."""
    return digest(tree.repository.blob(f"{tree.oid}^{{tree}}"))


def judging_options(request: CheckRequest, planned: "PlannedCheck") -> JudgingOptions:
    given = {name: value for name, value in request.flags.items() if value not in (None, ())}
    return JudgingOptions(
        flags={name: value for name, value in given.items() if name not in _NO_BEARING_ON_THE_RULES},
        summary=request.summary,
        spec=planned.criteria.spec if planned.criteria and request.spec else None,
        links=request.links,
        run=request.run,
        session=request.session,
    )


def run_options(request: CheckRequest, planned: "PlannedCheck", interpreter: str) -> RunOptions:
    plan = planned.projects[0].plan
    return RunOptions(
        program=interpreter,
        refactor=plan.refactor_claim,
        options={name: getattr(plan.settings, name) for name in _RUN_SETTINGS},
        judging=judging_options(request, planned),
        of_commit=plan.target.kind == "range",
    )


def _as_stored(plan: Plan, observations: Observations, options: RunOptions, is_rerun: bool) -> StoredCheck:
    return StoredCheck(
        **msgspec.structs.asdict(options),
        format=FORMAT,
        depth=SOME_TESTS if is_rerun else plan.depth,
        wanted=list(plan.wanted_tests),
        tests=list(observations.tests.values()),
        old_runs=[(run.test, run.tried) for run in observations.old_runs],
        undone=dict(observations.undone),
        statements=dict(observations.statements),
        hazards=observations.hazards,
        suite=observations.suite,
        related_not_run=observations.related_not_run,
        notes=list(observations.notes),
        project=plan.project,
    )


def store(
    checks: Sequence[tuple[Plan, Observations]], trees: TreePair, options: RunOptions, is_rerun: bool = False
) -> bool:
    """Store each project's observations, and return whether that worked. A check's answer stands either way."""
    stored, *others = (_as_stored(plan, observations, options, is_rerun) for plan, observations in checks)
    stored.others = others
    try:
        ObservationStore(trees.head.repository.common_dir).put(
            content_of(trees.base), content_of(trees.head), as_bytes(stored), if_too_large=as_bytes(options)
        )
    except OSError:
        return False
    return True
