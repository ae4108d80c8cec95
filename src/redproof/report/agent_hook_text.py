"""What the Stop hook says to a coding agent, and to its user."""

import re
from collections.abc import Sequence

from redproof.model.trace import Gap, Trace
from redproof.report.brief import AFTER_A_CHECK, CLOSE_THE_GAPS, gap_line, risk_lines, shortened
from redproof.report.plain import printable
from redproof.report.summary import headline, refactor_claimant, verdict_word

_WAY_TO_STOP = "If that cannot be done within your task, tell the user what is missing, and stop."
_NOTE_ON_THE_RULES = re.compile(r"Redproof-Allow|pragma|edits redproof's settings")


def refusal(trace: Trace, gaps: Sequence[Gap], command: str) -> str:
    """The message that tells an agent why it may not stop yet. `command` repeats the check."""
    risks = risk_lines(trace, blocking=True)
    if trace.verdict == "inconclusive":
        risks += risk_lines(trace, blocking=False)
    lines = [_verdict(trace), *(f"- {risk}" for risk in shortened(risks)), *_gap_list(gaps)]
    return "\n".join([*lines, AFTER_A_CHECK[trace.verdict], f"To check: {command}", _WAY_TO_STOP])


def tests_to_write(trace: Trace, gaps: Sequence[Gap], command: str) -> str:
    """The message that hands an agent gaps that do not block."""
    return "\n".join([_verdict(trace), *_gap_list(gaps), f"To check: {command}", _WAY_TO_STOP])


def _verdict(trace: Trace) -> str:
    return f"redproof, on this session's change: {verdict_word(trace)}: {printable(headline(trace))}."


def _gap_list(gaps: Sequence[Gap]) -> list[str]:
    if not gaps:
        return []
    return [f"The next tests to write. {CLOSE_THE_GAPS}", *(f"- {gap}" for gap in shortened(list(map(gap_line, gaps))))]


def note_for_the_user(trace: Trace, command: str, is_refused: bool) -> str:
    """What the user must hear: that the agent stops without full proof, and whatever eased the check. May be empty."""
    sentences = [] if is_refused else _what_is_unproven(trace)
    sentences += _claims_and_waivers(trace)
    return f"redproof: {' '.join(shortened(sentences))} See `{command}`." if sentences else ""


def _what_is_unproven(trace: Trace) -> list[str]:
    if trace.verdict in ("proven", "nothing_to_prove"):
        return [f"The change is tested only in part: {headline(trace)}."] if trace.gaps else []
    sentences = [f"The change is still {trace.verdict}: {headline(trace)}."]
    blocking = {risk.kind for risk in trace.risks if risk.blocking}
    if blocking == {"no_witness"} and trace.refactor and trace.refactor.holds:
        sentences.append("As a refactor it would hold.")
    return sentences


def _claims_and_waivers(trace: Trace) -> list[str]:
    sentences = []
    if claimant := refactor_claimant(trace):
        sentences.append(f"A refactor was claimed by {claimant}. A refactor needs no new test, so see that it is one.")
    for waiver in trace.waivers:
        sentences.append(f'Commit {waiver.commit[:8]} has a waiver of {waiver.kind}: "{waiver.reason}".')
    return sentences + [note for note in trace.notes if _NOTE_ON_THE_RULES.search(note)]
