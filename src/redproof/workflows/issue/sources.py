"""From the SOURCE that a user names to an issue and its repository's files."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.git.repository import Repository, open_repository
from redproof.issue.github.address import Address, address_of, token_for
from redproof.issue.local import Checkout, read_draft, read_issue, remote_urls
from redproof.issue.memory import GivenFiles
from redproof.model.errors import RedproofError
from redproof.model.issue import Assessment, Issue
from redproof.model.scan import Files
from redproof.storage.cache import Cache
from redproof.storage.scratch import scratch_folder
from redproof.workflows.issue.assess import assess

if TYPE_CHECKING:
    from redproof.issue.github.client import Client

DEFAULT_TIMEOUT, DEFAULT_READS = 20.0, 20


def assess_source(
    source: str,
    repo: Path | None = None,
    draft_file: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    reads: int = DEFAULT_READS,
) -> Assessment:
    """Read the issue that `source` names, and assess it.

    `repo` is the checkout to scan. Without it, that is the one around the current folder, if it is the issue's.
    """
    if source == draft_file == "-":
        raise RedproofError("usage", "SOURCE and --draft cannot both be standard input", "Put one in a file.")
    draft = read_draft(draft_file) if draft_file else None
    address = _address(source)
    with scratch_folder() as scratch, _repository(repo, scratch) as repository:
        if address is None:
            no_files = GivenFiles(
                "no repository", [], {}, ["this folder is in no git repository (name one with --repo)"]
            )
            return assess(read_issue(source), Checkout(repository) if repository else no_files, draft)
        from redproof.issue.github.files import RemoteFiles
        from redproof.issue.github.issues import fetch_issue

        with _client(address, scratch, timeout) as client:
            issue, current = fetch_issue(client, address)
            files: Files
            if repository and (repo or _is_clone(repository, address, current)):
                files = Checkout(repository)
            else:
                files = RemoteFiles(client, current.repository, reads)
            return assess(issue, files, draft)


def load_issue(source: str, timeout: float = DEFAULT_TIMEOUT) -> Issue:
    """Only the issue that SOURCE names: a file, `-`, a URL or `owner/repo#N`."""
    if (address := _address(source)) is None:
        return read_issue(source)
    from redproof.issue.github.issues import fetch_issue

    with scratch_folder() as scratch, _client(address, scratch, timeout) as client:
        return fetch_issue(client, address)[0]


def _address(source: str) -> Address | None:
    """The issue's place on GitHub. None for a file or standard input."""
    if source == "-" or os.path.lexists(source):
        return None
    if (address := address_of(source, os.environ)) is None:
        hint = "SOURCE is a file, - for standard input, a GitHub issue's URL, or OWNER/REPO#N."
        raise RedproofError("bad_source", f"there is no file {source}", hint)
    return address


@contextlib.contextmanager
def _repository(repo: Path | None, scratch: Path) -> Iterator[Repository | None]:
    """The repository at `repo`, which must be one; or else the one around the current folder, if any."""
    with contextlib.ExitStack() as stack:
        repository = None
        try:
            repository = stack.enter_context(open_repository(repo or Path(), scratch))
        except RedproofError as error:
            if repo or error.code != "no_repository":
                raise
        yield repository


def _client(address: Address, scratch: Path, timeout: float) -> "contextlib.closing[Client]":
    from redproof.issue.github.client import Client  # httpx is slow to import, and a local issue does without it

    cache = Cache.locate().prepared(scratch / "cache")
    return contextlib.closing(Client(address.api, token_for(address, os.environ), cache, timeout))


def _is_clone(repository: Repository, *addresses: Address) -> bool:
    return any(address.is_served_by(url) for url in remote_urls(repository) for address in addresses)
