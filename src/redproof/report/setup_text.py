"""What `init` would add, or has added, for a terminal."""

from redproof.model.setup import SetupPlan
from redproof.report.plain import printable
from redproof.report.terminal import DIM, Page

_WORDS = {"create": ("would create", "created"), "extend": ("would add to", "added to"), "keep": ("keeps", "kept")}


def setup_text(plan: SetupPlan, page: Page) -> str:
    for step in () if plan.written else plan.steps:
        if step.shown:
            page.lines += [page.paint(step.path, None, bold=True)]
            page.lines += [*(f"    {printable(line)}".rstrip() for line in step.shown.splitlines()), ""]
    for step in plan.steps:
        mark = ("·", DIM) if step.action == "keep" else ("+", "green")
        page.item(*mark, f"{_WORDS[step.action][plan.written]} {step.path}", step.why)
    page.lines.append("")
    for note in plan.notes:
        page.paragraph(note, 0, None, "· ")
    if all(step.action == "keep" for step in plan.steps):
        page.paragraph("Nothing was added.", 0)
    elif plan.written:
        page.paragraph("Review the files, and commit them.", 0, "cyan", "→ ")
    else:
        page.paragraph("Nothing was written. `redproof init --write` adds these; --only picks parts.", 0, "cyan", "→ ")
    return str(page)
