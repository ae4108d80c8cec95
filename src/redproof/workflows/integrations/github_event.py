"""From a GitHub Actions event to what `check` should be asked."""

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from redproof.git.fetching import fetch_contents, fetch_history, remote_tip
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
from redproof.workflows.integrations.github_api import GitHubApi
from redproof.workflows.integrations.merge_queue import queued_requests
from redproof.workflows.integrations.reviewed_waivers import commits_with_waivers, why_not_reviewed
from redproof.workflows.workspace import working_in

_LARGEST_EVENT = 32 << 20  # a push lists its commits and their files


class Labels(NamedTuple):
    """The names of the labels that a check heeds."""

    refactor: str
    waiver: str  # empty where waivers need no label


@dataclass
class Assignment:
    """What an event asks `check` to do."""

    range: str
    refactor_claim: str | None = None  # where the change is called a refactor: "title" or "label"
    refactor_source: str = ""  # the words of the claim and their place, for the report
    description: str = ""  # of the pull request
    waivers_refused: str = ""  # why the commits' waivers do not count
    warnings: list[str] = field(default_factory=list)


def read_event(name: str, file: str, api: GitHubApi) -> GitHubEvent:
    """The event called `name`, whose JSON is in `file`. Raises if it would give a stranger's tests the secrets."""
    if name == "pull_request_target":
        raise _unsafe(name)
    try:
        event = msgspec.json.decode(read_text(file, "the event", _LARGEST_EVENT), type=GitHubEvent)
    except msgspec.MsgspecError as error:
        hint = "Leave GITHUB_EVENT_PATH as the runner sets it."
        raise RedproofError("bad_event", f"{file} is not a GitHub event: {error}", hint) from None
    if name == "workflow_run" and not _runs_own_code(event):
        raise _unsafe("workflow_run on a fork's code")
    if name == "issue_comment" and _is_about_a_fork(event, api):
        raise _unsafe("issue_comment on a fork's pull request")
    return event


def _is_about_a_fork(event: GitHubEvent, api: GitHubApi) -> bool:
    """Whether the API says that the comment is on a pull request from a fork. The event itself does not."""
    if event.issue and event.issue.pull_request is not None:
        with contextlib.suppress(RedproofError):
            return api.pull_request(event.issue.number).is_from_a_fork
    return False


def _runs_own_code(event: GitHubEvent) -> bool:
    """Only the names tell: the flag `fork` is also set where this repository is itself a fork."""
    source = event.workflow_run.head_repository if event.workflow_run else None
    own_name = (event.repository and event.repository.full_name) or os.environ.get("GITHUB_REPOSITORY")
    return bool(source and own_name and source.full_name == own_name)


def _unsafe(trigger: str) -> RedproofError:
    message = f"{trigger} would run a stranger's tests with this repository's secrets and write token"
    return RedproofError("unsafe_event", message, "Trigger the workflow on pull_request.")


def assignment_for(repo: Path, event: GitHubEvent, labels: Labels, api: GitHubApi) -> Assignment:
    """What to check for the event. Fetches the history and the files that the range needs."""
    with working_in(repo) as (repository, cache, *_):
        base, head = _base_and_head(repository, event)
        fetch_contents(repository, base, head)
        task = Assignment(f"{base}..{head}")
        requests = [event.pull_request] if event.pull_request else []
        if event.merge_group:
            try:
                requests = queued_requests(repository, event.merge_group, api)
            except RedproofError as error:
                problem = f"The pull request's title and labels were not read: {error.message.rstrip('.')}."
                task.warnings.append(f"{problem} In a merge queue, the job needs the permission `pull-requests: read`.")
        task.description = "\n\n".join(request.body or "" for request in requests)
        claims = [_refactor_claim(request, labels.refactor, repository, task.range, cache) for request in requests]
        if claims and all(place for place, _ in claims):
            task.refactor_claim, task.refactor_source = claims[0]
        if labels.waiver and (why := _why_waivers_wait(repository, event, requests, (base, head), labels.waiver, api)):
            task.waivers_refused = f'Redproof-Allow trailers need a reviewer\'s label "{labels.waiver}", and {why}.'
    return task


def _refactor_claim(
    request: PullRequest, label: str, repository: Repository, span: str, cache: Cache
) -> tuple[str | None, str]:
    """Where the pull request claims a refactor, if it does, and in which words."""
    if _title_claims_refactor(request, repository, span, cache):
        return "title", f'"{subject_of(request.title)}" in the pull request\'s title'
    return ("label", f'the pull request\'s label "{label}"') if request.has_label(label) else (None, "")


def _why_waivers_wait(
    repository: Repository,
    event: GitHubEvent,
    requests: list[PullRequest],
    span: tuple[str, str],
    label: str,
    api: GitHubApi,
) -> str | None:
    """None if there is no waiver, if a reviewer has accepted them, or if they are on the default branch already."""
    waiving = commits_with_waivers(repository, *span)
    if not waiving or event.ref == f"refs/heads/{(event.repository or EventRepository()).default_branch}":
        return None
    if not requests:
        return "no pull request is known here"
    reasons = (why_not_reviewed(repository, event, request, waiving, label, api) for request in requests)
    return next(filter(None, reasons), None)


def _base_and_head(repository: Repository, event: GitHubEvent) -> tuple[str, str]:
    """The base and the head to compare."""
    if request := event.pull_request:
        return _without_others_work(repository, request.base.sha, request.head.sha, request.base.ref)
    if event.merge_group:
        return _fetched(repository, event.merge_group.base_sha, event.merge_group.head_sha)
    return _range_of_a_branch(repository, event)


def _range_of_a_branch(repository: Repository, event: GitHubEvent) -> tuple[str, str]:
    """The base and the head of a push or, for any other event, of the whole branch."""
    tip, default = resolve(repository, "HEAD"), (event.repository or EventRepository()).default_branch
    ref = event.ref
    if event.workflow_run and event.workflow_run.head_sha:  # by default, the default branch is checked out
        tip, ref = event.workflow_run.head_sha, f"refs/heads/{event.workflow_run.head_branch}"
    if event.after and not event.after.strip("0"):  # a branch was deleted
        return tip, tip
    if event.before and event.before.strip("0"):
        with contextlib.suppress(RedproofError):  # after a forced push, the old tip may be gone
            return _without_others_work(repository, event.before, event.after or tip, default)
    base = _merge_base_with(repository, default, tip)
    if not base:
        hint = "Check out with `fetch-depth: 0`."
        raise RedproofError("no_default_branch", f"found no history shared with the branch {default} at origin", hint)
    if base == tip and ref in (None, f"refs/heads/{default}"):  # the default branch itself: its last commit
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
