"""GitHub's API, for what a job's event does not tell, and for the comment."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from redproof.model.errors import RedproofError
from redproof.model.github_event import Account, IssueEvent, PullRequest, PullRequestComment
from redproof.storage.cache import Cache
from redproof.storage.scratch import scratch_folder

if TYPE_CHECKING:
    from redproof.issue.github.client import Client

_TIMEOUT = 30
_Item = TypeVar("_Item")


class GitHubApi(NamedTuple):
    """The job's repository in the API. Nothing is loaded or sent until it is asked something."""

    url: str
    repository: str  # owner/name
    token: str

    @classmethod
    def of_this_job(cls) -> "GitHubApi":
        """It takes the Action's token out of the environment, so that no test inherits it."""
        own_token = os.environ.pop("REDPROOF_GITHUB_TOKEN", "")
        token = own_token or os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN", "")
        url, repository = os.environ.get("GITHUB_API_URL", ""), os.environ.get("GITHUB_REPOSITORY", "")
        return cls(url.rstrip("/"), repository, token.strip())

    def pull_request(self, number: int) -> PullRequest:
        with self._client() as client:
            return client.get(f"repos/{self.repository}/pulls/{number}", PullRequest)

    def events(self, number: int) -> list[IssueEvent]:
        return self._all(f"issues/{number}/events", list[IssueEvent])

    def comments(self, number: int) -> list[PullRequestComment]:
        return self._all(f"issues/{number}/comments", list[PullRequestComment])

    def add_comment(self, number: int, text: str) -> None:
        with self._client() as client:
            client.write("POST", f"repos/{self.repository}/issues/{number}/comments", {"body": text})

    def edit_comment(self, comment: PullRequestComment, text: str) -> None:
        with self._client() as client:
            client.write("PATCH", f"repos/{self.repository}/issues/comments/{comment.id}", {"body": text})

    def own_login(self) -> str | None:
        """The person whose token this is. None for an app's token, such as the job's own."""
        with contextlib.suppress(RedproofError), self._client() as client:
            return client.get("user", Account).login
        return None

    def _all(self, path: str, shape: type[list[_Item]]) -> list[_Item]:
        with self._client() as client:
            items, problem = client.pages(f"repos/{self.repository}/{path}", shape)
        if problem:
            raise RedproofError("github_failed", problem, "Check the job's permissions.")
        return items

    @contextlib.contextmanager
    def _client(self) -> Iterator["Client"]:
        from redproof.issue.github.client import Client

        if not (re.match(r"https?://", self.url) and self.repository):
            message = "GITHUB_API_URL or GITHUB_REPOSITORY is not set"
            raise RedproofError("bad_setting", message, "Leave them as the runner sets them.")
        if not re.fullmatch(r"[!-~]*", self.token):
            raise RedproofError("bad_setting", "the token holds characters that no token has", "Set it again.")
        with scratch_folder() as scratch:
            client = Client(self.url, self.token or None, Cache(scratch), _TIMEOUT)
            with contextlib.closing(client):
                yield client
