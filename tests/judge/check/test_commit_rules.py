"""What commit messages claim. See "Check a refactor" and "Waive a risk" in docs/check.md."""

import pytest

from redproof.judge.check.commits import claims_refactor, waivers_in

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    "message", ["refactor: a", "perf(fees): a", "style: a", "Refactor: a\n\nNo BREAKING CHANGE: ok"]
)
def test_a_refactor_claim(message):
    assert claims_refactor(message)


@pytest.mark.parametrize(
    "message",
    [
        "fix: a",
        "refactor!: a",
        "refactor(fees)!: a",
        "refactor: a\n\nBREAKING CHANGE: b",
        "refactor: a\n\nBREAKING-CHANGE: b",
        "fix: a\n\nrefactor: b",
    ],
)
def test_no_refactor_claim(message):
    assert not claims_refactor(message)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Fix\n\nRedproof-Allow: no_witness why", [("no_witness", "why")]),
        ("Fix\r\n\r\nredproof-allow: No-Witness: why\r\n  and more\r\n", [("no_witness", "why and more")]),
        ("Fix\n\nRedproof-Allow: no_witness\nSigned-off-by: Ada", [("no_witness", "")]),
        (
            "Fix\n\nRedproof-Allow: test_fails a\nRedproof-Allow: no_witness b",
            [("test_fails", "a"), ("no_witness", "b")],
        ),
        ("Fix\n\nDo not write Redproof-Allow: no_witness here", []),
        ("Redproof-Allow: no_witness as a subject", []),
    ],
)
def test_waivers_in_a_message(message, expected):
    assert [(waiver.kind, waiver.reason) for waiver in waivers_in(message, "0", "Ada")] == expected
