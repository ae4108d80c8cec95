"""A summary's claims, for a terminal."""

from collections.abc import Sequence

from redproof.model.claims import ClaimRow
from redproof.report.columns import width_of
from redproof.report.terminal import DIM, TerminalPage

_MOST_ROWS = 12


def show_claims(page: TerminalPage, claims: Sequence[ClaimRow]) -> None:
    """Add the files and tests that a summary names, with those that do not exist first."""
    if not claims:
        return
    page.heading("Named in the claims")
    rows = sorted(claims, key=lambda claim: claim.found != "neither")
    shown = page.shortened(rows, _MOST_ROWS)
    column = max(width_of(claim.subject) for claim in shown)
    for claim in shown:
        mark = ("✗", "red") if claim.found == "neither" else ("·", DIM)
        page.item(*mark, claim.subject, claim.known, column)
    page.note_omitted(rows, _MOST_ROWS, "files and tests")
