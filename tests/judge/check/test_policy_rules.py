"""Which risks block. See "Risks" in docs/verdicts.md, and "Waive a risk" in docs/check.md."""

import re
from pathlib import Path

import pytest

from redproof.judge.check.policy import apply_policy, usable_waivers
from redproof.model.settings import Settings
from redproof.model.trace import RISK_KINDS, Risk, Waiver

pytestmark = pytest.mark.fast

FEE_CASE, LABEL = "test_shop.py::TestShop::test_fee[3]", "test_shop.py::test_label"


def risk(kind, subject=None):
    return Risk(kind=kind, subject=subject, message="")


def waiver(kind, reason):
    return Waiver(kind, reason, "0123456789abcdef", "Ada")


def test_the_kinds_that_block_by_default_are_those_of_the_manual():
    manual = (Path(__file__).parents[3] / "docs/verdicts.md").read_text(encoding="utf-8")
    expected = set(re.findall(r"^\| `(\w+)` \| yes \|", manual, re.MULTILINE))
    risks = apply_policy([risk(kind) for kind in RISK_KINDS], Settings(), [])
    assert {risk.kind for risk in risks if risk.blocking} == expected


def test_the_settings_change_what_blocks_and_that_comes_first():
    settings = Settings(fail_on=("blast_radius",), allow=("test_fails",))
    risks = apply_policy([risk("test_fails"), risk("blast_radius"), risk("test_fails")], settings, [])
    assert [(risk.kind, risk.blocking) for risk in risks] == [("blast_radius", True), ("test_fails", False)]


@pytest.mark.parametrize(
    ("kind", "reason", "still_blocking"),
    [
        ("test_fails", "the scales are broken", []),
        ("test_silenced", "the scales are broken", [FEE_CASE, LABEL]),
        ("test_fails", "`test_fee` is known.", [LABEL]),
        ("test_fails", "test_fee, test_label", []),
        ("test_fails", f"see {FEE_CASE}", [LABEL]),
        ("test_fails", "see test_shop.py::TestShop::test_fee", [LABEL]),
        ("test_fails", "see test_shop.py::test_other", [FEE_CASE, LABEL]),
    ],
)
def test_a_waiver_that_names_tests_covers_only_those(kind, reason, still_blocking):
    risks = apply_policy([risk("test_fails", FEE_CASE), risk("test_fails", LABEL)], Settings(), [waiver(kind, reason)])
    assert [risk.subject for risk in risks if risk.blocking] == still_blocking
    assert all(bool(risk.waiver) != risk.blocking for risk in risks)


def test_a_risk_of_the_whole_change_is_waived_whatever_the_reason_names():
    [waived] = apply_policy([risk("no_witness")], Settings(), [waiver("no_witness", "shop.py::fee needs a bank")])
    assert not waived.blocking


@pytest.mark.parametrize(
    ("given", "settings", "why"),
    [
        (waiver("no_witness", "why"), Settings(waivers=False), "forbid waivers"),
        (waiver("no_witnes", "why"), Settings(), "no kind of risk"),
        (waiver("no_witness", ""), Settings(), "no reason"),
    ],
)
def test_a_waiver_that_does_not_count_gets_a_note(given, settings, why):
    usable, [note] = usable_waivers([given], settings)
    assert usable == [] and why in note and "01234567" in note


def test_a_waiver_with_a_kind_and_a_reason_counts():
    assert usable_waivers([waiver("no_witness", "why")], Settings()) == ([waiver("no_witness", "why")], [])
