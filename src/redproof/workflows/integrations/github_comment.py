"""The one comment on a pull request that holds the latest report."""

import contextlib

from redproof.model.errors import RedproofError
from redproof.model.github_event import PullRequest, PullRequestComment
from redproof.storage.cache import digest
from redproof.workflows.integrations.github_api import GitHubApi

_LONGEST_COMMENT = 65_536


def update_comment(api: GitHubApi, request: PullRequest, job: str, report: str) -> str | None:
    """Put the report into the comment of this job, or add one. Returns why that was not done, or None."""
    if request.is_from_a_fork:
        return "a pull request from a fork gets no token that can write"
    marker = f"<!-- redproof {digest(job)[:12]} -->\n"
    text = (marker + report)[:_LONGEST_COMMENT]
    with contextlib.suppress(RedproofError):
        if api.pull_request(request.number).head.sha != request.head.sha:
            return "the pull request has a newer commit, whose report belongs there"
    try:
        comment = _own_comment(api, request.number, marker)
        if comment is None:
            api.add_comment(request.number, text)
        elif comment.body != text:
            api.edit_comment(comment, text)
    except RedproofError as error:
        return f"{error.message.rstrip('.')}; the job needs the permission `pull-requests: write`"
    return None


def _own_comment(api: GitHubApi, number: int, marker: str) -> PullRequestComment | None:
    """Anyone can copy the marker, so the author counts too."""
    marked = [comment for comment in api.comments(number) if comment.body.startswith(marker.rstrip())]
    login = api.own_login() if marked else None
    for comment in marked:
        if comment.user and (comment.user.login == login if login else comment.user.type == "Bot"):
            return comment
    return None
