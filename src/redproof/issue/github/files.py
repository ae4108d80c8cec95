"""The files of a repository on GitHub: one listing, and a bounded number of reads."""

import base64
from urllib.parse import quote

import msgspec

from redproof.issue.github.client import Client, GitHubError
from redproof.issue.github.payloads import ContentPayload, RepositoryPayload, TreeEntryPayload, TreePayload
from redproof.model.scan import PastChange

_LARGEST_FILE = 1 << 20  # the most that the contents endpoint serves in every media type


class RemoteFiles:
    """The `Files` of a repository's default branch on GitHub. A failed request is noted, not raised."""

    def __init__(self, client: Client, repository: str, read_limit: int) -> None:
        self._client, self._repository, self.read_limit = client, repository, read_limit
        self.origin = f"{repository} on GitHub"
        self.gaps: list[str] = []
        self.read_failures: list[str] = []
        self.notes: list[str] = []
        self._branch = "HEAD"
        self._entries = {entry.path: entry for entry in self._listing() if entry.type == "blob"}
        self.paths = frozenset(self._entries)

    def _listing(self) -> list[TreeEntryPayload]:
        try:
            details = self._client.get(f"repos/{self._repository}", RepositoryPayload)
            self._branch = details.default_branch
            self.origin += f", branch {self._branch}"
            if details.archived:
                self.notes.append(f"{self._repository} is archived, and takes no changes.")
            listing = self._client.get(
                f"repos/{self._repository}/git/trees/{quote(self._branch)}?recursive=1", TreePayload
            )
        except GitHubError as error:
            # 409 stands both for a repository that is empty and for one that is not ready, so it proves no absence.
            cause = "the repository is empty or not yet available (409)" if error.status == 409 else error.message
            self.gaps.append(f"the files could not be listed: {cause}")
            return []
        if listing.truncated:
            self.gaps.append("GitHub truncated the list of files")
        return listing.tree

    def history(self) -> list[PastChange]:
        return []

    def read(self, path: str) -> bytes | None:
        if (entry := self._entries.get(path)) is None or entry.size > _LARGEST_FILE:
            return None
        try:
            content = self._client.content(
                f"repos/{self._repository}/contents/{quote(path)}?ref={quote(self._branch, safe='')}"
            )
        except GitHubError as error:
            if error.status != 404:  # that one is a broken link, or a file removed since the listing
                self.read_failures.append(f"some files could not be read: {error.message}")
            return None
        return _unwrapped(content)


def _unwrapped(content: bytes) -> bytes:
    """The file's bytes. A server that does not know the raw media type wraps them in JSON."""
    try:
        wrapped = msgspec.json.decode(content, type=ContentPayload)
        return base64.b64decode(wrapped.content) if wrapped.encoding == "base64" else content
    except (msgspec.DecodeError, ValueError):
        return content
