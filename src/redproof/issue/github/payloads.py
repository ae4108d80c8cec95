"""The parts of GitHub's answers that are used. Bodies and users are null where they are empty or deleted."""

import msgspec
from msgspec import Struct

from redproof.model.issue import Comment, Issue
from redproof.system.text import unix_lines

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


class User(Struct):
    login: str = ""
    type: str = "User"


class CommentPayload(Struct):
    body: str | None = None
    user: User | None = None
    author_association: str | None = None
    # The same two, as `gh issue view --json` names them.
    author: User | None = None
    authorAssociation: str | None = None


class IssuePayload(CommentPayload, kw_only=True):
    title: str
    state: str = "open"
    number: int | None = None
    url: str | None = None
    html_url: str | None = None
    repository_url: str | None = None
    assignee: User | None = None
    assignees: list[User | None] | None = None
    comments: int | list[CommentPayload] | None = None
    pull_request: dict[str, object] | None = None


class Reference(Struct):
    """Where a cross-reference comes from."""

    issue: "Referrer | None" = None


class Referrer(Struct):
    """An issue or a pull request that mentions another."""

    number: int | None = None
    state: str = "open"
    html_url: str | None = None
    pull_request: dict[str, object] | None = None


class TimelineEvent(Struct):
    event: str | None = None
    source: Reference | None = None


class RepositoryPayload(Struct):
    default_branch: str = "HEAD"
    archived: bool = False


class TreeEntryPayload(Struct):
    path: str
    type: str = "blob"
    size: int = 0


class TreePayload(Struct):
    tree: list[TreeEntryPayload]
    truncated: bool = False


class ContentPayload(Struct):
    content: str
    encoding: str


def issue_from(payload: IssuePayload, comments: list[CommentPayload]) -> Issue:
    author = payload.user or payload.author
    return Issue(
        title=payload.title,
        body=unix_lines(payload.body or ""),
        url=payload.html_url or payload.url,
        state="open" if payload.state.lower() == "open" else "closed",
        comments=[_comment(comment, author) for comment in comments],
        assignees=[user.login for user in payload.assignees or [payload.assignee] if user],
        is_pull_request=payload.pull_request is not None,
    )


def _comment(comment: CommentPayload, issue_author: User | None) -> Comment:
    body, writer = unix_lines(comment.body or ""), comment.user or comment.author
    if writer is None or writer.type == "Bot":
        return Comment(body=body)
    if (comment.author_association or comment.authorAssociation) in _MAINTAINERS:
        return Comment(body=body, role="maintainer")
    # Every deleted account is shown as "ghost", so that name identifies nobody.
    is_author = issue_author is not None and writer.login == issue_author.login and writer.login not in ("", "ghost")
    return Comment(body=body, role="author" if is_author else "other")


def exported_issue(text: str) -> Issue | None:
    """The issue, if the text is one saved from the API or by `gh issue view --json`."""
    try:
        payload = msgspec.json.decode(text, type=IssuePayload)
    except (msgspec.DecodeError, RecursionError):
        return None
    return issue_from(payload, payload.comments if isinstance(payload.comments, list) else [])
