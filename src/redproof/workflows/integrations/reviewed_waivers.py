"""Waivers that count only with a reviewer's label, since whoever writes a commit can also write its trailer."""

from redproof.git.history import commits_between
from redproof.git.repository import Repository
from redproof.judge.check.commits import waivers_in
from redproof.model.errors import RedproofError
from redproof.model.github_event import Account, GitHubEvent, PullRequest
from redproof.workflows.integrations.github_api import GitHubApi


def commits_with_waivers(repository: Repository, base: str, head: str) -> list[str]:
    commits = commits_between(repository, base, head)
    return [commit.sha for commit in commits if any(waivers_in(commit.message, commit.sha, commit.author))]


def why_not_reviewed(
    repository: Repository, event: GitHubEvent, request: PullRequest, waiving: list[str], label: str, api: GitHubApi
) -> str | None:
    """Why the waivers in the commits `waiving` lack a review. None if a reviewer added the label after the last."""
    if not request.has_label(label):
        return "the pull request does not have it"
    if event.action == "labeled" and event.label and event.label.name.casefold() == label.casefold():
        return _why_no_reviewer(event.sender, request)
    try:
        events = [done for done in api.events(request.number) if done.event == "labeled"]
    except RedproofError as error:
        return f"it is not known who added it ({error.message.rstrip('.')}); the job needs `pull-requests: read`"
    additions = [done for done in events if done.label and done.label.name.casefold() == label.casefold()]
    if not additions:
        return "it is not known who added it"
    last = max(reversed(additions), key=lambda done: done.created_at)
    # A queue makes new commits, of a pull request that has passed this check already.
    if not event.merge_group and _has_newer_waiver(repository, event, waiving, last.created_at.timestamp()):
        return "a waiver is newer than the label, which must be removed and added again"
    return _why_no_reviewer(last.actor, request)


def _why_no_reviewer(account: Account | None, request: PullRequest) -> str | None:
    if account is None or account.type == "Bot":
        return "no person added it"
    if request.user and account.login == request.user.login:
        return "the pull request's own author added it"
    return None


def _has_newer_waiver(repository: Repository, event: GitHubEvent, waiving: list[str], labelled_at: float) -> bool:
    """Whether a waiver was committed after the label was added, or came with the push that started this job."""
    times = repository.line("log", "--no-walk", "--format=%ct", *waiving, "--").split()
    if any(int(time) > labelled_at for time in times):
        return True
    if event.action != "synchronize" or not event.before:
        return False
    try:
        return bool(repository.line("rev-list", "-n1", *waiving, f"^{event.before}", "--"))
    except RedproofError:  # the earlier head is gone, so the push was forced
        return True
