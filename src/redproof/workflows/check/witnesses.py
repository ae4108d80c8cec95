"""Running the head's tests on both sides."""

from collections.abc import Iterator

from redproof.interfaces.runner import Job, JobResult
from redproof.judge.check.attempts import NEW, OLD, ChangeFacts, NeededRun, TestAttempts
from redproof.judge.check.witness import Ruling, judge_test
from redproof.model.observation import Case
from redproof.model.test_ids import TestId
from redproof.workflows.check.attempts import ALONE_UP_TO, Trial, cases_of
from redproof.workflows.check.selection import Selection


def find_witnesses(
    trial: Trial, selection: Selection, related: list[TestId], context: ChangeFacts
) -> dict[str, Ruling]:
    changed = list(selection.changed)
    if not changed and not related:
        return {}
    names = (NEW, OLD) if context.product_changed else (NEW,)
    sides = [trial.sides.named(name) for name in names]
    jobs = [Job(side, selectors=related, forced=False, alone_up_to=0) for side in sides]
    jobs += [Job(side, selectors=changed, alone_up_to=ALONE_UP_TO) for side in sides]
    runs = trial.lab.run("running tests on both sides", jobs)
    for selectors, own in ((changed, runs[len(sides) :]), (related, runs[: len(sides)])):
        cases = cases_of(selectors, selection.suite.tests_in, *own)
        if selectors is changed:
            tests = [
                TestAttempts(case, selection.edit_of(case.selector))
                for case in (*cases, *_uncollected(selection, own[0]))
            ]
        else:
            tests = [TestAttempts(case, "unchanged") for case in cases if case.runs and case.id not in trial.tests]
        trial.tests |= {seen.case.id: seen for seen in tests}
        for name, observed in zip(names, own, strict=True):
            trial.record(tests, NeededRun(name, 0, False), observed)
    return trial.settle("confirming", lambda seen: judge_test(seen, context))


def _uncollected(selection: Selection, observed: JobResult) -> Iterator[Case]:
    """Changed test functions that pytest passed over, as it does in a class with `__init__`."""
    collected = {case.name.rpartition("::")[2] for case in observed.cases.values()}
    for test in selection.suite.spelled_out(selection.changed):
        name, origin = test.name.rpartition("::")[2], selection.suite.tests_in(test.path).get(test)
        if name in collected or not origin or observed.why_uncollected(test.path):
            continue
        if selection.suite.is_test(origin) and not any(other.startswith(f"{name}_") for other in collected):
            yield Case(test.id, test.path, test.name, test.id)
