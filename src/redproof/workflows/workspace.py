"""What every workflow opens first, and closes however it ends."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from redproof.git.repository import Repository, open_repository
from redproof.storage.cache import Cache
from redproof.storage.scratch import scratch_folder


class Workspace(NamedTuple):
    """A repository, with the cache and a temporary folder. What is put on `cleanup` is closed with them."""

    repository: Repository
    cache: Cache
    scratch: Path
    cleanup: contextlib.ExitStack


@contextlib.contextmanager
def working_in(folder: Path, keep_cache: bool = True) -> Iterator[Workspace]:
    """The workspace of the repository around `folder`. Without `keep_cache`, its cache is temporary."""
    with contextlib.ExitStack() as cleanup:
        scratch = cleanup.enter_context(scratch_folder())
        repository = cleanup.enter_context(open_repository(folder, scratch))
        temporary = scratch / "cache"
        cache = (Cache.locate() if keep_cache else Cache(temporary)).prepared(fallback=temporary)
        cleanup.callback(cache.trim_if_due)
        yield Workspace(repository, cache, scratch, cleanup)
