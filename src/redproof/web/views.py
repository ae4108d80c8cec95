"""The traces that were computed last, each kept for as long as nothing that it depends on changes."""

import threading
from collections import defaultdict

from redproof.report.page.wording import headline_of
from redproof.web.jobs import Jobs
from redproof.workflows.page.load_view import look
from redproof.workflows.page.paging import Pages
from redproof.workflows.page.query import Query, Site, fingerprint

_MOST_KEPT = 3


class Views:
    def __init__(self, site: Site, jobs: Jobs, sample: bool) -> None:
        self.site, self.jobs, self.sample = site, jobs, sample
        self._kept: dict[Query, tuple[str, Pages]] = {}
        self._computing: dict[Query, threading.Lock] = defaultdict(threading.Lock)

    def of(self, query: Query) -> Pages:
        with self._computing[query]:
            now = fingerprint(self.site, query)
            kept = self._kept.pop(query, None)
            if kept is None or kept[0] != now:
                kept = None  # a large one would double the memory
                view = self.jobs.read(str(query), lambda progress: look(self.site, query, progress))
                kept = now, Pages(view, headline_of(view), self.sample)
                if fingerprint(self.site, query) != now:  # an edit came in between, and might be undone again
                    return kept[1]
            self._kept[query] = kept
            for old in list(self._kept)[:-_MOST_KEPT]:
                self._kept.pop(old, None)
            return kept[1]
