"""A trace's findings in words, for any format."""

from collections import Counter

from redproof.model.trace import ChangeRow, RiskKind, TestRow, Trace, Verdict
from redproof.report.terminal import count

VERDICTS: dict[Verdict, tuple[str, str]] = {
    "proven": ("PROVEN", "green"),
    "unproven": ("UNPROVEN", "red"),
    "inconclusive": ("INCONCLUSIVE", "yellow"),
    "nothing_to_prove": ("NOTHING TO PROVE", "cyan"),
    "unchecked": ("UNCHECKED", "yellow"),
}


def headline(trace: Trace) -> str:
    changed = [test for test in trace.tests if test.edit in ("added", "modified")]
    blocking = Counter(risk.kind for risk in trace.risks if risk.blocking)
    if of_criteria := _of_criteria(trace, blocking):
        return of_criteria
    if trace.verdict == "proven":
        return _proven(trace, changed)
    if trace.verdict == "nothing_to_prove":
        if trace.not_judged:
            return "no change here needs a test"
        if changed or (trace.tests and not (trace.run or trace.session or trace.criteria)):
            return "only tests changed"
        if trace.session:
            return f"no product file changed in session {trace.session}"
        return f"no product file differs from {trace.target.base[:8]}"
    if trace.verdict == "unchecked":
        if trace.depth == "static":
            return f"{count(len(trace.changes), 'change')} read, nothing run"
        return "nothing proves the change, and that is allowed"
    if trace.verdict == "inconclusive":
        return f"{_share(sum(test.result == 'inconclusive' for test in changed), len(changed))} gave no answer"
    if failing := blocking["test_fails"]:
        return f"{count(failing, 'test')} fail{'s' * (failing == 1)} on the new code"
    if silenced := blocking["test_silenced"]:
        return f"{count(silenced, 'failing test')} {'was' if silenced == 1 else 'were'} silenced"
    if blocking["refactor_unproven"]:
        return "the refactor claim does not hold"
    if others := sorted(blocking.keys() - {"no_witness"}):
        return f"blocked by {', '.join(others)}"
    return "no test catches the old behaviour"


def _of_criteria(trace: Trace, blocking: Counter[RiskKind]) -> str | None:
    """The headline, where criteria, records or gates decide the verdict."""
    total, statuses = len(trace.criteria), Counter(criterion.status for criterion in trace.criteria)
    if trace.verdict == "proven" and total and total == statuses["proven"] + statuses["kept"]:
        settled = " or ".join(status for status in ("proven", "kept") if status in statuses)
        which = {1: "the criterion is", 2: "both criteria are"}.get(total, f"all {total} criteria are")
        return f"{which} {settled}"
    if lacking := blocking["criterion_untested"] + blocking["criterion_unproven"]:
        share = "the criterion" if total == 1 else f"{lacking} of {total} criteria"
        return f"{share} {'is' if lacking == 1 else 'are'} not proven"
    if blocking.keys() == {"gate_red"}:
        return f"{count(blocking['gate_red'], 'gate')} failed"
    if blocking and blocking.keys() <= {"rewritten_since_red", "code_changed_since_green"}:
        return "the recorded runs are of other code: observe the tests again"
    return None


def _share(part: int, whole: int) -> str:
    return "the changed test" if whole == 1 else f"{part} of {whole} changed tests"


def _proven(trace: Trace, changed: list[TestRow]) -> str:
    witnesses = [test for test in trace.tests if test.result == "witness"]
    if trace.refactor and trace.refactor.claimed and trace.refactor.holds:
        if any(test.against == "base" for test in witnesses):
            return "but not as a refactor: a test shows that behaviour changed"
        return "a refactor: the base's tests run every change, and pass"
    own = sum(test.edit != "unchanged" for test in witnesses)
    single = (own or len(witnesses)) == 1
    who = _share(own, len(changed)) if own else count(len(witnesses), "unchanged test")
    if all(test.against == "stubs" for test in witnesses):
        return f"{who} fail{'s' * single} without the new code"
    return f"{who} catch{'es' * single} the old behaviour"


def test_remark(test: TestRow) -> str:
    if test.edit == "deleted":
        return f"deleted; {test.detail}" if test.detail else "deleted"
    if test.result == "witness":
        runs = max(attempt.number for attempt in test.attempts)
        where = " with the new code stubbed out" if test.against == "stubs" else ""
        return f"red {runs}/{runs}{where} → green {runs}/{runs}" + " (unchanged test)" * (test.edit == "unchanged")
    if test.result == "passes_on_both":
        return test.detail or (
            "passes with the new code stubbed out too" if test.against else "passes on the old code too"
        )
    if test.result == "inconclusive":
        return str(test.reason)
    return {
        "fails_on_new": "fails on the new code",
        "already_failing": "fails on both sides",
        "not_run": f"{test.edit}, not run",
    }[test.result]


def change_remark(row: ChangeRow, survived: bool, depth: str) -> str:
    if row.status == "pinned":
        return f"pinned by {str(row.pinned_by).partition('[')[0].rpartition('::')[2]}"
    if row.status == "exercised":
        more = "; none fails when it is undone" * survived + (f"; {row.reason}" if row.reason else "")
        return f"run by {count(row.tests_run, 'test')}{more}"
    if row.status == "reached":
        return (
            "no test here ran it; " if depth != "static" else ""
        ) + f"{count(row.tests_not_run, 'test' if depth == 'static' else 'other')} can reach it"
    if row.status == "unreached":
        return "no test reaches it" if depth == "static" else "no test runs it"
    return f"unknown: {row.reason}"
