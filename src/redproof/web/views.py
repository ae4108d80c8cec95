"""The traces that were computed last, each kept for as long as nothing that it depends on changes."""

import threading
from collections import defaultdict

from redproof.report.page.wording import wording_of
from redproof.web.jobs import Jobs
from redproof.workflows.page.load_view import look
from redproof.workflows.page.paging import Pages
from redproof.workflows.page.query import Query, Site, fingerprint

_MOST_KEPT = 3


class ViewCache:
    """The pages of the last few queries."""

    def __init__(self, site: Site, jobs: Jobs, sample: bool) -> None:
        self.site, self.jobs, self.sample = site, jobs, sample
        self._cached: dict[Query, tuple[str, Pages]] = {}  # with their fingerprints, least recently used first
        self._locks: dict[Query, threading.Lock] = defaultdict(threading.Lock)

    def pages_for(self, query: Query) -> Pages:
        """The query's pages, computed anew if anything that they depend on has changed."""
        with self._locks[query]:
            current = fingerprint(self.site, query)
            pages = self._take_if_current(query, current)
            if pages is None:
                view = self.jobs.read(str(query), lambda progress: look(self.site, query, progress))
                pages = Pages(view, wording_of(view), self.sample)
                if fingerprint(self.site, query) != current:  # an edit came in between, and might be undone again
                    return pages
            self._cached[query] = current, pages
            for oldest in list(self._cached)[:-_MOST_KEPT]:
                self._cached.pop(oldest, None)
            return pages

    def _take_if_current(self, query: Query, current: str) -> Pages | None:
        """Remove the query's pages, and return them unless outdated. That frees their memory for the new ones."""
        cached_fingerprint, pages = self._cached.pop(query, (None, None))
        return pages if cached_fingerprint == current else None
