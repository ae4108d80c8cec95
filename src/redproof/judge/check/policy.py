"""Which risks block: by default, by the settings, and unless a commit waives them."""

from collections.abc import Sequence

from msgspec.structs import replace

from redproof.model.settings import Settings
from redproof.model.test_ids import TestId
from redproof.model.trace import RISK_KINDS, Risk, RiskKind, Waiver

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
BLOCKING_IF_STRICT: frozenset[RiskKind] = frozenset(
    {"test_gap", "change_untested", "change_unpinned", "suite_incomplete", "change_reverted"}
)


def usable_waivers(waivers: Sequence[Waiver], settings: Settings) -> tuple[list[Waiver], list[str]]:
    """The waivers that count, and a note on each that does not."""
    usable, notes = [], []
    for waiver in waivers:
        if problem := _problem_with(waiver, settings):
            notes.append(f"The Redproof-Allow trailer of {waiver.commit[:8]} does not count: {problem}.")
        else:
            usable.append(waiver)
    return usable, notes


def _problem_with(waiver: Waiver, settings: Settings) -> str | None:
    if not settings.waivers:
        return "the base's settings forbid waivers"
    if waiver.kind not in RISK_KINDS:
        return f"{waiver.kind!r} is no kind of risk"
    return None if waiver.reason else "it gives no reason"


def apply_policy(risks: Sequence[Risk], settings: Settings, waivers: Sequence[Waiver]) -> list[Risk]:
    """The risks without repeats, the blocking ones marked and first."""
    by_default = BLOCKING | BLOCKING_IF_STRICT if settings.strict else BLOCKING
    blocking = (by_default | set(settings.fail_on)) - set(settings.allow)
    marked = []
    for risk in {(risk.kind, risk.subject, risk.message): risk for risk in risks}.values():
        waiver = next((waiver for waiver in waivers if _covers(waiver, risk, risks)), None)
        marked.append(replace(risk, blocking=risk.kind in blocking and waiver is None, waiver=waiver))
    return sorted(marked, key=lambda risk: (not risk.blocking, RISK_KINDS.index(risk.kind)))


def _covers(waiver: Waiver, risk: Risk, risks: Sequence[Risk]) -> bool:
    """Whether a waiver accepts a risk. One whose reason names tests or definitions accepts only theirs."""
    if waiver.kind != risk.kind:
        return False
    if not risk.subject or _names(waiver, risk):
        return True
    names_others = "::" in waiver.reason or any(_names(waiver, other) for other in risks if other.kind == risk.kind)
    return not names_others


def _names(waiver: Waiver, risk: Risk) -> bool:
    """Whether the waiver's reason holds the risk's subject: in full, without its parameters, or its last name."""
    if not risk.subject:
        return False
    words = {word.strip("`'\"(),.;:") for word in waiver.reason.split()}
    subject = TestId.parse(risk.subject)
    return not words.isdisjoint({risk.subject, subject.function.id, subject.short_name or subject.path})
