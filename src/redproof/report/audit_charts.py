"""The charts of an audit's report. They are plain HTML, so their text wraps, scales and can be read aloud."""

from collections.abc import Iterator, Sequence
from html import escape

from redproof.model.audit import AuditedCommit, HeldPeriod
from redproof.model.trace import Verdict
from redproof.report.audit_words import held_share, percent_held, result_of
from redproof.report.phrases import count
from redproof.report.plain import printable

TONES: dict[Verdict | None, str] = {
    "proven": "good",
    "unproven": "bad",
    "inconclusive": "warn",
    "nothing_to_prove": "plain",
    "unchecked": "idle",
    None: "warn",
}
# So that colour is not the only difference.
MARKS = {"good": "✓", "bad": "✗", "warn": "?", "plain": "", "idle": "–"}


def literal(text: str) -> str:
    """HTML that shows a user's text as it is."""
    return escape(printable(text))


def commit_squares(rows: Sequence[AuditedCommit]) -> Iterator[str]:
    """A square for each commit, oldest first, which leads to its evidence."""
    yield '<div class="squares">'
    for row in rows:
        title, tone = literal(f"{row.date[:10]} {result_of(row)}: {row.subject}"), TONES[row.verdict]
        yield f'<a class="square {tone}" href="#c-{row.commit}" title="{title}" aria-label="{title}">{MARKS[tone]}</a>'
    yield "</div>"


def bar(*parts: tuple[str, int], of: int) -> str:
    """A horizontal bar. Each part is a tone and its amount."""
    spans = "".join(f'<span class="{tone}" style="width:{100 * amount / of:.1f}%"></span>' for tone, amount in parts)
    return f'<div class="bar" aria-hidden="true">{spans}</div>'


def held_columns(periods: Sequence[HeldPeriod]) -> Iterator[str]:
    """A column for each period, split into the lines that were held and those that were not."""
    yield '<div class="columns">'
    for period in periods:
        held = period.held
        title = f"{period.start[:10]} to {period.end[:10]}, {count(period.commits, 'commit')}: held {held_share(held)}"
        tried = held.of - held.untried
        parts = (("bad", tried - held.lines), ("good", held.lines))
        spans = "".join(f'<span class="{tone}" style="flex:{amount}"></span>' for tone, amount in parts if amount)
        share = f"{percent_held(held)}%"
        yield f'<div role="img" title="{title}" aria-label="{title}"><b>{share}</b>{spans}<i>{tried}</i></div>'
    yield f'</div><p class="axis"><span>{periods[0].start[:10]}</span><span>{periods[-1].end[:10]}</span></p>'


def legend(*entries: tuple[str, str]) -> str:
    """Each entry is a tone and its meaning."""
    items = "".join(f'<li><span class="square {tone}">{MARKS[tone]}</span>{text}</li>' for tone, text in entries)
    return f'<ul class="legend">{items}</ul>'
