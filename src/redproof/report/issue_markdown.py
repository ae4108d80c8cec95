"""An assessment to paste as a comment. Other people's text in it mentions nobody, links nowhere and is no markup."""

import re

from redproof.model.issue import Assessment
from redproof.report.issue_outline import OutlineRow, outline, scan_summary
from redproof.report.plain import code_span, printable

_MOST_CHARACTERS = 60_000  # GitHub takes 65,536 in a comment
# GitHub makes mentions, references and links of these even when they are escaped, but never inside code.
_CODE_OR_LIVE = re.compile(r"`([^`]+)`|((?<![^\s`])[^\s`]*?(?:[@<]|#\d|GH-\d|://|www\.)[^\s`]*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]|^[-+=]|(?<=\d)[.)](?= )")


def inert(text: str) -> str:
    """Markdown that shows the text with no markup, mention or link. Its `code spans` are kept."""
    parts: list[str] = []
    position = 0
    text = printable(text)
    for match in _CODE_OR_LIVE.finditer(text):
        between = _MARKUP.sub(r"\\\g<0>", text[position : match.start()])
        if parts and not between:
            between = " "  # two spans that touch would read as one longer fence
        parts += [between, code_span(match[1] or match[2])]
        position = match.end()
    return "".join([*parts, _MARKUP.sub(r"\\\g<0>", text[position:])])


def issue_as_markdown(report: Assessment) -> str:
    lines = [f"**{report.verdict}**: {inert(report.reason)}"]
    sections = list(outline(report))
    for section in sections:
        lines += ["", f"#### {section.heading}"]
        items = _fitting([_item(row, section.are_code) for row in section.rows], _MOST_CHARACTERS // len(sections))
        if items:
            lines += ["", *items]
    return "\n".join(
        [*lines, "", f"{inert(scan_summary(report))} Made by `redproof issue`; no maintainer has approved it."]
    )


def _item(row: OutlineRow, is_code: bool) -> str:
    item = f"- {code_span(row.subject) if is_code else inert(row.subject)}"
    if row.label:
        item += f" ({row.label})"
    if row.remark:
        item += f": {inert(row.remark)}"
    return item


def _fitting(items: list[str], room: int) -> list[str]:
    """As many items as fit in `room` characters, then one that counts the rest."""
    for count, item in enumerate(items):
        if (room := room - len(item) - 1) < 0:
            return [*items[:count], f"- … and {len(items) - count} more, which `--format json` lists"]
    return items
