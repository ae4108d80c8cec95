"""Is this test a witness: red on the old code and green on the new, every time, and because of the change?

The questions come in this order, and the first that settles the matter ends the search:

1. On the new side: does it run at all, and does it fail only after other tests?
2. On the old side: does it do the same there?
3. Alone: does a failure on the new side, or the red on the old, stay without the other tests?
4. If it only misses a new name on the old side, is it red against stubs?
5. Did it touch the change (`contact`)?
6. Do the red and the green come again in every repeat?

A function whose name begins with `_require` may raise `Pending`, as may each `_judge…` and `_ruling…`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from redproof.judge.check.advice import NO_STUBS
from redproof.judge.check.attempts import NeededRun, Pending, TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.lacked_files import without_false_leads
from redproof.judge.check.reds import (
    checks_the_result,
    contact,
    is_artefact,
    is_unclassified,
    kind_of_red,
    only_misses_names,
    only_touches_an_added_attribute,
    reads_text,
)
from redproof.model.observation import Attempt, SideName
from redproof.model.trace import Reason, Red, Result

NEW, OLD, BASE = SideName.NEW, SideName.OLD, SideName.BASE

# With these outcomes the test did not meet its side's code at all.
_WRONG_CODE = ("wrong_import", "needs_build", "needs_plugin", "needs_file", "shared_state")
_FAILING = ("failed", "setup_error", "teardown_error", "collection_error", "timeout", "crashed")
_AFTER_REAL_SET_UP = (SideName.STUBS_IN_TEST, SideName.STUBS_IN_TEST_OPAQUE)
_SIDE_WORDS = {NEW: "the new code", OLD: "the old code", BASE: "the base"}


@dataclass(frozen=True)
class Ruling:
    """The judge's answer for one test. `decisive` is the attempt that a reader should look at."""

    result: Result
    red: Red | None = None
    against: Literal["base", "stubs"] | None = None
    reason: Reason | None = None
    detail: str | None = None
    decisive: Attempt | None = None

    @property
    def passes_on_new(self) -> bool:
        return self.result in ("witness", "passes_on_both")


def judge_test(test: TestAttempts, facts: ChangeFacts) -> Ruling:
    """What a test of the head shows. Raises `Pending` until its attempts settle the question, or time runs out."""
    references = (OLD, BASE) if facts.tests_changed and not test.is_edited else (OLD,)
    try:
        test = without_false_leads(test, NEW, *references)
        if _fails_only_in_the_suite(test):
            return _judge_in_the_suite(test, facts)
        return _judge_by_itself(test, facts)
    except Pending:
        if not test.out_of_time:
            raise
    red = _first_not_passed(test.on(NEW))
    detail = f"it fails {_where(red)}" if red else "it passes on the new code"
    return Ruling("inconclusive", reason="out_of_time", detail=f"{detail}, and time ran out to say more", decisive=red)


def _fails_only_in_the_suite(test: TestAttempts) -> bool:
    attempts = test.on(NEW)
    fails_there = any(attempt.in_suite and attempt.outcome in _FAILING for attempt in attempts)
    return fails_there and any(attempt.alone and attempt.outcome == "passed" for attempt in attempts)


def _judge_in_the_suite(test: TestAttempts, facts: ChangeFacts) -> Ruling:
    """For a test that passes alone and fails after other tests. A plain run of the suite fails, so that counts."""
    red = next(attempt for attempt in test.on(NEW) if attempt.in_suite and attempt.outcome in _FAILING)
    for number in range(facts.repeat - 1):
        [again] = test.require([NeededRun(SideName.NEW_IN_SUITE, number, alone=False)])
        if again.outcome not in _FAILING:
            return _no_answer(
                red, "unstable", f"it failed in one run of the suite, and not in another: {red.explanation}"
            )
        # A run of the suite is slow, so the base is asked between the repeats: it may spare the next one.
        if test.require_first(SideName.BASE_IN_SUITE).outcome in _FAILING:
            return Ruling("already_failing", detail=f"after other tests, {_where(red)}", decisive=red)
    return Ruling("fails_on_new", detail=f"{red.explanation} (in the whole suite; it passes alone)", decisive=red)


def _judge_by_itself(test: TestAttempts, facts: ChangeFacts) -> Ruling:
    new = test.require_first(NEW)
    if ruling := _ruling_from_the_new_side(test, new, facts):
        return ruling
    old = test.require_first(OLD)
    if ruling := _ruling_from_both_sides(test, old, new, facts):
        return ruling
    if new.outcome != "passed" and test.require_alone(NEW).outcome != "passed":
        return _judge_failure(test, facts)
    lives_in_new_code = old.outcome == "not_found" and test.edit == "added" and facts.difference.adds_names
    if only_misses_names(old) or lives_in_new_code:
        return _judge_on_stubs(test, facts, old)
    if old.outcome not in ("passed", "skipped"):
        old = test.require_alone(OLD)
    if old.outcome == "passed":
        return Ruling("passes_on_both")
    return _judge_red(test, facts, old) if old.outcome == "failed" else _no_answer(old)


def _ruling_from_the_new_side(test: TestAttempts, new: Attempt, facts: ChangeFacts) -> Ruling | None:
    if (new.outcome == "skipped" or new.outcome == "not_found") and not test.is_edited:
        return Ruling("not_run", reason=new.outcome, detail=_where(new))
    if new.outcome in (*_WRONG_CODE, "skipped", "not_found", "unstable"):
        return _no_answer(new)
    if not facts.product_changed and new.outcome == "passed":
        return Ruling("passes_on_both", detail="the product is the same on both sides")
    return None


def _ruling_from_both_sides(test: TestAttempts, old: Attempt, new: Attempt, facts: ChangeFacts) -> Ruling | None:
    if old.outcome in _WRONG_CODE:
        return _no_answer(old)
    if new.outcome == old.outcome == "passed":
        return Ruling("passes_on_both")
    if test.is_edited:
        return None
    if new.outcome == "passed" and old.outcome == "not_found" and not facts.difference.adds_names:
        return Ruling("not_run", reason="not_found", detail="the old code makes no such case")
    if new.outcome == old.outcome and not only_misses_names(old) and _require_failed_before(test, facts):
        return _as_before(new)
    return None


def _require_failed_before(test: TestAttempts, facts: ChangeFacts) -> bool:
    """Whether the test failed before the change.

    The old side tells, unless test-side files changed: it has the head's, which may be the cause. Then the base does.
    """
    return test.require_first(BASE if facts.tests_changed else OLD).outcome in _FAILING


def _as_before(new: Attempt) -> Ruling:
    """For a test that the author did not edit, and that did not pass before either."""
    return Ruling("already_failing", detail=_where(new), decisive=new) if new.outcome == "failed" else _no_answer(new)


def _judge_failure(test: TestAttempts, facts: ChangeFacts) -> Ruling:
    """For a test that does not pass alone on the new side."""
    new = test.require_alone(NEW)
    was_green = _require_passed_before(test, new)
    may_have_failed_before = not was_green and not test.is_edited and new.outcome == "failed"
    if may_have_failed_before and test.require_first(BASE).outcome in _FAILING:
        return _as_before(new)
    if new.outcome in _WRONG_CODE or not (was_green or new.outcome == "failed"):
        return _no_answer(new)
    attempts = test.require_repeats(facts.repeat, NEW)
    if any(attempt.outcome in ("passed", "unstable") for attempt in attempts):
        return _unstable(attempts, new)
    if new.outcome in ("failed", "setup_error", "collection_error") and _require_passes_among_others(test):
        return _no_answer(new, "order_dependent", "it passes among the other tests, but not alone")
    return Ruling("fails_on_new", detail=new.explanation, decisive=new)


def _require_passed_before(test: TestAttempts, new: Attempt) -> bool:
    """Whether the test passed before the change.

    The old side has the head's test-side files, which may be what broke it. Then the base has to tell.
    """
    if _passed_once(test, OLD):
        return True
    if "dependency" in new.missing:
        return False
    may_be_broken_by_others = not test.is_edited or (test.edit == "modified" and "test support" in new.missing)
    return may_be_broken_by_others and test.require_first(BASE).outcome == "passed"


def _require_passes_among_others(test: TestAttempts) -> bool:
    return _passed_once(test, NEW) or test.require_first(SideName.NEW_IN_FILE).outcome == "passed"


def _passed_once(test: TestAttempts, side: SideName) -> bool:
    return any(attempt.outcome == "passed" for attempt in test.on(side))


def _judge_red(test: TestAttempts, facts: ChangeFacts, old: Attempt) -> Ruling:
    """For a test that is red alone on the old side, for a reason other than a missing name."""
    new = test.require_alone(NEW)
    if new.outcome != "passed":
        return _judge_failure(test, facts)
    if only_touches_an_added_attribute(old):
        return _no_answer(old, "missing_api", "it uses a new attribute, and checks nothing after")
    how = contact(old, new, facts)
    if how == "none":
        return _judge_on_stubs(test, facts, old) if new.footprint.ran & facts.added_functions else _misses_change(old)
    if how == "new code only":  # it may be red merely because the new code is not there; stubs tell
        on_stubs = _judge_on_stubs(test, facts, old)
        if on_stubs.result != "witness":
            return on_stubs
    elif old.inspects_code and _require_passes_on_stubs(test):  # stubs keep the head's names, docs and version
        return _no_answer(old, "misses_change", "it is red on the old code only for a name, a docstring or a version")
    elif old.may_only_miss_a_name and _require_passes_on_stubs(test):
        return Ruling("passes_on_both", against="stubs")
    return _confirm(test, facts, old, "base")


def _require_passes_on_stubs(test: TestAttempts) -> bool:
    return test.require_alone(SideName.STUBS).outcome == "passed"


def _stub_sides(test: TestAttempts, facts: ChangeFacts) -> Iterator[SideName]:
    """The kinds of stubs that could turn this test red, the plainest first."""
    new = test.require_first(NEW)
    yield SideName.STUBS
    if facts.added_functions and (new.footprint.ran & facts.added_functions or not new.footprint.complete):
        yield SideName.STUBS_OPAQUE
        if test.require_first(SideName.STUBS).outcome in ("setup_error", "teardown_error"):
            yield from _AFTER_REAL_SET_UP
    if new.at_import.ran & facts.added_functions:
        yield SideName.STUBS_ON_IMPORT
    if facts.has_values and new.footprint.ran <= facts.added_functions:
        yield SideName.STUBS_VALUES


def _judge_on_stubs(test: TestAttempts, facts: ChangeFacts, old: Attempt) -> Ruling:
    """For a test of new code, which the old side cannot run. Stubs have the new names without the new behaviour."""
    if facts.difference.is_opaque:
        return _no_answer(old, "missing_api", f"{NO_STUBS}; {_where(old)}")
    obstacle = None  # the first run on stubs that gave no answer
    checks_nothing, passed = False, False
    for side in _stub_sides(test, facts):
        stubbed = test.require_first(side)
        if stubbed.outcome not in ("passed", "skipped"):
            stubbed = test.require_alone(side)
        if stubbed.outcome == "passed":
            # What set-up made with the real code may be what the test checks, so there a pass shows nothing.
            passed |= side not in _AFTER_REAL_SET_UP
            if test.edit == "unchanged":
                break
        elif stubbed.outcome != "failed" or is_artefact(stubbed, test.require_first(NEW), facts):
            obstacle = obstacle or stubbed
        elif checks_the_result(stubbed):
            return _judge_red_on_stubs(test, facts, stubbed)
        else:
            checks_nothing = True
    if passed or checks_nothing:
        return _unmoved_by_stubs(old, facts, passed, checks_nothing)
    assert obstacle  # every run on stubs either passed, checked nothing or was an obstacle
    if obstacle.outcome in (*_WRONG_CODE, "timeout", "crashed", "not_found"):
        return _no_answer(obstacle)
    return _no_answer(obstacle, "missing_api", f"it needs new names, and gave no answer {_where(obstacle)}")


def _judge_red_on_stubs(test: TestAttempts, facts: ChangeFacts, stubbed: Attempt) -> Ruling:
    looks_at_the_code = reads_text(stubbed, facts) or stubbed.inspects_code
    if stubbed.checks_source_text or (looks_at_the_code and not test.require_alone(NEW).footprint.ran):
        return _misses_change(stubbed)
    if test.edit == "unchanged" and test.require_first(BASE).outcome == "passed":
        return Ruling("passes_on_both")
    return _confirm(test, facts, stubbed, "stubs")


def _unmoved_by_stubs(old: Attempt, facts: ChangeFacts, passed: bool, checks_nothing: bool) -> Ruling:
    if passed and old.outcome == "failed" and (old.inspects_code or reads_text(old, facts)):
        return _misses_change(old)
    detail = "it calls the new code, but checks nothing after" if checks_nothing else None
    return Ruling("passes_on_both", against="stubs", detail=detail)


def _confirm(test: TestAttempts, facts: ChangeFacts, red: Attempt, against: Literal["base", "stubs"]) -> Ruling:
    """The last step to a witness: the red and the green must come again, in every attempt."""
    attempts = test.require_repeats(facts.repeat, red.side, NEW)
    reds = [attempt for attempt in attempts if attempt.side == red.side]
    greens = [attempt for attempt in attempts if attempt.side == NEW]
    doubt = _unsteadiness(test, red, reds, greens) or _unlike_runs(red, greens)
    subtests = ", ".join(dict.fromkeys(failure.subtest for failure in red.failures if failure.subtest))
    detail = f"red in {subtests}" if subtests else None
    return doubt or Ruling("witness", red=kind_of_red(red), against=against, detail=detail, decisive=red)


def _unsteadiness(test: TestAttempts, red: Attempt, reds: list[Attempt], greens: list[Attempt]) -> Ruling | None:
    for attempt in (*reds, *greens):
        if attempt.outcome in _WRONG_CODE:
            return _no_answer(attempt)
    if any(attempt.outcome != "failed" for attempt in reds):
        return _unstable(reds, red)
    if odd := _first_not_passed(greens):
        return _unstable(greens, odd)
    if _passed_once(test, red.side):
        return _no_answer(red, "order_dependent", "it is red alone on the old code, but green among other tests")
    if odd := _first_not_passed(test.on(NEW)):
        return _no_answer(odd, "order_dependent", "it is green alone on the new code, but not among other tests")
    if odd := next(filter(is_unclassified, reds), None):
        return _no_answer(odd, "unclassified")
    return None


def _unlike_runs(red: Attempt, greens: list[Attempt]) -> Ruling | None:
    """A ruling if the red and the green are not runs of the same thing."""
    if red.by_position and not any(attempt.by_position for attempt in greens):
        return _no_answer(red, "not_found", "its parameters differ on the old code")
    if greens[0].skipped_parts > red.skipped_parts:
        return _no_answer(greens[0], "skipped", "on the new code, it skips subtests that it ran on the old")
    return None


def _first_not_passed(attempts: list[Attempt]) -> Attempt | None:
    return next((attempt for attempt in attempts if attempt.outcome != "passed"), None)


def _words_for(side: SideName) -> str:
    return "stubs" if side.is_variant else _SIDE_WORDS[side]


def _where(attempt: Attempt) -> str:
    """Such as "on the old code: KeyError: 'fee'"."""
    place = f"on {_words_for(attempt.side)}"
    return f"{place}: {attempt.explanation}" if attempt.explanation else place


def _no_answer(attempt: Attempt, reason: Reason | None = None, detail: str | None = None) -> Ruling:
    """An inconclusive ruling. Without a `reason`, the attempt's outcome is the reason."""
    if reason is None:
        assert attempt.outcome != "passed" and attempt.outcome != "failed"
        reason = attempt.outcome
    return Ruling("inconclusive", reason=reason, detail=detail or _where(attempt), decisive=attempt)


def _misses_change(red: Attempt) -> Ruling:
    return _no_answer(red, "misses_change", "it is red on the old code without running anything that changed")


def _unstable(attempts: list[Attempt], shown: Attempt) -> Ruling:
    outcomes = ", ".join(attempt.outcome for attempt in attempts)
    return _no_answer(shown, "unstable", f"on {_words_for(shown.side)}: {outcomes}")
