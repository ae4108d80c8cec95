"""What each changed definition rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from redproof.judge.check.attempts import NEW, OLD, ChangeFacts, TestAttempts
from redproof.judge.check.reds import checks_the_result, is_artefact, reads_text
from redproof.model.change import Change, Reach
from redproof.model.observation import Attempt
from redproof.model.trace import ChangeRow, Link, Status

MOST_TESTS_LISTED = 100


@dataclass
class ChangeEvidence:
    """The facts about one change. `reach` is None where the code was not searched."""

    change: Change
    reach: Reach | None
    runners: list[TestAttempts] = field(default_factory=list)  # the tests that ran it, the likeliest to hold it first
    not_run: int = 0  # tests that can reach it and were not run
    pinned_by: str | None = None
    survived: bool = False  # it was undone, and its tests stayed green
    not_rerun: int = 0  # of the runners, when it was undone
    obstacle: str | None = None  # why undoing it told nothing
    lines: frozenset[int] | None = None  # None unless tracing saw everything


def uses(attempt: Attempt, change: Change, linked: bool) -> bool:
    """Whether a run used a change. What acts on import does so for every test, so there it takes a static link too."""
    if change.id in attempt.footprint.ran:
        return True
    if change.kind == "file" and change.path in attempt.footprint.loaded and not change.path.endswith(".py"):
        return True
    loaded = change.path in attempt.footprint.loaded or change.path in attempt.at_import.loaded
    on_import = change.id in attempt.at_import.ran or (change.kind != "function" and loaded)
    return linked and on_import


def depends_on_it_alone(seen: TestAttempts, change: Change, context: ChangeFacts) -> bool:
    """Whether the old side is, for this test, the head with only this change undone. Then it need not run again."""
    attempts = [*seen.on(NEW)[:1], *seen.on(OLD)[:1]]
    if len(attempts) < 2 or change.edit == "added" or attempts[1].outcome not in ("passed", "failed"):
        return False
    if context.has_unjudged_effects and attempts[1].outcome == "failed":
        return False
    if len(context.difference.changes) == 1 and not context.difference.removed and not context.difference.rewired:
        return True
    if context.data_files or change.kind != "function":
        return False
    return all(
        attempt.footprint.complete
        and attempt.footprint.ran | attempt.at_import.ran == {change.id}
        and not attempt.footprint.loaded & context.changed_on_import
        for attempt in attempts
    )


def notices(undone: Attempt, new: Attempt, change: Change, context: ChangeFacts) -> bool:
    """Whether a run with one change undone shows that the test holds that change."""
    if undone.outcome != "failed" or is_artefact(undone, new, context):
        return False
    if undone.checks_text or (reads_text(undone, context) and change.id not in new.footprint.ran):
        return False
    return change.edit == "modified" or checks_the_result(undone)


def lines_run(attempts: Iterable[Attempt], path: str) -> frozenset[int]:
    footprints = [footprint for attempt in attempts for footprint in (attempt.footprint, attempt.at_import)]
    return frozenset(line for footprint in footprints for line in footprint.lines.get(path, ()))


def _status(support: ChangeEvidence) -> tuple[Status, str | None]:
    if support.pinned_by:
        return "pinned", None
    if support.runners:
        left_out = f"{support.not_rerun} of them were not run again" if support.not_rerun else None
        return "exercised", support.obstacle or left_out
    if support.reach is None:
        return "unknown", "no changed test ran it, and --quick runs no others"
    if support.not_run:
        return "reached", None
    if support.reach.doubt and (not support.reach.tests or not support.reach.complete or support.change.kind == "file"):
        return "unknown", support.reach.doubt
    if support.reach.tests and support.lines is None:
        return "unknown", "the tests that can reach it could not be traced"
    return "unreached", "the tests that refer to it did not run it" if support.reach.tests else None


def change_row(support: ChangeEvidence) -> ChangeRow:
    change, reach = support.change, support.reach
    status, reason = _status(support)
    links: Sequence[Link] = [Link(seen.case.id, "observed", 0) for seen in support.runners[:MOST_TESTS_LISTED]]
    if status == "reached" and reach:
        links = [Link(test.id, method, distance) for test, method, distance in reach.tests[:MOST_TESTS_LISTED]]
    ran = support.lines
    return ChangeRow(
        id=change.id,
        edit=change.edit,
        line=change.line,
        status=status,
        reason=reason,
        pinned_by=support.pinned_by,
        tests=[link.test for link in links],
        links=list(links),
        tests_run=len(support.runners),
        tests_not_run=support.not_run,
        unrun_lines=[]
        if ran is None
        else [first for first, last in change.statements if ran.isdisjoint(range(first, last + 1))],
        callers=reach.callers if reach else [],
    )
