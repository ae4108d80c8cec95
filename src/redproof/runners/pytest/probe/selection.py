"""A pytest plugin that collects only the wanted tests, and says why any could not be collected. Runs in the session."""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .events import EventName, Events
from .failures import describe

if TYPE_CHECKING:
    from typing import TypedDict

    from .job import JobFile
    from .watch import Watcher

    class CaseJson(TypedDict):
        """The JSON of redproof's `Case`."""

        id: str
        path: str
        name: str
        function: str
        index: int
        count: int
        by_position: bool
        deselected: bool
        runs: bool
        defined_at: tuple[str, int] | None


DOCTEST = "doctest:"


def _matching_names(wanted_names: list[str] | None, collected: Collection[str]) -> set[str]:
    """The collected names that are wanted, or lie in a wanted class. None wants them all."""
    if wanted_names is None:
        return set(collected)
    matching = set()
    for wanted in wanted_names:
        if wanted in collected:
            matching.add(wanted)
            continue
        members = [name for name in collected if name.startswith(wanted + "::")]
        # Libraries such as parameterized replace a test with numbered copies.
        matching.update(members or [name for name in collected if name.startswith(wanted + "_")])
    return matching


class SelectionPlugin:
    """Narrows pytest's collection to the job's tests, and leaves those to run in `chosen`.

    A job that is `forced` overrules -m, -k and the like.
    """

    def __init__(self, job: JobFile, events: Events, watcher: Watcher) -> None:
        self.watcher = watcher
        self.events, self.root = events, job["side"]["root"]
        self.wanted = job["wanted"]
        self.cases, self.forced = job["cases"], job["forced"]
        listed = {path: names for path, names in self.wanted.items() if names is not None}
        self.name_prefixes = {
            path: tuple({name.partition("::")[0] for name in names}) for path, names in listed.items()
        }
        self.deselected: list[pytest.Item] = []
        self.left_out: set[str] = set()  # the files that the project's configuration ignores
        self.excluded_marks: set[str] = set()
        self.chosen: list[tuple[str, pytest.Item]] = []
        self.collected: list[CaseJson] | None = None

    def _path(self, node: Any) -> str:
        return str(node.path).removeprefix(self.root).lstrip("/")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """Apply the project's own exclusions, since pytest collects any file that it is handed."""
        config = session.config
        self.left_out = {path for path in self.wanted if self._is_ignored(session, path)}
        self._note_excluded_marks(config)
        config.option.ignore = config.option.ignore_glob = None
        # What is still ignored without those options is ignored by a conftest.py, which is never overruled.
        never_collected = {path for path in self.left_out if not self.forced or self._is_ignored(session, path)}
        for path in never_collected:
            self.events.emit(EventName.UNCOLLECTED, path=path, why="ignored")
        files = [f"{self.root}/{path}" for path in self.wanted if path not in never_collected]
        if not files:
            self.events.emit(EventName.COLLECTED, cases=[])
            pytest.exit("nothing to collect")
        config.args[:] = files

    def _note_excluded_marks(self, config: pytest.Config) -> None:
        """Under `-m "not slow"`, such tests are not even collected, as they can have countless cases."""
        if not self.forced and re.fullmatch(r"not \w+( and not \w+)*", config.option.markexpr.strip()):
            self.excluded_marks = set(config.option.markexpr.split()) - {"not", "and"}

    def _is_ignored(self, session: pytest.Session, path: str) -> bool:
        file = Path(self.root, path)
        places = [place for place in (file, *file.parents) if session.config.rootpath in place.parents]
        return any(
            session.gethookproxy(place.parent).pytest_ignore_collect(collection_path=place, config=session.config)
            for place in places
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        """Skip a file's unwanted tests. In a large file, making their items takes longer than running the wanted."""
        if "::" in collector.nodeid:
            return None
        name_prefixes = self.name_prefixes.get(self._path(collector))
        if name_prefixes is not None and not name.startswith(name_prefixes):
            return []
        if self.excluded_marks and inspect.isfunction(obj):
            marks = [*collector.iter_markers(), *getattr(obj, "pytestmark", ())]
            return [] if any(mark.name in self.excluded_marks for mark in marks) else None
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        path = self._path(collector)
        is_in_a_file = "::" in collector.nodeid or collector.path.is_file()
        if is_in_a_file:
            self._announce(path)
        report = (yield).get_result()
        if is_in_a_file:
            self._announce("")
        if report.skipped:
            self.events.emit(EventName.UNCOLLECTED, path=path, why="skipped", message=str(report.longrepr[2]))
        elif report.failed:
            failures = describe(report.call.excinfo.value, "collection", self.root)
            self.events.emit(EventName.UNCOLLECTED, path=path, why="error", failures=failures)

    def _announce(self, path: str) -> None:
        """Say which file is loaded from now on, so that what it reads, or a crash, can be traced to it."""
        if self.watcher.flush() and not path:  # this file ran stray code, so the others get a new session
            os._exit(0)
        self.events.emit(EventName.COLLECTING, path=path)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        # Only -m, -k and --deselect are overruled; what a conftest.py takes out stays out.
        frame: Any = sys._getframe(1)
        while frame.f_globals["__name__"].startswith("pluggy"):
            frame = frame.f_back
        if frame.f_globals["__name__"].startswith("_pytest."):
            self.deselected += items

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_file = defaultdict(list)
        for item in dict.fromkeys([*items, *self.deselected]):
            by_file[self._path(item)].append(item)
        self.collected = [case for path in self.wanted for case in self._choose(path, by_file[path])]
        items[:] = [item for _, item in self.chosen]

    def pytest_collection_finish(self) -> None:
        if self.collected is not None:
            self.events.emit(EventName.COLLECTED, cases=self.collected)

    def _choose(self, path: str, items: list[pytest.Item]) -> list[CaseJson]:
        """Describe a file's wanted cases, and add those that are to run to `chosen`."""
        by_name = defaultdict(list)
        for item in items:
            by_name[self._name(item)].append(item)
        wanted = _matching_names(self.wanted[path], by_name)
        deselected = set(self.deselected)
        cases: list[CaseJson] = []
        for name, siblings in by_name.items():
            if name not in wanted:
                continue
            ids = [self._id(path, item) for item in siblings]
            function = ids[0] if name.startswith(DOCTEST) or not name else f"{path}::{name}"
            for index, test_id in self._pick(function, ids):
                item = siblings[index]
                is_left_out = item in deselected or path in self.left_out
                runs = not is_left_out or self.forced
                if runs:
                    self.chosen.append((test_id, item))
                cases.append(
                    {
                        "id": test_id,
                        "path": path,
                        "name": name,
                        "function": function,
                        "index": index,
                        "count": len(ids),
                        "by_position": test_id != ids[index],
                        "deselected": is_left_out,
                        "runs": runs,
                        "defined_at": self._defined_at(item),
                    }
                )
        return cases

    def _pick(self, function: str, ids: list[str]) -> list[tuple[int, str]]:
        """The position and id of each wanted case of a function, given the `ids` that it has now.

        A case whose id holds the time or a random value has another id in each session, and is found by its position.
        """
        if self.cases is None:
            return list(enumerate(ids))
        positions = {test_id: index for index, test_id in enumerate(ids)}
        asked = self.cases.get(function, {"known": [], "ids": []})
        known = {test_id: index for index, test_id in enumerate(asked["known"])}
        picked = []
        for test_id in asked["ids"]:
            if test_id in positions:
                picked.append((positions[test_id], test_id))
            elif test_id in known and len(known) == len(ids) and ids[known[test_id]] not in known:
                picked.append((known[test_id], test_id))
        return sorted(picked)

    def _name(self, item: Any) -> str:
        """The test's classes and function, without parameters."""
        if hasattr(item, "dtest") and item.path.suffix == ".py":
            return DOCTEST + str(item.name[len(item.parent.obj.__name__) + 1 :])
        nodes = [node for node in item.listchain()[:-1] if "::" in node.nodeid]
        return "::".join([*(node.name for node in nodes), getattr(item, "originalname", item.name)])

    def _id(self, path: str, item: pytest.Item) -> str:
        """The test's id. The snapshot's path is taken out of its parameters, so that it is the same on each side."""
        name = item.nodeid.partition("::")[2]
        for root in (self.root, self.root.encode("unicode_escape").decode()):
            name = name.replace(root + "/", "").replace(root, ".")
        return f"{path}::{name}" if name else path

    def _defined_at(self, item: Any) -> tuple[str, int] | None:
        try:
            code = inspect.unwrap(item.function).__code__
        except (AttributeError, ValueError):
            return None
        return code.co_filename.removeprefix(self.root + "/"), code.co_firstlineno
