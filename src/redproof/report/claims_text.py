"""A summary's claims, for a terminal."""

from collections.abc import Sequence

from redproof.model.claims import ClaimRow
from redproof.report.terminal import DIM, Page

_MOST_ROWS = 12


def show_claims(page: Page, claims: Sequence[ClaimRow]) -> None:
    if not claims:
        return
    page.heading("Named in the claims")
    rows = sorted(claims, key=lambda claim: claim.found != "neither")
    shown = page.some(rows, _MOST_ROWS)
    column = max(len(claim.subject) for claim in shown)
    for claim in shown:
        mark = ("✗", "red") if claim.found == "neither" else ("·", DIM)
        page.item(*mark, claim.subject, claim.known, column)
    page.rest(rows, _MOST_ROWS, "files and tests")
