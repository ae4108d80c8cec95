"""A pytest plugin that takes whatever pytest collects, in pytest's order, as a plain run would. Runs in the session."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .events import EventName, Events
from .selection import SelectionPlugin

if TYPE_CHECKING:
    from .job import JobFile, SuiteDescription
    from .watch import Watcher


class SuitePlugin(SelectionPlugin):
    def __init__(self, job: JobFile, suite: SuiteDescription, events: Events, watcher: Watcher) -> None:
        super().__init__(job, events, watcher)
        self.forced = False
        self.leave_out, self.until = set(suite["leave_out"]), set(suite["until"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        self._note_excluded_marks(session.config)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return True if str(collection_path).removeprefix(self.root + "/") in self.leave_out else None

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Leave the items as the project's plugins arrange them."""
        self.collected = []

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:  # type: ignore[override]
        if self.collected is None:  # collection was cut off
            return
        by_file = defaultdict(list)
        for item in dict.fromkeys([*session.items, *self.deselected]):
            by_file[self._path(item)].append(item)
        self.wanted = dict.fromkeys(filter(self._is_wanted, by_file))
        self.collected = [case for path in self.wanted for case in self._choose(path, by_file[path])]
        self.events.emit(EventName.COLLECTED, cases=self.collected)

        id_of = {item: test_id for test_id, item in self.chosen if test_id not in self.leave_out}
        self.chosen = [(id_of[item], item) for item in session.items if item in id_of]
        if self.until:
            places = (place for place, (test_id, _) in enumerate(self.chosen, start=1) if test_id in self.until)
            self.chosen = self.chosen[: max(places, default=0)]

    def _is_wanted(self, path: str) -> bool:
        """pytest does not ask whether to ignore a folder that `testpaths` names, so that is asked again here."""
        return not any(str(place) in self.leave_out for place in (Path(path), *Path(path).parents))
