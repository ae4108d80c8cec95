"""From a GitHub Actions event to what `check` should be asked."""

import contextlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from redproof.git.fetching import fetch_history, remote_tip
from redproof.git.history import commits_between, resolve
from redproof.git.repository import Repository
from redproof.judge.check.commits import subject_of
from redproof.model.errors import RedproofError
from redproof.model.github_event import EventRepository, GitHubEvent, PullRequest
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.system.text import read_text
from redproof.workflows.check.refactor_claim import title_claims_refactor
from redproof.workflows.check.revisions import find_revisions, settings_for
from redproof.workflows.workspace import working_in

_LARGEST_EVENT = 32 << 20  # a push lists its commits and their files


class Assignment(NamedTuple):
    """What an event asks `check` to do."""

    range: str
    refactor_claim: str | None = None  # where the change is called a refactor: "title" or "label"
    description: str = ""  # of the pull request
    refactor_source: str = ""  # the words of the claim and their place, for the report


def assignment_for(repo: Path, name: str, file: str, refactor_label: str) -> Assignment:
    """What to check for the event called `name`, whose JSON is in `file`. Fetches the history that the range needs."""
    if name == "pull_request_target":
        message = "pull_request_target would run a stranger's tests with this repository's secrets and write token"
        raise RedproofError("unsafe_event", message, "Trigger the workflow on pull_request.")
    try:
        event = msgspec.json.decode(read_text(file, "the event", _LARGEST_EVENT), type=GitHubEvent)
    except msgspec.MsgspecError as error:
        hint = "Leave GITHUB_EVENT_PATH as the runner sets it."
        raise RedproofError("bad_event", f"{file} is not a GitHub event: {error}", hint) from None
    with working_in(repo) as (repository, cache, *_):
        span = "..".join(_base_and_head(repository, event))
        request = event.pull_request
        if not request:
            return Assignment(span)
        description = request.body or ""
        if _title_claims_refactor(request, repository, span, cache):
            return Assignment(span, "title", description, f'"{subject_of(request.title)}" in the pull request\'s title')
    if any(label.name.casefold() == refactor_label.casefold() for label in request.labels):
        return Assignment(span, "label", description, f'the pull request\'s label "{refactor_label}"')
    return Assignment(span, None, description)


def _base_and_head(repository: Repository, event: GitHubEvent) -> tuple[str, str]:
    """The base and the head to compare."""
    if request := event.pull_request:
        return _without_others_work(repository, request.base.sha, request.head.sha, request.base.ref)
    if event.merge_group:
        return _fetched(repository, event.merge_group.base_sha, event.merge_group.head_sha)
    tip, default = resolve(repository, "HEAD"), (event.repository or EventRepository()).default_branch
    if event.after and not event.after.strip("0"):  # a branch was deleted
        return tip, tip
    if event.before and event.before.strip("0"):
        with contextlib.suppress(RedproofError):  # after a forced push, the old tip may be gone
            return _without_others_work(repository, event.before, event.after or tip, default)
    base = _merge_base_with(repository, default, tip)
    if not base:
        hint = "Check out with `fetch-depth: 0`."
        raise RedproofError("no_default_branch", f"found no history shared with the branch {default} at origin", hint)
    if base == tip and event.ref in (None, f"refs/heads/{default}"):  # the default branch itself: its last commit
        header = repository.line("cat-file", "commit", tip).partition("\n\n")[0].splitlines()
        base = next((line.removeprefix("parent ") for line in header if line.startswith("parent ")), tip)
    return _fetched(repository, base, tip)


def _without_others_work(repository: Repository, base: str, head: str, target: str | None) -> tuple[str, str]:
    """The base and the head, with the base moved past what the head took in from the branch `target`.

    The event's base can predate a merge or a rebase, whose tests would then prove this change.
    """
    shared = _merge_base_with(repository, target, head) if target else ""
    fetch_history(repository, base, head)
    took_in_others_work = shared != head and shared in repository.line("rev-list", f"{base}..{head}", "--").split()
    return _fetched(repository, shared if took_in_others_work else base, head)


def _merge_base_with(repository: Repository, branch: str, head: str) -> str:
    """The head's merge base with a branch as origin has it now, or "" if there is none."""
    tip = remote_tip(repository, branch)
    return repository.line("merge-base", *_fetched(repository, tip, head)) if tip else ""


def _fetched(repository: Repository, base: str, head: str) -> tuple[str, str]:
    fetch_history(repository, base, head)
    return base, head


def _title_claims_refactor(request: PullRequest, repository: Repository, span: str, cache: Cache) -> bool:
    if not request.title.strip():
        return False
    revisions = find_revisions(repository, span, False)
    base, head = revisions.base, revisions.head
    settings, _ = settings_for(base, head, {})
    commits = commits_between(repository, base.commit, head.commit)
    message = f"{request.title.strip()}\n\n{request.body or ''}"
    return title_claims_refactor(message, TreePair(base, head, settings), commits, cache)
