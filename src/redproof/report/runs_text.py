"""The answers of the commands on runs and the ledger, for a terminal."""

from collections import Counter

from redproof.model import events
from redproof.model.runs import Receipt, RunDetails, RunList, RunRow, Verification
from redproof.report.columns import width_of
from redproof.report.phrases import count
from redproof.report.terminal import DIM, TerminalPage


def _count_criteria(number: int) -> str:
    return "1 criterion" if number == 1 else f"{number} criteria"


def receipt_text(receipt: Receipt, page: TerminalPage) -> str:
    """What a command added to the ledger."""
    where = f"in run {receipt.run}" if receipt.run else "outside any run"
    is_start = any(isinstance(event, events.RunStarted) for event in receipt.events)
    for event in receipt.events:
        if isinstance(event, events.SpecRead) and is_start:
            _list_criteria(
                page, [(criterion.id, criterion.text, list(criterion.tests)) for criterion in event.criteria]
            )
            page.hint("Run tests with `redproof test --ac CRITERION=TEST_ID`.", 0)
        else:
            page.paragraph(_sentence(event, str(receipt.run), where), 0)
    for warning in page.shortened(receipt.warnings, 5):
        page.paragraph(warning, 2, "yellow", "! ")
    page.note_omitted(receipt.warnings, 5, "warnings")
    return str(page)


def _sentence(event: events.Event, run: str, where: str) -> str:
    """What was recorded, in words. Empty for an event that needs no mention."""
    sentence = ""
    match event:
        case events.RunStarted():
            sentence = f"Started run {run}, from {event.base[:8]}."
        case events.RunFinished():
            sentence = f"Finished run {run}."
        case events.SpecRead():
            sentence = f"The spec was edited, and now has {_count_criteria(len(event.criteria))}."
        case events.SessionStarted():
            sentence = (
                f"Started session {event.name}. `redproof check --session {event.name}` shows what changes from here."
            )
        case events.Linked():
            sentence = f"Linked {event.criterion} to {event.test}."
        case events.TestsRan():
            sentence = f"Recorded {where}, as {event.evidence}: {_tally(event)}."
        case events.GateDecided():
            reason = f" ({event.reason})" if event.reason else ""
            sentence = f"Gate {event.name} {event.status}{reason}; recorded {where}."
        case events.Approved():
            sentence = f"{event.by} approved {event.subject}; recorded {where}."
    return sentence


def _tally(ran: events.TestsRan) -> str:
    """The outcomes of a test run, as in "3 green, 1 red"."""
    words = {"passed": "green", "failed": "red", "missing_api": "missing a name", "not_found": "not found"}
    outcomes = Counter(test.outcome for test in ran.outcomes)
    parts = [f"{number} {words.get(outcome, outcome.replace('_', ' '))}" for outcome, number in outcomes.most_common()]
    if outcomes.keys() - {"passed", "failed", "skipped"}:
        parts[-1] += " (an error is neither red nor green)"
    return ", ".join(parts) or ("nothing could be collected" if ran.uncollected else "no test ran")


def _list_criteria(page: TerminalPage, criteria: list[tuple[str, str, list[str]]]) -> None:
    """Add criteria, each given as its id, its text and its tests."""
    for name, text, tests in page.shortened(criteria, 12):
        page.paragraph(text, 2, bullet=f"{page.fit(name, 20)}  ")
        for test in tests:
            if test not in text:
                page.code(test, 8, DIM)
    page.note_omitted(criteria, 12, "criteria", 2)


def _state(run: RunRow) -> str:
    if run.finished:
        return "finished"
    return "current" if run.current else "open"


def run_list_text(listing: RunList, page: TerminalPage) -> str:
    if not listing.runs:
        page.paragraph("No runs yet. Start one with `redproof run start NAME --spec SOURCE`.", 0)
    column = max((width_of(run.name) for run in listing.runs if width_of(run.name) < 30), default=0)
    for run in listing.runs:
        remark = f"{_state(run):8}  {run.started[:10]}  {_count_criteria(len(run.criteria))} in {run.spec}"
        page.item("*" if run.current else " ", "green", run.name, remark, column)
    return str(page)


def run_details_text(run: RunDetails, page: TerminalPage) -> str:
    page.paragraph(f"Run {run.name} ({_state(run)}): started {run.started[:10]} from {run.base[:8]}, on {run.spec}.", 0)
    _list_criteria(page, [(criterion.id, criterion.text, run.links[criterion.id]) for criterion in run.criteria])
    kinds = {"tests_ran": "test run", "gate_decided": "gate verdict", "approved": "approval"}
    page.paragraph(f"Recorded: {', '.join(count(run.events.get(kind, 0), noun) for kind, noun in kinds.items())}.", 0)
    page.hint(f"`redproof check --run {run.name}` shows what is proven.", 0)
    return str(page)


def verification_text(verification: Verification, page: TerminalPage) -> str:
    page.paragraph(
        f"The ledger is intact: {count(verification.events, 'event')}." if verification.tip else "No events yet.", 0
    )
    if verification.tip:
        page.code(verification.path, 2, DIM)
    return str(page)


def answer_text(answer: Receipt | RunList | RunDetails | Verification, page: TerminalPage) -> str:
    if isinstance(answer, Receipt):
        return receipt_text(answer, page)
    if isinstance(answer, RunList):
        return run_list_text(answer, page)
    if isinstance(answer, RunDetails):
        return run_details_text(answer, page)
    return verification_text(answer, page)
