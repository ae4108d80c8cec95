"""A diagnosis, for a terminal."""

import json
from collections.abc import Sequence

from redproof.model.diagnosis import Choice, Diagnosis
from redproof.report.phrases import count
from redproof.report.terminal import DIM, TerminalPage

_MOST_ROWS = 8


def diagnosis_text(diagnosis: Diagnosis, page: TerminalPage) -> str:
    """The report of `redproof doctor`."""
    if diagnosis.problems:
        page.lines.append(page.paint("NOT READY", "red", bold=True) + f"  {count(len(diagnosis.problems), 'problem')}")
    else:
        page.lines.append(page.paint("READY", "green", bold=True) + "  `redproof check` can run here")
    for problem in diagnosis.problems:
        page.paragraph(problem.message, 2, "red", "✗ ")
        page.hint(problem.hint, 4)
    if len(diagnosis.projects) > 1 or not diagnosis.interpreter:
        _section(page, "Projects", diagnosis.projects)
    _section(page, "Interpreter", [diagnosis.interpreter])
    if diagnosis.python:
        page.paragraph(f"Python {diagnosis.python}, pytest {diagnosis.pytest or 'of an unknown version'}", 4)
    if diagnosis.base:
        _section(page, "Base", [Choice(diagnosis.base.value[:8], diagnosis.base.why)])
    _section(page, "Settings", [diagnosis.settings])
    for name, value in diagnosis.changed_settings.items():
        page.paragraph(f"{name} = {json.dumps(value)}", 4)
    _section(page, "pytest's configuration", diagnosis.pytest_configuration)
    test_side = diagnosis.test_side if page.verbose else _merge_by_reason(diagnosis.test_side)
    _section(page, f"Test-side files ({len(diagnosis.test_side)})", test_side)
    _section(page, "Import roots", diagnosis.import_roots)
    _section(page, "Sandbox", [diagnosis.sandbox])
    notes = list(diagnosis.notes)
    if page.was_cut or len(test_side) < len(diagnosis.test_side):
        notes.append("--verbose lists everything.")
    page.footnotes(notes)
    return str(page)


def _section(page: TerminalPage, heading: str, choices: Sequence[Choice | None]) -> None:
    known = [choice for choice in choices if choice]
    if known:
        page.heading(heading)
    for choice in page.shortened(known, _MOST_ROWS):
        page.item("·", DIM, choice.value, choice.why)
    page.note_omitted(known, _MOST_ROWS, "rows")


def _merge_by_reason(files: Sequence[Choice]) -> list[Choice]:
    """The files as rows, where more than three with the same reason share one."""
    groups: dict[str, list[str]] = {}
    for choice in files:
        groups.setdefault(choice.why, []).append(choice.value)
    return [
        Choice(name, why)
        for why, paths in groups.items()
        for name in (paths if len(paths) <= 3 else [f"{paths[0]} and {len(paths) - 1} more"])
    ]
