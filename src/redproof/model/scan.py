"""What is known of a repository's files."""

from typing import Literal, NamedTuple, Protocol

# `aside` is code beside the product: scripts, examples and vendored copies.
Role = Literal["code", "aside", "test", "test_support", "other"]


class PastChange(NamedTuple):
    """A commit: the first line of its message, and the files that it touched."""

    subject: str
    paths: list[str]


class Files(Protocol):
    """A repository's files, wherever they are kept."""

    @property
    def origin(self) -> str:
        """Where the files come from, in words."""

    @property
    def paths(self) -> frozenset[str]: ...

    @property
    def gaps(self) -> list[str]:
        """Why the listing may lack files. Empty for a complete one."""

    @property
    def read_limit(self) -> int | None:
        """How many source files may be read, where each read is costly."""

    @property
    def read_failures(self) -> list[str]:
        """Why files that were asked for could not be read."""

    @property
    def notes(self) -> list[str]:
        """What else a user should know of the repository."""

    def history(self) -> list[PastChange]:
        """The latest commits, where they are cheap to get."""

    def read(self, path: str) -> bytes | None:
        """The content, or None where it cannot be had or is too large to be source."""
