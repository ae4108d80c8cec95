"""The parts of a GitHub Actions event, and of the API's answers about its pull request, that redproof reads."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class Account(Struct):
    login: str
    type: str = "User"  # an app's is "Bot"


class EventRepository(Struct):
    full_name: str = ""  # owner/name
    default_branch: str = "main"


class PullRequestEnd(Struct):
    """The base or the head of a pull request."""

    sha: Sha
    ref: str | None = None
    repo: EventRepository | None = None


class Label(Struct):
    name: str


class PullRequest(Struct):
    base: PullRequestEnd
    head: PullRequestEnd
    number: int = 0
    user: Account | None = None
    title: str = ""
    body: str | None = None
    labels: list[Label] = []

    def has_label(self, name: str) -> bool:
        return any(label.name.casefold() == name.casefold() for label in self.labels)

    @property
    def is_from_a_fork(self) -> bool:
        head, base = (end.repo.full_name if end.repo else None for end in (self.head, self.base))
        return head != base


class MergeGroup(Struct):
    """An entry of a merge queue. Only its `head_ref` tells which pull request it is."""

    base_sha: Sha
    head_sha: Sha
    head_ref: str = ""


class WorkflowRun(Struct):
    """The run whose start or end triggered this one."""

    head_sha: Sha | None = None
    head_branch: str | None = None
    head_repository: EventRepository | None = None  # null once a fork is deleted


class CommentedIssue(Struct):
    number: int
    pull_request: dict[str, object] | None = None  # only its addresses; null for a plain issue


class GitHubEvent(Struct):
    """A pull request, a merge group, another workflow's run or a push. `ref`, `before` and `after` are a push's."""

    action: str | None = None
    sender: Account | None = None
    label: Label | None = None  # the one that was just added or removed
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
    issue: CommentedIssue | None = None
    ref: str | None = None
    before: Sha | None = None
    after: Sha | None = None
    repository: EventRepository | None = None


class IssueEvent(Struct):
    """Something that was done to a pull request, such as `labeled`."""

    event: str
    created_at: datetime
    actor: Account | None = None
    label: Label | None = None


class PullRequestComment(Struct):
    id: int
    body: str = ""
    user: Account | None = None
