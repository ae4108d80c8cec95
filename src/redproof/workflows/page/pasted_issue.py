"""Assessing an issue that was pasted into the page. It is only ever text: never a path or an address."""

from pathlib import Path

import msgspec

from redproof.issue.github.payloads import exported_issue
from redproof.issue.local import Checkout, draft_from_text, issue_from_text
from redproof.model.errors import RedproofError
from redproof.model.issue import Assessment
from redproof.system.text import text_of
from redproof.workflows.issue.assess import assess
from redproof.workflows.workspace import working_in


class PastedIssue(msgspec.Struct, forbid_unknown_fields=True):
    """An issue's text and, optionally, an analysis of it to put through the Claim Gate."""

    text: str
    draft: str = ""


def assess_pasted(repo: Path, pasted: PastedIssue) -> Assessment:
    text, analysis = text_of(pasted.text.encode(), "the issue"), text_of(pasted.draft.encode(), "the analysis")
    if not text.strip():
        raise RedproofError("empty_issue", "the issue is empty", "Paste its title and text.")
    draft = draft_from_text(analysis, "the analysis") if analysis.strip() else None
    with working_in(repo) as workspace:
        issue = exported_issue(text) or issue_from_text(text)
        return assess(issue, Checkout(workspace.repository), draft)
