"""How much of the suite gave an answer. What gave none is counted and named, and never taken as fine."""

from collections import Counter
from collections.abc import Collection, Iterator

from redproof.judge.check.advice import NEXT_STEP
from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.inputs import Observations, Plan
from redproof.model.change import Change
from redproof.model.observation import SideName
from redproof.model.test_ids import TestId
from redproof.model.trace import Risk, SuiteCounts

COULD_NOT_START = "The suite could not start"  # how the message of that risk begins, after a project's name
_NO_TROUBLE = ("passed", "skipped", "not_found")


def unanswered_tests(observations: Observations) -> list[TestAttempts]:
    """The tests of which it is not known whether they pass on the head."""
    return [
        test
        for test_id, test in observations.tests.items()
        if observations.rulings[test_id].result == "inconclusive"
        and any(attempt.outcome not in _NO_TROUBLE for attempt in test.on(SideName.NEW))
    ]


def suite_counts(observations: Observations) -> SuiteCounts | None:
    suite = observations.suite
    if not suite.is_whole:
        return None
    no_answer = min(len(unanswered_tests(observations)), suite.collected - suite.not_run)
    return SuiteCounts(suite.collected, suite.collected - suite.not_run - no_answer, suite.not_run, no_answer)


def why_not_all_was_seen(observations: Observations) -> str | None:
    """Why a change that no test was seen to run may still be run by one. None if the whole suite was traced."""
    suite = observations.suite
    if suite.not_run or not suite.is_collected or suite.start_error or observations.interrupted:
        return "part of the suite was not run"
    if suite.is_whole and unanswered_tests(observations):
        return "some tests gave no answer"
    if suite.untraced:
        return f"{_tests(suite.untraced)} could not be traced in full"
    return None


def why_a_survivor_is_in_doubt(change: Change, linked: Collection[TestId], observations: Observations) -> str | None:
    """Why a test that could notice a variant of the change has no say. `linked` are those that can reach it."""
    suite = observations.suite
    if suite.not_run or not suite.is_collected or suite.start_error:
        return "part of the suite was not run"
    for test in unanswered_tests(observations):
        attempts = test.on(SideName.NEW)
        ran_unseen = any(attempt.outcome in ("wrong_import", "needs_build") for attempt in attempts)
        if ran_unseen or test.case.selector in linked or any(change.id in run.footprint.ran for run in attempts):
            return "a test that may notice it gave no answer"
    return "the change's own tests were skipped" if _rests_on_skipped_tests(observations) else None


def _rests_on_skipped_tests(observations: Observations) -> bool:
    """With a witness it does not, so that a skipped test cannot hide the gaps of a proven change."""
    rulings = observations.rulings
    edited = (rulings[test_id] for test_id, test in observations.tests.items() if test.is_edited)
    has_a_witness = any(ruling.result == "witness" for ruling in rulings.values())
    return not has_a_witness and any(ruling.reason == "skipped" for ruling in edited)


def could_not_run(observations: Observations) -> bool:
    """Whether the suite as a whole gave no answer: it did not start, it needs a build, or none of its tests ran."""
    if observations.suite.start_error:
        return True
    reasons = {observations.rulings[test.case.id].reason for test in unanswered_tests(observations)}
    if "needs_build" in reasons and not any(ruling.result == "witness" for ruling in observations.rulings.values()):
        return True
    counts = suite_counts(observations)
    return bool(counts and counts.no_answer and not counts.ran)


def has_unexplained_failure(observations: Observations) -> bool:
    """Whether the run or a test fails on the head, and it is not known whether the change is to blame."""
    if observations.suite.failed_as_a_whole == "on the head":
        return True
    return any(observations.rulings[test.case.id].reason == "out_of_time" for test in unanswered_tests(observations))


def risks_of_suite(plan: Plan, observations: Observations) -> Iterator[Risk]:
    """One `suite_incomplete` for each cause."""
    suite = observations.suite
    if observations.interrupted:
        yield _incomplete("The check was interrupted. This is what it knew by then.", "Run it again.")
    for error in filter(None, (suite.start_error, *suite.other_errors)):
        hint = suite.start_hint or "Make a plain run of the tests work, as doctor shows it."
        yield _incomplete(f"{COULD_NOT_START}: {error}", hint)
    if suite.failed_as_a_whole:
        message = f"No test failed, but a plugin, a hook or a linter made the run fail {suite.failed_as_a_whole}."
        yield _incomplete(message, "Run the tests yourself to see why. An unused snapshot can do this.")
    if not observations.interrupted:
        yield from _risks_of_tests_not_run(plan, observations)
    yield from _risks_of_unanswered_tests(observations)


def _risks_of_tests_not_run(plan: Plan, observations: Observations) -> Iterator[Risk]:
    suite, settings = observations.suite, plan.settings
    budget = "the budget ended" if settings.budget == "none" else f"the budget of {settings.budget:g} s ended"
    more_time = "Raise --budget, or pass --budget none."
    if not suite.is_collected and not suite.not_run:
        yield _incomplete(f"The tests were still being collected when {budget}.", more_time)
    if suite.not_run and suite.is_whole and settings.related != "all":
        message = f"{suite.not_run:,} of {_tests(suite.collected)} did not run, as --related is {settings.related}."
        yield _incomplete(message, "Pass --related all.")
    elif suite.not_run:
        yield _incomplete(f"{suite.not_run:,} of {_tests(suite.collected)} did not run, as {budget}.", more_time)
    if suite.old_not_run:
        yield _incomplete(f"The old version of {_tests(suite.old_not_run)} did not run, as {budget}.", more_time)


def _risks_of_unanswered_tests(observations: Observations) -> Iterator[Risk]:
    """A changed test without an answer has a risk of its own, so these are for the unchanged ones."""
    tests = [test for test in unanswered_tests(observations) if test.edit == "unchanged"]
    rulings = {test.case.id: observations.rulings[test.case.id] for test in tests}
    for reason, count in Counter(ruling.reason for ruling in rulings.values()).most_common():
        test_id, ruling = next(item for item in rulings.items() if item[1].reason == reason)
        which = test_id if count == 1 else f"the first is {test_id}"
        message = f"{_tests(count)} gave no answer ({reason}); {which}, {ruling.detail}"
        yield _incomplete(message, NEXT_STEP[reason] if reason else None)


def _incomplete(message: str, hint: str | None) -> Risk:
    return Risk(kind="suite_incomplete", message=message, hint=hint)


def _tests(count: int) -> str:
    return "1 test" if count == 1 else f"{count:,} tests"
