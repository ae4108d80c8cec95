"""A trace's findings in words, for any format."""

from collections import Counter

from redproof.model.test_ids import TestId
from redproof.model.trace import EXIT_CODES, ChangeRow, Risk, RiskKind, TestRow, Trace, Verdict
from redproof.report.gaps_text import held_phrase
from redproof.report.phrases import count, noting_if_reported
from redproof.report.plain import printable

VERDICTS: dict[Verdict, tuple[str, str]] = {  # each with its word and its colour
    "proven": ("PROVEN", "green"),
    "unproven": ("UNPROVEN", "red"),
    "inconclusive": ("INCONCLUSIVE", "yellow"),
    "nothing_to_prove": ("NOTHING TO PROVE", "cyan"),
    "unchecked": ("UNCHECKED", "yellow"),
}


def verdict_word(trace: Trace) -> str:
    """The verdict in capitals. A proof that has gaps, or rests on reported outcomes, says so."""
    if trace.verdict != "proven":
        return VERDICTS[trace.verdict][0]
    word = "REFACTOR HOLDS" if holds_as_a_refactor(trace) else "PROVEN"
    return noting_if_reported(f"{word} IN PART" if trace.gaps else word, trace.evidence)


def verdict_colour(trace: Trace) -> str:
    return "yellow" if trace.verdict == "proven" and trace.gaps else VERDICTS[trace.verdict][1]


def holds_as_a_refactor(trace: Trace) -> bool:
    """Whether the proof is that of a refactor claim, and no test shows that behaviour changed."""
    is_refuted = any(test.result == "witness" and test.against == "base" for test in trace.tests)
    return bool(trace.refactor and trace.refactor.claimed and trace.refactor.holds) and not is_refuted


def findings(trace: Trace) -> list[Risk]:
    """The risks to show. While the tests give no answer, a blocking risk such as `no_witness` is not yet a finding."""
    if trace.verdict != "inconclusive":
        return trace.risks
    causes = [risk for risk in trace.risks if risk.kind == "suite_incomplete"]
    return causes + [risk for risk in trace.risks if not risk.blocking and risk.kind != "suite_incomplete"]


def suite_line(trace: Trace) -> str | None:
    """How much of the suite ran, as in "Suite: 390 of 402 tests ran". None if it was not run."""
    if not trace.suite or not trace.suite.collected:
        return None
    line = f"Suite: {trace.suite.ran} of {count(trace.suite.collected, 'test')} ran"
    return f"{line}, {trace.suite.no_answer} gave no answer" if trace.suite.no_answer else line


def refactor_claimant(trace: Trace) -> str | None:
    """What claimed a refactor, as in `"Speed up total" in commit 1a2b3c4d`. None if nothing did."""
    if not trace.refactor or not trace.refactor.claimed:
        return None
    return trace.refactor.source or ("--refactor" if trace.refactor.claimed == "flag" else "its commits")


def report_only_note(trace: Trace) -> str | None:
    """The line that says that a verdict did not block. None if it did, or never would."""
    if trace.report_only and EXIT_CODES[trace.verdict]:
        return f"Report only: this did not block. Without report-only, it would exit {EXIT_CODES[trace.verdict]}."
    return None


def risk_sentence(risk: Risk) -> str:
    """All that a risk says, on one line."""
    sentence = f"{risk.subject}: {risk.message}" if risk.subject else risk.message
    return printable(f"{sentence} {risk.hint}" if risk.hint else sentence)


def headline(trace: Trace) -> str:
    """The reason for the verdict, as in "the changed test catches the old behaviour"."""
    changed_tests = [test for test in trace.tests if test.edit in ("added", "modified")]
    blocking = Counter(risk.kind for risk in trace.risks if risk.blocking)
    if trace.verdict == "proven":
        return _why_proven(trace, changed_tests)
    if reason := _blocked_by_criteria_or_records(trace, blocking):
        return reason
    if trace.verdict == "nothing_to_prove":
        return _why_nothing_to_prove(trace, changed_tests)
    if trace.verdict == "unchecked":
        return _why_unchecked(trace)
    if trace.verdict == "inconclusive":
        return _why_inconclusive(trace, changed_tests)
    if "test_gap" in blocking and blocking.keys() <= {"test_gap", "change_untested", "change_unpinned"}:
        return f"tested only in part: {held_phrase(trace)}"
    return _why_unproven(blocking)


def _all_criteria_hold(trace: Trace) -> str | None:
    """The headline for a proven trace whose criteria all hold. None for any other."""
    statuses = {criterion.status for criterion in trace.criteria}
    if trace.verdict != "proven" or not statuses or not statuses <= {"proven", "kept"}:
        return None
    total = len(trace.criteria)
    subject = {1: "the criterion is", 2: "both criteria are"}.get(total, f"all {total} criteria are")
    return f"{subject} {' or '.join(status for status in ('proven', 'kept') if status in statuses)}"


def _blocked_by_criteria_or_records(trace: Trace, blocking: Counter[RiskKind]) -> str | None:
    """The headline where criteria, gates or outdated records decide the verdict. None where they do not."""
    if unproven := blocking["criterion_untested"] + blocking["criterion_unproven"]:
        total = len(trace.criteria)
        subject = "the criterion" if total == 1 else f"{unproven} of {total} criteria"
        return f"{subject} {'is' if unproven == 1 else 'are'} not proven"
    if blocking.keys() == {"gate_red"}:
        return f"{count(blocking['gate_red'], 'gate')} failed"
    if blocking and blocking.keys() <= {"rewritten_since_red", "code_changed_since_green"}:
        return "the recorded runs are of other code: observe the tests again"
    return None


def _why_proven(trace: Trace, changed_tests: list[TestRow]) -> str:
    if holds_as_a_refactor(trace):
        return "no change in behaviour was seen" + (f"; {held_phrase(trace)}" if trace.gaps else "")
    if trace.gaps:
        return "; ".join(filter(None, (held_phrase(trace), _all_criteria_hold(trace))))
    if reason := _all_criteria_hold(trace):
        return reason
    witnesses = [test for test in trace.tests if test.result == "witness"]
    if trace.refactor and trace.refactor.claimed and trace.refactor.holds:
        return "but not as a refactor: a test shows that behaviour changed"
    return _what_witnesses_show(witnesses, changed_tests)


def _what_witnesses_show(witnesses: list[TestRow], changed_tests: list[TestRow]) -> str:
    if number := sum(test.edit != "unchanged" for test in witnesses):
        subject = _share_of_changed_tests(number, len(changed_tests))
    else:
        number = len(witnesses)
        subject = count(number, "unchanged test")
    if all(test.against == "stubs" for test in witnesses):
        return f"{subject} {'fails' if number == 1 else 'fail'} without the new code"
    return f"{subject} {'catches' if number == 1 else 'catch'} the old behaviour"


def _why_nothing_to_prove(trace: Trace, changed_tests: list[TestRow]) -> str:
    if trace.not_judged:
        return "no change here needs a test"
    lists_tests_for_other_reasons = trace.run or trace.session or trace.criteria
    if changed_tests or (trace.tests and not lists_tests_for_other_reasons):
        return "only tests changed"
    if trace.session:
        return f"no product file changed in session {trace.session}"
    return f"no product file differs from {trace.target.base[:8]}"


def _why_unchecked(trace: Trace) -> str:
    kinds = {risk.kind for risk in trace.risks}
    if "change_reverted" in kinds:
        return "the change exactly undoes an earlier commit"
    if trace.depth == "static":
        return f"{count(len(trace.changes), 'change')} read, nothing run"
    if "not_checkable" in kinds and "no_witness" not in kinds:
        files = [risk.subject for risk in trace.risks if risk.kind == "not_checkable"]
        return f"no runner here can test {files[0] if len(files) == 1 and files[0] else 'the changed files'}"
    return "nothing proves the change, and that is allowed"


def _why_inconclusive(trace: Trace, changed_tests: list[TestRow]) -> str:
    if unanswered := sum(test.result == "inconclusive" for test in changed_tests):
        return f"{_share_of_changed_tests(unanswered, len(changed_tests))} gave no answer"
    if trace.suite and 0 < trace.suite.ran < trace.suite.collected:
        return f"only {trace.suite.ran} of the suite's {trace.suite.collected} tests gave an answer"
    return "the suite gave no complete answer"


def _why_unproven(blocking: Counter[RiskKind]) -> str:
    if failing := blocking["test_fails"]:
        return f"{count(failing, 'test')} {'fails' if failing == 1 else 'fail'} on the new code"
    if silenced := blocking["test_silenced"]:
        return f"{count(silenced, 'failing test')} {'was' if silenced == 1 else 'were'} silenced"
    if blocking["refactor_unproven"]:
        return "the refactor claim does not hold"
    if other_kinds := sorted(blocking.keys() - {"no_witness"}):
        return f"blocked by {', '.join(other_kinds)}"
    return "no test catches the old behaviour"


def _share_of_changed_tests(part: int, whole: int) -> str:
    return "the changed test" if whole == 1 else f"{part} of {whole} changed tests"


def is_notable(test: TestRow) -> bool:
    """Whether a test deserves a row of its own: the change edited it, fixes it or breaks it."""
    return test.edit != "unchanged" or test.result in ("witness", "fails_on_new")


def test_remark(test: TestRow) -> str:
    """What a test showed, as in "red 3/3 → green 3/3"."""
    if test.edit == "deleted":
        return f"deleted; {test.detail}" if test.detail else "deleted"
    if test.result == "witness":
        return _witness_remark(test)
    if test.result == "passes_on_both":
        usual = "passes with the new code stubbed out too" if test.against else "passes on the old code too"
        return test.detail or usual
    if test.result == "inconclusive":
        return str(test.reason)
    return {
        "fails_on_new": "fails on the new code",
        "already_failing": "fails on both sides",
        "not_run": f"{test.edit}, not run",
    }[test.result]


def _witness_remark(test: TestRow) -> str:
    runs = max(attempt.number for attempt in test.attempts)
    where = " with the new code stubbed out" if test.against == "stubs" else ""
    remark = f"red {runs}/{runs}{where} → green {runs}/{runs}"
    return f"{remark} (unchanged test)" if test.edit == "unchanged" else remark


def unpinned_changes(trace: Trace) -> set[str | None]:
    """The ids of the changes that were undone without any test failing."""
    return {risk.subject for risk in trace.risks if risk.kind == "change_unpinned"}


def _share_held(change: ChangeRow) -> str:
    """As in "; 2 of 3 lines held". Empty where no variant of the change gave an answer."""
    statuses = [statement.status for statement in change.statements]
    if set(statuses) <= {"untried"}:
        return ""
    return f"; {statuses.count('held')} of {count(len(statuses), 'line')} held"


def change_remark(change: ChangeRow, is_unpinned: bool, depth: str) -> str:
    """What holds a change, as in "pinned by test_total"."""
    if change.status == "pinned":
        test = TestId.parse(str(change.pinned_by))
        return f"pinned by {test.short_name or test.path}{_share_held(change)}"
    if change.status == "exercised":
        clauses = [f"run by {count(change.tests_run, 'test')}"]
        if is_unpinned:
            clauses.append("none fails when it is undone")
        if change.reason:
            clauses.append(change.reason)
        return "; ".join(clauses)
    if change.status == "reached":
        if depth == "static":
            return f"{count(change.tests_not_run, 'test')} can reach it"
        return f"no test here ran it; {count(change.tests_not_run, 'other')} can reach it"
    if change.status == "unreached":
        return "no test reaches it" if depth == "static" else "no test runs it"
    return f"unknown: {change.reason}"
