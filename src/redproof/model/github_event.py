"""The parts of a GitHub Actions event that say what to check."""

from typing import Annotated

from msgspec import Meta, Struct

Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class PullRequestEnd(Struct):
    """The base or the head of a pull request."""

    sha: Sha
    ref: str | None = None


class Label(Struct):
    name: str


class PullRequest(Struct):
    base: PullRequestEnd
    head: PullRequestEnd
    title: str = ""
    body: str | None = None
    labels: list[Label] = []


class MergeGroup(Struct):
    base_sha: Sha
    head_sha: Sha


class EventRepository(Struct):
    default_branch: str = "main"


class GitHubEvent(Struct):
    """A pull request, a merge group or a push. `ref`, `before` and `after` are a push's."""

    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    ref: str | None = None
    before: Sha | None = None
    after: Sha | None = None
    repository: EventRepository | None = None
