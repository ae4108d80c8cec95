"""What `init` would add, or has added, for a terminal."""

from redproof.model.setup import SetupPlan
from redproof.report.plain import printable
from redproof.report.terminal import DIM, TerminalPage

_PLANNED = {"create": "would create", "extend": "would add to", "keep": "keeps"}
_DONE = {"create": "created", "extend": "added to", "keep": "kept"}


def setup_text(plan: SetupPlan, page: TerminalPage) -> str:
    if not plan.written:
        _preview_files(page, plan)
    verbs = _DONE if plan.written else _PLANNED
    for step in plan.steps:
        mark = ("·", DIM) if step.action == "keep" else ("+", "green")
        page.item(*mark, f"{verbs[step.action]} {step.path}", step.why)
    page.lines.append("")
    for note in plan.notes:
        page.paragraph(note, 0, None, "· ")
    if all(step.action == "keep" for step in plan.steps):
        page.paragraph("Nothing was added.", 0)
    elif plan.written:
        page.hint("Review the files, and commit them.", 0)
    else:
        page.hint("Nothing was written. `redproof init --write` adds these; --only picks parts.", 0)
    return str(page)


def _preview_files(page: TerminalPage, plan: SetupPlan) -> None:
    for step in plan.steps:
        if step.shown:
            page.lines.append(page.paint(step.path, None, bold=True))
            page.lines += [f"    {printable(line)}".rstrip() for line in step.shown.splitlines()]
            page.lines.append("")
