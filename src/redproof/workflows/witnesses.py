"""Running the head's tests on both sides."""

from collections.abc import Iterator

from redproof.execute.job import Job, Observed
from redproof.judge.evidence import NEW, OLD, Context, Need, Seen
from redproof.judge.witness import Ruling, judge_test
from redproof.model.observation import Case, Selector
from redproof.workflows.selection import Selection
from redproof.workflows.trial import ALONE_UP_TO, Trial, cases_of


def find_witnesses(trial: Trial, selection: Selection, related: list[Selector], context: Context) -> dict[str, Ruling]:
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
                Seen(case, selection.edit_of(case.selector)) for case in (*cases, *_uncollected(selection, own[0]))
            ]
        else:
            tests = [Seen(case, "unchanged") for case in cases if case.runs and case.id not in trial.tests]
        trial.tests |= {seen.case.id: seen for seen in tests}
        for name, observed in zip(names, own, strict=True):
            trial.record(tests, Need(name, 0, False), observed)
    return trial.settle("confirming", lambda seen: judge_test(seen, context))


def _uncollected(selection: Selection, observed: Observed) -> Iterator[Case]:
    """Changed test functions that pytest passed over, as it does in a class with `__init__`."""
    collected = {case.name.rpartition("::")[2] for case in observed.cases.values()}
    for test in selection.suite.spelled_out(selection.changed):
        name, origin = test.name.rpartition("::")[2], selection.suite.tests_in(test.path).get(test)
        if name in collected or not origin or observed.why_uncollected(test.path):
            continue
        if selection.suite.is_test(origin) and not any(other.startswith(f"{name}_") for other in collected):
            yield Case(test.id, test.path, test.name, test.id)
