"""An audit's findings in words, for any format."""

from redproof.model.audit import AuditedCommit, AuditResult, CommitLabel, SettingEffect
from redproof.model.trace import Held, Verdict
from redproof.report.phrases import count

LABELS: dict[CommitLabel, str] = {
    "suite_cannot_start": "suite cannot start",
    "setup_failed": "setup failed",
    "no_parent": "no parent",
    "check_failed": "check failed",
}
VERDICTS: dict[Verdict, str] = {
    "proven": "a test fails without the change, or a refactor holds",
    "unproven": "blocked",
    "inconclusive": "the tests gave no answer",
    "nothing_to_prove": "only documents, versions or the like",
    "unchecked": "neither proven nor blocked",
}
NO_ANSWER_NOTE = "A required check also fails where it has no answer, unless report-only is set."


def result_of(row: AuditedCommit) -> str:
    """The label of a commit that has one, or else its verdict."""
    return LABELS[row.label] if row.label else str(row.verdict).replace("_", " ")


def audit_headline(audit: AuditResult) -> str:
    sentence = f"{audit.summary.blocked} of {count(len(audit.commits), 'commit')} would have been blocked"
    return f"{sentence}, and {audit.summary.no_answer} got no answer" if audit.summary.no_answer else sentence


def effect_sentence(effect: SettingEffect) -> str:
    return {
        "unblocks": f"would unblock {count(effect.commits, 'commit')}",
        "blocks": f"would block {effect.commits} more",
        "may_answer": f"may get an answer for {count(effect.commits, 'commit')}",
    }[effect.effect]


def held_sentence(audit: AuditResult) -> str:
    held = audit.summary.held
    if held is None:
        return "No changed line was measured." + (" That takes a full check." if audit.depth != "full" else "")
    return f"Tests held {held_share(held)}."


def held_share(held: Held) -> str:
    """As in "3 of 5 changed lines (60%)". Lines that were not tried are no part of the share."""
    share = f"{held.lines} of {count(held.of - held.untried, 'changed line')} ({percent_held(held)}%)"
    return f"{share}; {held.untried} more had no answer" if held.untried else share


def percent_held(held: Held) -> int:
    """Rounded down, so that 100% means all."""
    return 100 * held.lines // (held.of - held.untried)
