"""The traces that were computed last, each kept for as long as nothing that it depends on changes."""

import threading
from collections import defaultdict
from pathlib import Path

from redproof.report.page.wording import headline_of
from redproof.web.jobs import Jobs
from redproof.workflows.page.looking import look
from redproof.workflows.page.paging import Pages
from redproof.workflows.page.query import Query, fingerprint

_MOST_KEPT = 3


class Views:
    def __init__(self, repo: Path, python: str | None, jobs: Jobs, sample: bool) -> None:
        self.repo, self.python, self.jobs, self.sample = repo, python, jobs, sample
        self._kept: dict[Query, tuple[str, Pages]] = {}
        self._computing: dict[Query, threading.Lock] = defaultdict(threading.Lock)

    def of(self, query: Query) -> Pages:
        with self._computing[query]:
            now = fingerprint(self.repo, query)
            kept = self._kept.pop(query, None)
            if kept is None or kept[0] != now:
                with self.jobs.reading(str(query)) as job:
                    view = look(self.repo, query, self.python, job)
                    job.stop_if_cancelled()
                kept = now, Pages(view, headline_of(view), self.sample)
                if fingerprint(self.repo, query) != now:  # an edit came in between, and might be undone again
                    return kept[1]
            self._kept[query] = kept
            for old in list(self._kept)[:-_MOST_KEPT]:
                self._kept.pop(old, None)
            return kept[1]
