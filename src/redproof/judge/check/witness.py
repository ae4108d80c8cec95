"""Is this test a witness? Each rule asks for no more runs than it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from redproof.judge.check.attempts import BASE, NEW, NEW_IN_FILE, OLD, ChangeFacts, TestAttempts
from redproof.judge.check.reds import (
    checks_the_result,
    contact,
    is_artefact,
    kind_of_red,
    lacks_new_api,
    only_misses_an_attribute,
    reads_text,
)
from redproof.model.observation import Attempt
from redproof.model.trace import Reason, Red, Result

_WRONG_CODE = ("wrong_import", "needs_build", "needs_plugin")
_AFTER_REAL_FIXTURES = ("stubs-in-test", "stubs-in-test-opaque")
_SIDE_WORDS = {NEW: "the new code", OLD: "the old code", BASE: "the base"}


@dataclass(frozen=True)
class Ruling:
    """`decisive` is the attempt that a reader should look at."""

    result: Result
    red: Red | None = None
    against: Literal["base", "stubs"] | None = None
    reason: Reason | None = None
    detail: str | None = None
    decisive: Attempt | None = None


def _where(attempt: Attempt) -> str:
    said = f": {attempt.explanation}" if attempt.explanation else ""
    return f"on {_SIDE_WORDS.get(attempt.side, 'stubs')}{said}"


def _no_answer(attempt: Attempt, reason: Reason | None = None, detail: str | None = None) -> Ruling:
    if reason is None:
        assert attempt.outcome != "passed" and attempt.outcome != "failed"
        reason = attempt.outcome
    return Ruling("inconclusive", reason=reason, detail=detail or _where(attempt), decisive=attempt)


def judge_test(seen: TestAttempts, context: ChangeFacts) -> Ruling:
    """Raises `Pending` until the attempts in `seen` settle the question."""
    new = seen.first(NEW)
    if new.outcome in ("skipped", "not_found") and seen.edit == "unchanged":
        return Ruling("not_run", reason="skipped" if new.outcome == "skipped" else "not_found", detail=_where(new))
    if new.outcome in (*_WRONG_CODE, "skipped", "not_found", "unstable"):
        return _no_answer(new)
    if not context.product_changed and new.outcome == "passed":
        return Ruling("passes_on_both", detail="the product is the same on both sides")
    old = seen.first(OLD)
    if old.outcome in _WRONG_CODE:
        return _no_answer(old)
    if new.outcome == old.outcome == "passed":
        return Ruling("passes_on_both")
    if seen.edit == "unchanged" and new.outcome == old.outcome == "failed" and not lacks_new_api(old, context):
        return Ruling("already_failing", detail=_where(new), decisive=new)
    if new.outcome != "passed" and seen.alone(NEW).outcome != "passed":
        return _judge_failure(seen, context)
    lives_in_new_code = old.outcome == "not_found" and seen.edit == "added" and bool(context.difference.added_api)
    if lacks_new_api(old, context) or lives_in_new_code:
        return _judge_on_stubs(seen, context, old)
    if old.outcome == "passed" or (old.outcome != "skipped" and (old := seen.alone(OLD)).outcome == "passed"):
        return Ruling("passes_on_both")
    if old.outcome != "failed":
        return _no_answer(old)
    return _judge_red(seen, context, old)


def _judge_failure(seen: TestAttempts, context: ChangeFacts) -> Ruling:
    """The test does not pass alone on the new side."""
    new = seen.alone(NEW)
    was_green = any(attempt.outcome == "passed" for attempt in seen.on(OLD))
    removed = context.difference.removed_api
    lacks_dependency = any(lack.kind == "module" and not removed.explains(lack) for lack in new.lacks)
    lost_its_support = (new.outcome == "collection_error" and new.lacks) or any(
        failure.type == "FixtureLookupError" for failure in new.failures
    )
    # The head's test-side files may be what broke the old side.
    if not was_green and not lacks_dependency:
        if seen.edit == "unchanged" or (seen.edit == "modified" and lost_its_support):
            was_green = seen.first(BASE).outcome == "passed"
        if not was_green and seen.edit == "unchanged" and new.outcome == "failed":
            return Ruling("already_failing", detail=_where(new), decisive=new)
    if new.outcome in _WRONG_CODE or not (was_green or new.outcome == "failed"):
        return _no_answer(new)
    attempts = seen.repeated(context.repeat, NEW)
    if any(attempt.outcome in ("passed", "unstable") for attempt in attempts):
        return _unstable(attempts, new)
    if new.outcome in ("failed", "setup_error", "collection_error"):
        if any(attempt.outcome == "passed" for attempt in seen.on(NEW)) or seen.first(NEW_IN_FILE).outcome == "passed":
            return _no_answer(new, "order_dependent", "it passes among the other tests, but not alone")
    return Ruling("fails_on_new", detail=new.explanation, decisive=new)


def _judge_red(seen: TestAttempts, context: ChangeFacts, old: Attempt) -> Ruling:
    """The test is red alone on the old side, for a reason other than a missing name."""
    new = seen.alone(NEW)
    if new.outcome != "passed":
        return _judge_failure(seen, context)
    if only_misses_an_attribute(old, context):
        return _no_answer(old, "missing_api", "it uses a new attribute, and checks nothing after")
    how = contact(old, new, context)
    if how == "new code only" or (how == "none" and new.footprint.ran & context.added_functions):
        # It may be red merely because the new code is not there; stubs tell.
        ruling = _judge_on_stubs(seen, context, old)
        if ruling.result != "witness" or how == "none":
            return ruling
    elif how == "none":
        return _misses_change(old)
    elif old.inspects and seen.alone("stubs").outcome == "passed":  # stubs keep the head's names, docs and version
        return _no_answer(old, "misses_change", "it is red on the old code only for a name, a docstring or a version")
    elif (
        old.names_new_attribute
        and context.difference.removed_api.attributes
        and seen.alone("stubs").outcome == "passed"
    ):
        return Ruling("passes_on_both", against="stubs")  # the attribute was only renamed
    return _confirm(seen, context, old, "base")


def _misses_change(old: Attempt) -> Ruling:
    return _no_answer(old, "misses_change", "it is red on the old code without running anything that changed")


def _stub_sides(seen: TestAttempts, context: ChangeFacts) -> Iterator[str]:
    new = seen.first(NEW)
    yield "stubs"
    if context.added_functions and (new.footprint.ran & context.added_functions or not new.footprint.complete):
        yield "stubs-opaque"
        if seen.first("stubs").outcome in ("setup_error", "teardown_error"):
            yield from _AFTER_REAL_FIXTURES
    if new.at_import.ran & context.added_functions:
        yield "stubs-on-import"
    if context.has_values and new.footprint.ran <= context.added_functions:
        yield "stubs-values"


def _judge_on_stubs(seen: TestAttempts, context: ChangeFacts, old: Attempt) -> Ruling:
    obstacle, unchecked, passed = None, False, False
    for side in _stub_sides(seen, context):
        stubbed = seen.first(side)
        if stubbed.outcome not in ("passed", "skipped"):
            stubbed = seen.alone(side)
        if stubbed.outcome == "passed":
            # What a fixture made with the real code may be what the test checks, so there a pass shows nothing.
            passed |= side not in _AFTER_REAL_FIXTURES
            if seen.edit == "unchanged":
                break
        elif stubbed.outcome != "failed" or is_artefact(stubbed, seen.first(NEW), context):
            obstacle = obstacle or stubbed
        elif not checks_the_result(stubbed):
            unchecked = True
        elif stubbed.checks_text or (
            (reads_text(stubbed, context) or stubbed.inspects) and not seen.alone(NEW).footprint.ran
        ):
            return _misses_change(stubbed)
        elif seen.edit == "unchanged" and seen.first(BASE).outcome == "passed":
            return Ruling("passes_on_both")
        else:
            return _confirm(seen, context, stubbed, "stubs")
    if old.outcome == "failed" and (old.inspects or reads_text(old, context)) and passed:
        return _misses_change(old)
    if passed or unchecked:
        detail = "it calls the new code, but checks nothing after" if unchecked else None
        return Ruling("passes_on_both", against="stubs", detail=detail)
    assert obstacle
    if obstacle.outcome in (*_WRONG_CODE, "timeout", "crashed", "not_found"):
        return _no_answer(obstacle)
    return _no_answer(obstacle, "missing_api", f"it needs new names, and gave no answer {_where(obstacle)}")


def _confirm(seen: TestAttempts, context: ChangeFacts, red: Attempt, against: Literal["base", "stubs"]) -> Ruling:
    attempts = seen.repeated(context.repeat, red.side, NEW)
    reds = [attempt for attempt in attempts if attempt.side == red.side]
    greens = [attempt for attempt in attempts if attempt.side == NEW]
    if wrong := next((attempt for attempt in attempts if attempt.outcome in _WRONG_CODE), None):
        return _no_answer(wrong)
    if any(attempt.outcome != "failed" for attempt in reds):
        return _unstable(reds, red)
    if odd := next((attempt for attempt in greens if attempt.outcome != "passed"), None):
        return _unstable(greens, odd)
    if any(attempt.outcome == "passed" for attempt in seen.on(red.side)):
        return _no_answer(red, "order_dependent", "it is red alone on the old code, but green among other tests")
    if odd := next((attempt for attempt in seen.on(NEW) if attempt.outcome != "passed"), None):
        return _no_answer(odd, "order_dependent", "it is green alone on the new code, but not among other tests")
    if red.by_position and not any(attempt.by_position for attempt in greens):
        return _no_answer(red, "not_found", "its parameters are others on the old code")
    if greens[0].skipped_parts > red.skipped_parts:
        return _no_answer(greens[0], "skipped", "on the new code, it skips subtests that it ran on the old")
    return Ruling("witness", red=kind_of_red(red), against=against, decisive=red)


def _unstable(attempts: list[Attempt], shown: Attempt) -> Ruling:
    outcomes = ", ".join(attempt.outcome for attempt in attempts)
    return _no_answer(shown, "unstable", f"on {_SIDE_WORDS.get(shown.side, 'stubs')}: {outcomes}")
