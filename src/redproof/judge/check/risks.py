"""The risks in a change, which of them block, and the verdict."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from redproof.judge.check.changes import ChangeEvidence
from redproof.model.settings import Settings
from redproof.model.trace import RISK_KINDS, ChangeRow, Risk, RiskKind, TestRow, Verdict, Waiver

BLOCKING: frozenset[RiskKind] = frozenset(
    {
        "no_witness",
        "test_fails",
        "test_silenced",
        "criterion_untested",
        "criterion_unproven",
        "refactor_unproven",
        "gate_red",
        "false_claim",
    }
)


def changed(tests: Sequence[TestRow]) -> list[TestRow]:
    return [test for test in tests if test.edit in ("added", "modified")]


def has_witness(tests: Sequence[TestRow]) -> bool:
    return any(test.result == "witness" for test in tests)


def risks_of_tests(
    tests: Sequence[TestRow], untracked: Collection[str], red_at_base: Collection[str]
) -> Iterator[Risk]:
    for test in tests:
        if test.result == "fails_on_new" and test.edit != "deleted":
            before = "It passed before, and fails" if test.edit == "unchanged" else "It fails"
            message = f"{before} on the new code: {test.detail}"
            hint = "Fix the code or the test."
            if test.id in red_at_base:
                hint = "It failed on the base too. If it passes elsewhere, compare the installed packages."
            yield Risk(kind="test_fails", subject=test.id, message=message, hint=hint)
    for test in changed(tests):
        if test.result == "inconclusive":
            yield Risk(
                kind="test_inconclusive", subject=test.id, message=f"{test.reason}, {test.detail}", hint=test.hint
            )
    for path in dict.fromkeys(test.id.partition("::")[0] for test in changed(tests)):
        if path in untracked:
            yield untracked_test(path)


def untracked_test(path: str) -> Risk:
    message = "git does not track this file, so a commit could leave its tests behind."
    return Risk(kind="untracked_test", subject=path, message=message, hint="`git add` it.")


def never_red(tests: Sequence[TestRow]) -> Iterator[Risk]:
    """An added test that passes on the old code too. Where a case of it is a witness, the others are its context."""
    functions: dict[str, set[str]] = {}
    for test in tests:
        if test.edit == "added":
            functions.setdefault(test.id.partition("[")[0], set()).add(test.result)
    for function, results in functions.items():
        if results == {"passes_on_both"}:
            yield Risk(kind="test_never_red", subject=function, message="It passes without the change too.")


def risks_of_change(row: ChangeRow, support: ChangeEvidence, most_callers: int) -> Iterator[Risk]:
    if row.status == "unreached":
        yield Risk(kind="change_untested", subject=row.id, message="No test runs it.", hint="Add a test that does.")
    if row.status == "exercised" and support.survived:
        message = "Tests run it, and none fails when it is undone" + (f"; {row.reason}." if row.reason else ".")
        yield Risk(kind="change_unpinned", subject=row.id, message=message, hint="Assert on what it changes.")
    if len(row.callers) > most_callers and row.edit == "modified":
        message = f"{len(row.callers)} definitions use it directly."
        yield Risk(kind="blast_radius", subject=row.id, message=message, hint="Check that the change suits them all.")


def no_witness(tests: Sequence[TestRow], refactor_would_hold: bool) -> Risk:
    message = "The code changed, and no test catches the old behaviour."
    hint = "Add a test that fails without the change."
    if any(test.result in ("inconclusive", "fails_on_new") for test in changed(tests)):
        message = "The code changed, and no test was seen to catch the old behaviour."
        hint = "Get the changed tests to give an answer first."
    elif refactor_would_hold:
        message += " The existing tests run each changed definition and still pass."
        hint += " If behaviour is meant to be the same, pass --refactor, or type the commit `refactor:`."
    return Risk(kind="no_witness", message=message, hint=hint)


def usable_waivers(waivers: Sequence[Waiver], settings: Settings) -> tuple[list[Waiver], list[str]]:
    """Those that count, and a note on each that does not."""
    usable, notes = [], []
    for waiver in waivers:
        problem = None
        if not settings.waivers:
            problem = "the base's settings forbid waivers"
        elif waiver.kind not in RISK_KINDS:
            problem = f"{waiver.kind!r} is no kind of risk"
        elif not waiver.reason:
            problem = "it gives no reason"
        if problem:
            notes.append(f"The Redproof-Allow trailer of {waiver.commit[:8]} does not count: {problem}.")
        else:
            usable.append(waiver)
    return usable, notes


def apply_policy(risks: Sequence[Risk], settings: Settings, waivers: Sequence[Waiver]) -> list[Risk]:
    """Marks the blocking risks and puts them first."""
    blocking = (BLOCKING | set(settings.fail_on)) - set(settings.allow)
    marked = []
    for risk in {(risk.kind, risk.subject, risk.message): risk for risk in risks}.values():
        waiver = next((waiver for waiver in waivers if _covers(waiver, risk, risks)), None)
        marked.append(replace(risk, blocking=risk.kind in blocking and waiver is None, waiver=waiver))
    return sorted(marked, key=lambda risk: (not risk.blocking, RISK_KINDS.index(risk.kind)))


def _covers(waiver: Waiver, risk: Risk, risks: Sequence[Risk]) -> bool:
    """A reason that names tests or definitions accepts only theirs."""

    def is_named(other: Risk) -> bool:
        words = {word.strip("`'\"(),.;:") for word in waiver.reason.split()}
        function = (other.subject or "").partition("[")[0]
        return bool(function) and not words.isdisjoint({other.subject, function, function.rpartition("::")[2]})

    if waiver.kind != risk.kind:
        return False
    names_some = "::" in waiver.reason or any(is_named(other) for other in risks if other.kind == risk.kind)
    return is_named(risk) or not risk.subject or not names_some


def verdict(tests: Sequence[TestRow], risks: Sequence[Risk], needs_proof: bool, refactor_held: bool) -> Verdict:
    blocking = {risk.kind for risk in risks if risk.blocking}
    if blocking - {"no_witness"}:
        return "unproven"
    if has_witness(tests) or refactor_held:
        return "proven"
    if not needs_proof:
        return "nothing_to_prove"
    if not blocking:
        return "unchecked"
    return "inconclusive" if any(test.result == "inconclusive" for test in changed(tests)) else "unproven"
