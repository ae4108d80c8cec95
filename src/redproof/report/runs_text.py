"""The answers of the commands on runs and the ledger, for a terminal."""

from collections import Counter

from redproof.model import events
from redproof.model.runs import Receipt, RunDetails, RunList, RunRow, Verification
from redproof.report.terminal import DIM, Page, count


def _criteria(number: int) -> str:
    return "1 criterion" if number == 1 else f"{number} criteria"


def receipt_text(receipt: Receipt, page: Page) -> str:
    where = f"in run {receipt.run}" if receipt.run else "outside any run"
    is_start = any(isinstance(event, events.RunStarted) for event in receipt.events)
    for event in receipt.events:
        if isinstance(event, events.SpecRead) and is_start:
            _list_criteria(page, [(own.id, own.text, list(own.tests)) for own in event.criteria])
            page.paragraph("Run tests with `redproof test --ac CRITERION=TEST_ID`.", 0, "cyan", "→ ")
        else:
            page.paragraph(_sentence(event, str(receipt.run), where), 0)
    for warning in page.some(receipt.warnings, 5):
        page.paragraph(warning, 2, "yellow", "! ")
    page.rest(receipt.warnings, 5, "warnings")
    return str(page)


def _sentence(event: events.Event, run: str, where: str) -> str:
    match event:
        case events.RunStarted():
            return f"Started run {run}, from {event.base[:8]}."
        case events.RunFinished():
            return f"Finished run {run}."
        case events.SpecRead():
            return f"The spec was edited, and now has {_criteria(len(event.criteria))}."
        case events.SessionStarted():
            return (
                f"Started session {event.name}. `redproof check --session {event.name}` shows what changes from here."
            )
        case events.Linked():
            return f"Linked {event.criterion} to {event.test}."
        case events.TestsRan():
            return f"Recorded {where}, as {event.evidence}: {_tally(event)}."
        case events.GateDecided():
            return f"Gate {event.name} {event.status}{f' ({event.reason})' * bool(event.reason)}; recorded {where}."
        case events.Approved():
            return f"{event.by} approved {event.subject}; recorded {where}."
    return ""


def _tally(ran: events.TestsRan) -> str:
    words = {"passed": "green", "failed": "red", "missing_api": "missing a name", "not_found": "not found"}
    outcomes = Counter(own.outcome for own in ran.outcomes)
    parts = [f"{number} {words.get(outcome, outcome.replace('_', ' '))}" for outcome, number in outcomes.most_common()]
    if outcomes.keys() - {"passed", "failed", "skipped"}:
        parts[-1] += " (an error is neither red nor green)"
    return ", ".join(parts) or ("nothing could be collected" if ran.uncollected else "no test ran")


def _list_criteria(page: Page, criteria: list[tuple[str, str, list[str]]]) -> None:
    for name, text, tests in page.some(criteria, 12):
        page.paragraph(text, 2, bullet=f"{page.fit(name, 20)}  ")
        for test in (test for test in tests if test not in text):
            page.code(test, 8, DIM)
    page.rest(criteria, 12, "criteria", 2)


def _state(run: RunRow) -> str:
    return "finished" if run.finished else "current" if run.current else "open"


def runs_text(listing: RunList, page: Page) -> str:
    if not listing.runs:
        page.paragraph("No runs yet. Start one with `redproof run start NAME --spec SOURCE`.", 0)
    column = max((len(run.name) for run in listing.runs if len(run.name) < 30), default=0)
    for run in listing.runs:
        remark = f"{_state(run):8}  {run.started[:10]}  {_criteria(len(run.criteria))} in {run.spec}"
        page.item("*" if run.current else " ", "green", run.name, remark, column)
    return str(page)


def run_text(run: RunDetails, page: Page) -> str:
    page.paragraph(f"Run {run.name} ({_state(run)}): started {run.started[:10]} from {run.base[:8]}, on {run.spec}.", 0)
    _list_criteria(page, [(own.id, own.text, run.links[own.id]) for own in run.criteria])
    kinds = {"tests_ran": "test run", "gate_decided": "gate verdict", "approved": "approval"}
    page.paragraph(f"Recorded: {', '.join(count(run.events.get(kind, 0), noun) for kind, noun in kinds.items())}.", 0)
    page.paragraph(f"`redproof check --run {run.name}` shows what is proven.", 0, "cyan", "→ ")
    return str(page)


def verification_text(found: Verification, page: Page) -> str:
    page.paragraph(f"The ledger is intact: {count(found.events, 'event')}." if found.tip else "No events yet.", 0)
    if found.tip:
        page.code(found.path, 2, DIM)
    return str(page)


def answer_text(answer: Receipt | RunList | RunDetails | Verification, page: Page) -> str:
    if isinstance(answer, Receipt):
        return receipt_text(answer, page)
    if isinstance(answer, RunList):
        return runs_text(answer, page)
    return run_text(answer, page) if isinstance(answer, RunDetails) else verification_text(answer, page)
