"""The pull requests behind an entry of GitHub's merge queue. Its event has neither their titles nor their labels."""

import re

from redproof.git.repository import Repository
from redproof.model.errors import RedproofError
from redproof.model.github_event import MergeGroup, PullRequest
from redproof.workflows.integrations.github_api import GitHubApi

_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+$")
_MERGED_OR_SQUASHED = re.compile(r"^Merge pull request #(\d+) |\(#(\d+)\)$")


def queued_requests(repository: Repository, group: MergeGroup, api: GitHubApi) -> list[PullRequest]:
    """The entry's own pull request and then any others that its range holds, as the API has them now."""
    branch = _QUEUE_BRANCH.search(group.head_ref)
    if not branch:
        raise RedproofError("bad_event", "the queue's branch names no pull request", "")
    span = f"{group.base_sha}..{group.head_sha}"
    subjects = repository.line("log", "--first-parent", "--format=%s", span, "--").splitlines()
    named = [found[1] or found[2] for subject in subjects if (found := _MERGED_OR_SQUASHED.search(subject))]
    # Where the queue rebases, the subjects are the author's own, and a number in them may be an issue's.
    numbers = named if named[:1] == [branch[1]] else [branch[1]]
    return [api.pull_request(int(number)) for number in dict.fromkeys(numbers)]
