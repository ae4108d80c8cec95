"""Collects the wanted tests, and says why any of them could not be collected."""

from __future__ import annotations

import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .events import Events
from .failures import describe

DOCTEST = "doctest:"


def _matches(name: str, wanted: str) -> bool:
    return name == wanted or name.startswith(wanted + "::")


class Selection:
    """`wanted` holds the names to run in each file (None: all). `forced` overrules -m, -k and the like."""

    def __init__(self, job: dict[str, Any], events: Events) -> None:
        self.events, self.root = events, job["side"]["root"]
        self.wanted: dict[str, list[str] | None] = job["wanted"]
        self.cases, self.forced = job["cases"], job["forced"]
        listed = {path: names for path, names in self.wanted.items() if names is not None}
        self.starts = {path: tuple({name.partition("::")[0] for name in names}) for path, names in listed.items()}
        self.deselected: list[pytest.Item] = []
        self.left_out: set[str] = set()
        self.shunned: set[str] = set()
        self.chosen: list[tuple[str, pytest.Item]] = []

    def _path(self, node: Any) -> str:
        return str(node.path).removeprefix(self.root).lstrip("/")

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """pytest collects any file that it is handed, so the project's own exclusions are applied here."""
        config = session.config
        self.left_out = {path for path in self.wanted if self._is_ignored(session, path)}
        if not self.forced and re.fullmatch(r"not \w+( and not \w+)*", config.option.markexpr.strip()):
            self.shunned = set(config.option.markexpr.split()) - {"not", "and"}  # such tests can have countless cases
        config.option.ignore = config.option.ignore_glob = None
        never = {path for path in self.left_out if not self.forced or self._is_ignored(session, path)}
        for path in never:
            self.events.emit("uncollected", path=path, why="ignored")
        files = [f"{self.root}/{path}" for path in self.wanted if path not in never]
        if not files:
            self.events.emit("collected", cases=[])
            pytest.exit("nothing to collect")
        config.args[:] = files

    def _is_ignored(self, session: pytest.Session, path: str) -> bool:
        file = Path(self.root, path)
        places = [place for place in (file, *file.parents) if session.config.rootpath in place.parents]
        return any(
            session.gethookproxy(place.parent).pytest_ignore_collect(collection_path=place, config=session.config)
            for place in places
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        """Making items for a large file's other tests would take longer than running the wanted one."""
        if "::" in collector.nodeid:
            return None
        starts = self.starts.get(self._path(collector))
        if starts is not None and not name.startswith(starts):
            return []
        if self.shunned and inspect.isfunction(obj):
            marks = [*collector.iter_markers(), *getattr(obj, "pytestmark", ())]
            return [] if any(mark.name in self.shunned for mark in marks) else None
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        path = self._path(collector)
        if path in self.wanted:
            self.events.emit("collecting", path=path)
        report = (yield).get_result()
        if report.skipped:
            self.events.emit("uncollected", path=path, why="skipped", message=str(report.longrepr[2]))
        elif report.failed:
            failures = describe(report.call.excinfo.value, "collection", self.root)
            self.events.emit("uncollected", path=path, why="error", failures=failures)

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
        self.rows = [row for path in self.wanted for row in self._choose(path, by_file[path])]
        items[:] = [item for _, item in self.chosen]

    def pytest_collection_finish(self) -> None:
        if hasattr(self, "rows"):
            self.events.emit("collected", cases=self.rows)

    def _choose(self, path: str, items: list[pytest.Item]) -> list[dict[str, Any]]:
        by_name = defaultdict(list)
        for item in items:
            by_name[self._name(item)].append(item)
        wanted = self._expand(self.wanted[path], by_name)
        deselected = set(self.deselected)
        rows = []
        for name, cases in by_name.items():
            if name not in wanted:
                continue
            ids = [self._id(path, item) for item in cases]
            function = ids[0] if name.startswith(DOCTEST) or not name else f"{path}::{name}"
            for index, test_id in self._pick(function, ids):
                left_out = cases[index] in deselected or path in self.left_out
                runs = not left_out or self.forced
                if runs:
                    self.chosen.append((test_id, cases[index]))
                place = {"path": path, "name": name, "function": function, "index": index, "count": len(ids)}
                place["by_position"] = test_id != ids[index]
                origin = self._defined_at(cases[index])
                rows.append({"id": test_id, **place, "deselected": left_out, "runs": runs, "defined_at": origin})
        return rows

    def _expand(self, names: list[str] | None, found: dict[str, Any]) -> set[str]:
        if names is None:
            return set(found)
        chosen = set()
        for wanted in names:
            exact = [wanted] if wanted in found else [name for name in found if _matches(name, wanted)]
            # Libraries such as parameterized replace a test with numbered copies.
            chosen.update(exact or [name for name in found if name.startswith(wanted + "_")])
        return chosen

    def _pick(self, function: str, ids: list[str]) -> list[tuple[int, str]]:
        """The wanted cases by position. One whose id holds the time or a random value is known by that alone."""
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
        if hasattr(item, "dtest") and item.path.suffix == ".py":
            return DOCTEST + str(item.name[len(item.parent.obj.__name__) + 1 :])
        nodes = [node for node in item.listchain()[:-1] if "::" in node.nodeid]
        return "::".join([*(node.name for node in nodes), getattr(item, "originalname", item.name)])

    def _id(self, path: str, item: pytest.Item) -> str:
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
