"""A diagnosis, for a terminal."""

import json
from collections.abc import Sequence

from redproof.model.diagnosis import Choice, Diagnosis
from redproof.report.terminal import DIM, Page, count

_MOST_ROWS = 8


def diagnosis_text(found: Diagnosis, page: Page) -> str:
    if found.problems:
        page.lines.append(page.paint("NOT READY", "red", bold=True) + f"  {count(len(found.problems), 'problem')}")
    else:
        page.lines.append(page.paint("READY", "green", bold=True) + "  `redproof check` can run here")
    for problem in found.problems:
        page.paragraph(problem.message, 2, "red", "✗ ")
        page.paragraph(problem.hint, 4, "cyan", "→ ")
    _section(page, "Interpreter", [found.interpreter])
    if found.python:
        page.paragraph(f"Python {found.python}, pytest {found.pytest or 'of an unknown version'}", 4)
    _section(page, "Base", [found.base and Choice(found.base.value[:8], found.base.why)])
    _section(page, "Settings", [found.settings])
    for name, value in found.changed_settings.items():
        page.paragraph(f"{name} = {json.dumps(value)}", 4)
    _section(page, "pytest's configuration", found.pytest_configuration)
    _section(page, f"Test-side files ({len(found.test_side)})", found.test_side if page.verbose else _grouped(found))
    _section(page, "Import roots", found.import_roots)
    _section(page, "Sandbox", [found.sandbox])
    is_short = page.was_cut or (not page.verbose and len(_grouped(found)) < len(found.test_side))
    notes = found.notes + ["--verbose lists everything."] * is_short
    page.lines += [""] * bool(notes)
    for note in notes:
        page.paragraph(note, 0, DIM)
    return str(page)


def _section(page: Page, heading: str, choices: Sequence[Choice | None]) -> None:
    known = [choice for choice in choices if choice]
    if known:
        page.heading(heading)
    for choice in page.some(known, _MOST_ROWS):
        page.item("·", DIM, choice.value, choice.why)
    page.rest(known, _MOST_ROWS, "rows")


def _grouped(found: Diagnosis) -> list[Choice]:
    """Many files with one reason share a row."""
    groups: dict[str, list[str]] = {}
    for choice in found.test_side:
        groups.setdefault(choice.why, []).append(choice.value)
    return [
        Choice(name, why)
        for why, paths in groups.items()
        for name in (paths if len(paths) <= 3 else [f"{paths[0]} and {len(paths) - 1} more"])
    ]
