"""What to ask about an issue, and what to know before starting on it."""

import re
from collections.abc import Iterator, Sequence

from redproof.issue.steering import steering_in
from redproof.model.issue import CitableSource, CriterionRow, FileRow, Issue

_SLOW = re.compile(r"\b(slow\w*|fast(er)?|performance|speed|laggy|optimi[sz]e|memory|scal(e|able))\b", re.IGNORECASE)
_BROKEN = re.compile(
    r"\b(crash\w*|fail\w*|broken|errors?|wrong|bug|(doesn['’]?t|does not|not) work\w*)\b", re.IGNORECASE
)
_REPRODUCED = re.compile(r"```|Traceback|>>>|reproduc", re.IGNORECASE)
_VAGUE = re.compile(
    r"\b(nicer|better|cleaner|improved?|simpler|easier|intuitive|user.friendly|modern\w*|robust|clean ?up|properly)\b",
    re.IGNORECASE,
)
UNCLOSED_COMMENT = (
    "A line opens a comment with `<!--` that is never closed. What follows it is hidden, and was not read."
)


def questions_for(
    issue: Issue, criteria: Sequence[CriterionRow], files: Sequence[FileRow], empty_headings: Sequence[str]
) -> list[str]:
    """The questions to put to the issue's author before work starts."""
    questions = []
    if issue.state == "closed":
        questions.append("The issue is closed. Is the work still wanted, and should it be reopened?")
    explicit = [criterion for criterion in criteria if criterion.label == "EXPLICIT"]
    for criterion in explicit:
        if criterion.open_question:
            questions.append(f"What is decided for {criterion.id}? It leaves this open: “{criterion.open_question}”")
    if explicit:
        return questions
    for heading in empty_headings[:2]:
        questions.append(f"“{heading.rstrip(':')}” holds nothing specific. What belongs there?")
    for criterion in criteria[:3]:
        questions.append(f"Is this a condition for closing the issue: “{shortened(criterion.text)}”?")
    questions += _about_the_wording(issue)
    if files:
        questions.append(f"Is `{files[0].path}` the part that is meant?")
    else:
        questions.append("Which command, function or page is meant?")
    return questions


def _about_the_wording(issue: Issue) -> Iterator[str]:
    text = f"{issue.title}\n{issue.body}"
    subject = f"“{shortened(issue.title)}”" if issue.title else "this"
    yield f"What would a test observe once {subject} is done: which input, and which result?"
    if slow := _SLOW.search(text):
        yield f"The issue says “{slow[0]}”. What is the figure today, on which input, and what would be good enough?"
    if _BROKEN.search(text) and not _REPRODUCED.search(text):
        yield "Which steps show the problem, in which version, and what is the exact output?"
    if vague := _VAGUE.search(text):
        yield f"What does “{vague[0]}” mean here? One example of before and after would do."


def warnings_for(issue: Issue, sources: Sequence[CitableSource]) -> Iterator[str]:
    """What to know before starting: who else is on it, and text that tries to steer a model."""
    if issue.is_pull_request:
        yield "This is a pull request, not an issue: its description was read as one."
    if issue.assignees:
        yield f"Already assigned to {', '.join(issue.assignees)}: ask before you start."
    for pull_request in issue.linked_pull_requests:
        yield f"Has a linked pull request, {pull_request}: the work may be under way or done."
    for source in sources:
        if source.kind in ("issue", "comment", "bystander") and (passage := steering_in(source.text)):
            finding = f"{source.id} seems to hold instructions for a model (“{shortened(passage)}”)"
            yield f"{finding}. They were read as data, and changed no rule."
    yield from issue.notes


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
