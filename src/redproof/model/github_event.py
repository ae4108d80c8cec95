"""The parts of a GitHub Actions event that say what to check."""

from typing import Annotated

from msgspec import Meta, Struct

Sha = Annotated[str, Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class End(Struct):
    sha: Sha
    ref: str | None = None


class Label(Struct):
    name: str


class PullRequest(Struct):
    base: End
    head: End
    title: str = ""
    body: str | None = None
    labels: list[Label] = []


class MergeGroup(Struct):
    base_sha: Sha
    head_sha: Sha


class Origin(Struct):
    default_branch: str = "main"


class GitHubEvent(Struct):
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    ref: str | None = None
    before: Sha | None = None
    after: Sha | None = None
    repository: Origin | None = None
