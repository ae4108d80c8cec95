"""The risks that a check's tests and changes give rise to."""

from collections.abc import Collection, Iterator, Sequence

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.model.test_ids import TestId, function_of
from redproof.model.trace import ChangeRow, Risk, TestRow


def changed(tests: Sequence[TestRow]) -> list[TestRow]:
    """The tests that the change adds or modifies."""
    return [test for test in tests if test.edit in ("added", "modified")]


def has_witness(tests: Sequence[TestRow]) -> bool:
    return any(test.result == "witness" for test in tests)


def risks_of_tests(
    tests: Sequence[TestRow], untracked: Collection[str], red_at_base: Collection[str]
) -> Iterator[Risk]:
    """Tests that fail, changed tests that gave no answer, and test files that git does not track."""
    for test in tests:
        if test.result == "fails_on_new" and test.edit != "deleted":
            yield _failing_test(test, test.id in red_at_base)
    for test in changed(tests):
        if test.result == "inconclusive":
            message = f"{test.reason}, {test.detail}"
            yield Risk(kind="test_inconclusive", subject=test.id, message=message, hint=test.hint)
    for path in dict.fromkeys(TestId.parse(test.id).path for test in changed(tests)):
        if path in untracked:
            yield untracked_test(path)


def _failing_test(test: TestRow, was_red: bool) -> Risk:
    start = "It passed before, and fails" if test.edit == "unchanged" else "It fails"
    hint = "Fix the code or the test."
    if was_red:
        hint = "It failed on the base too. If it passes elsewhere, compare the installed packages."
    return Risk(kind="test_fails", subject=test.id, message=f"{start} on the new code: {test.detail}", hint=hint)


def untracked_test(path: str) -> Risk:
    message = "git does not track this file, so a commit could leave its tests behind."
    return Risk(kind="untracked_test", subject=path, message=message, hint="`git add` it.")


def never_red(tests: Sequence[TestRow]) -> Iterator[Risk]:
    """Added tests that pass on the old code too. One with a witness among its cases is not one of them."""
    results: dict[str, set[str]] = {}
    for test in tests:
        if test.edit == "added":
            results.setdefault(function_of(test.id), set()).add(test.result)
    for function in results:
        if results[function] == {"passes_on_both"}:
            yield Risk(kind="test_never_red", subject=function, message="It passes without the change too.")


def risks_of_change(row: ChangeRow, evidence: ChangeEvidence, most_callers: int) -> Iterator[Risk]:
    if row.status == "unreached":
        yield Risk(kind="change_untested", subject=row.id, message="No test runs it.", hint="Add a test that does.")
    if row.status == "exercised" and evidence.undone.survived and not evidence.undone.not_rerun:
        message = "Tests run it, and none fails when it is undone."
        yield Risk(kind="change_unpinned", subject=row.id, message=message, hint="Assert on what it changes.")
    if len(row.callers) > most_callers and row.edit == "modified":
        message = f"{len(row.callers)} definitions use it directly."
        yield Risk(kind="blast_radius", subject=row.id, message=message, hint="Check that the change suits them all.")


def removed_but_used(subject: str) -> Risk:
    message, hint = "It was removed, and other code still uses it.", "Put it back, or update what uses it."
    return Risk(kind="removed_but_used", subject=subject, message=message, hint=hint)


def no_witness(tests: Sequence[TestRow], refactor_would_hold: bool, refactor_was_tried: bool = True) -> Risk:
    message = "The code changed, and no test catches the old behaviour."
    hint = "Add a test that fails without the change."
    if any(test.result in ("inconclusive", "fails_on_new") for test in changed(tests)):
        message = "The code changed, and no test was seen to catch the old behaviour."
        hint = "Get the changed tests to give an answer first."
    elif refactor_would_hold:
        message += " The existing tests run each changed line and still pass."
        hint += " If behaviour is meant to be the same, pass --refactor, or type the commit `refactor:`."
    elif not refactor_was_tried:
        hint += " If behaviour is meant to be the same, pass --refactor."
    return Risk(kind="no_witness", message=message, hint=hint)
