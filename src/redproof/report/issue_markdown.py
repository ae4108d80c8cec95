"""An assessment to paste as a comment. Other people's text in it mentions nobody, links nowhere and is no markup."""

import re

from redproof.model.issue import Assessment
from redproof.report.issue_outline import Line, outline, scanned
from redproof.report.plain import code_span, printable

_MOST_CHARACTERS = 60_000  # GitHub takes 65,536 in a comment
# GitHub makes mentions, references and links of these even when they are escaped, but never inside code.
_CODE_OR_LIVE = re.compile(r"`([^`]+)`|((?<![^\s`])[^\s`]*?(?:[@<]|#\d|GH-\d|://|www\.)[^\s`]*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]|^[-+=]|(?<=\d)[.)](?= )")


def inert(text: str) -> str:
    parts: list[str] = []
    position = 0
    text = printable(text)
    for match in _CODE_OR_LIVE.finditer(text):
        between = _MARKUP.sub(r"\\\g<0>", text[position : match.start()])
        # Two spans that touch would read as one longer fence.
        parts += [between or " " * bool(parts), code_span(match[1] or match[2])]
        position = match.end()
    return "".join([*parts, _MARKUP.sub(r"\\\g<0>", text[position:])])


def issue_as_markdown(report: Assessment) -> str:
    lines = [f"**{report.verdict}**: {inert(report.reason)}"]
    parts = list(outline(report))
    for part in parts:
        lines += ["", f"#### {part.heading}"]
        items = _fitting([_item(line, part.are_code) for line in part.lines], _MOST_CHARACTERS // len(parts))
        lines += ["", *items] if items else []
    return "\n".join([*lines, "", f"{inert(scanned(report))} Made by `redproof issue`; no maintainer has approved it."])


def _item(line: Line, is_code: bool) -> str:
    subject = code_span(line.subject) if is_code else inert(line.subject)
    return (
        f"- {subject}" + (f" ({line.label})" if line.label else "") + (f": {inert(line.remark)}" if line.remark else "")
    )


def _fitting(items: list[str], room: int) -> list[str]:
    for count, item in enumerate(items):
        if (room := room - len(item) - 1) < 0:
            return [*items[:count], f"- … and {len(items) - count} more, which `--format json` lists"]
    return items
