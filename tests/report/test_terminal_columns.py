"""A terminal's page is measured in columns, not in characters."""

import sys

import pytest
from wcwidth import wcswidth

from redproof.report.terminal import TerminalPage

pytestmark = pytest.mark.fast

WIDE = "注文は期限に失効する" * 3
WIDE_ID = f"tests/test_注文.py::test_{WIDE}"


@pytest.mark.parametrize("width", [40, 41, 80])
def test_a_cjk_id_fits_the_page(width):
    page = TerminalPage(width, colour=False)
    page.headline("PROVEN", "green", WIDE, 1.0)
    page.item("✓", "green", WIDE_ID, "red 3/3 → green 3/3")
    page.item("✓", "green", "test_注文", WIDE)
    page.code(WIDE_ID, 8, where=WIDE)
    page.paragraph(WIDE * 9, 8)
    page.paragraph(WIDE, 2, bullet="条件  ")
    assert "tests/test_注文.py" in str(page)
    assert max(map(wcswidth, page.lines)) <= width


def test_remarks_line_up_after_wide_and_combining_characters():
    page = TerminalPage(80, colour=False)
    for name in ("test_order", "test_注文", "test_cafe\u0301"):
        page.item("·", None, name, "remark", column=12)
    assert len(set(map(wcswidth, page.lines))) == 1


def test_a_usual_report_does_not_import_wcwidth(monkeypatch):
    monkeypatch.setitem(sys.modules, "wcwidth", None)  # importing it now raises
    page = TerminalPage(40, colour=False)
    page.item("✓", "green", "tests/test_cart.py::test_" + "total_" * 9, "red ×2 → green")
    page.hint("Write a test.", 6)
    assert "…" in str(page)
