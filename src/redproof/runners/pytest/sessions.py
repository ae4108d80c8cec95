"""Starting one pytest session, or one build, in a snapshot."""

import itertools
import json
import os
import sys
import time
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from pathlib import Path
from posixpath import basename, commonprefix, splitext

from redproof.interfaces.runner import Job, SessionResult, ids_by_function
from redproof.interfaces.side import Side
from redproof.languages.python.layout import Layout
from redproof.languages.python.tests.pytest_config import PytestConfig
from redproof.languages.python.trees import PythonTrees
from redproof.project.paths import NATIVE_SOURCES, ancestors
from redproof.project.tree_pair import TreePair
from redproof.runners.pytest.arguments import pytest_arguments
from redproof.runners.pytest.build_products import changed_native_sources, files_to_carry, outdated
from redproof.runners.pytest.events import Conditions, Reading
from redproof.runners.pytest.fork_server import BOOT, ForkServer
from redproof.runners.pytest.installs import Installs
from redproof.storage.scratch import remove_tree
from redproof.system.disk import require_space

LOG_LIMIT = 100_000
MOST_NEIGHBOURS = 100
SECONDS_TO_BUILD = 3600


def read_log(file: Path) -> str:
    """A log of any size, cut in the middle."""
    with file.open("rb") as log:
        content = log.read(LOG_LIMIT)
        if log.seek(0, os.SEEK_END) > LOG_LIMIT:
            log.seek(-LOG_LIMIT // 2, os.SEEK_END)
            content = content[: LOG_LIMIT // 2] + b"\n[... cut ...]\n" + log.read()
    return content.decode(errors="replace")


def _neighbours(layout: Layout, config: PytestConfig, path: str) -> list[str]:
    suite = [
        own
        for own in layout.test_modules_in(config.folder)
        if layout.is_in_suite(own) and layout.config_for(own) == config
    ]
    return sorted(suite, key=lambda own: -len(commonprefix([own, path])))[:MOST_NEIGHBOURS]


class PytestSessions:
    def __init__(self, pair: TreePair, workers: ForkServer, on_result: Callable[[str], None]) -> None:
        trees, settings = PythonTrees.of(pair), pair.settings
        self.trees, self.settings, self.workers = trees, settings, workers
        self.notes: dict[str, None] = {}
        self.interpreter = workers.interpreter()
        self.installs = Installs([trees.layout, trees.base_layout], self.interpreter)
        self.from_parent = settings.fork and self.interpreter.ready
        if self.installs.is_imported_by_pytest(self.interpreter):
            self.from_parent = False
            self.notes["pytest itself imports this project, so each session ran in a new interpreter."] = None
        self.conditions = Conditions(
            timeout=settings.timeout,
            plugins=settings.plugins == "project",
            is_own=lambda module: module.partition(".")[0] in self._own_names,
            needs_compiling=lambda module: module.rpartition(".")[2] in self._native_stems,
            outdated=frozenset(outdated(files_to_carry(pair), trees.product_paths)),
            native_changed=bool(changed_native_sources(trees.product_paths)),
            on_result=on_result,
        )
        self._numbers = itertools.count()
        self._turns = workers.scratch / "turns"
        self._turns.touch()
        self._ports = workers.scratch / "ports"
        self._ports.mkdir(exist_ok=True)

    @cached_property
    def _own_names(self) -> set[str]:
        layouts = (self.trees.layout, self.trees.base_layout)
        names = {
            part for layout in layouts for path in layout.python_files for part in path.removesuffix(".py").split("/")
        }
        names |= {(layouts[0].project_name(project) or "").replace("-", "_") for project in layouts[0].projects}
        return names | {basename(copy).removesuffix(".py") for copy, place in self.installs.copies.items() if place}

    @cached_property
    def _native_stems(self) -> set[str]:
        stems = {
            stem
            for stem, suffix in (splitext(basename(path)) for path in self.trees.head.entries)
            if suffix in NATIVE_SOURCES
        }
        stems |= {f"_{stem}" for stem in stems} | {stem.removesuffix("module") for stem in stems}
        return (
            stems
            - {basename(path).removesuffix(".py") for path in self.trees.layout.python_files}
            - sys.stdlib_module_names
        )

    def group(self, side: Side, path: str) -> Hashable:
        """A session has one configuration and one sub-project. A file for a plugin's collector runs by itself."""
        layout = self._layout(side)
        return layout.config_for(path), layout.project_of(path), None if path.endswith(".py") else path

    def run(self, job: Job, root: Path) -> SessionResult:
        private = self.workers.scratch / f"s{next(self._numbers)}"
        (private / "tmp").mkdir(parents=True)
        for name in ("events", "log"):
            (private / name).touch()
        traced, layout = job.number == 0, self._layout(job.side)
        config = layout.config_for(min(test.path for test in job.wanted))
        reading = Reading(private / "events", job.side, job.number, traced, self.conditions)
        job_file = private / "job.json"
        job_file.write_text(json.dumps(self._describe(job, config, root, private, traced)))
        fresh = [self.interpreter.executable, BOOT, "session", str(job_file)]
        folder = root / layout.working_folder(config)
        request = self.request(None if self.from_parent else fresh, root, folder, private) | {"job_file": str(job_file)}
        access = partial(self.access, root, private, job.side.built_in)
        status = self.workers.run(job.number, request, reading.is_overdue, access)
        require_space(private, root)
        reading.finish(status, read_log(private / "log").replace(f"{root}/", ""))
        remove_tree(private)
        if reading.saw_threads:
            note = "The project starts threads on import, so each test that ran alone had a session of its own."
            self.notes[note] = None
        return SessionResult(
            reading.cases, reading.attempts, reading.uncollected, reading.aborted, reading.collecting, reading.contended
        )

    def build(self, command: str, root: Path, private: Path) -> str | None:
        request = self.request(["/bin/sh", "-c", command], root, root, private)
        deadline = time.monotonic() + SECONDS_TO_BUILD
        status = self.workers.run(0, request, lambda: time.monotonic() > deadline, lambda: self.access(root, private))
        require_space(private)
        if status == 0:
            return None
        how = "timed out" if status is None else f"exited with status {status}"
        last_line = "".join(read_log(private / "log").strip().splitlines()[-1:])
        return f"the build {how}: {last_line}".rstrip(": ")

    def _layout(self, side: Side) -> Layout:
        return self.trees.layout_of(side.tests_from)

    def access(self, root: Path, private: Path, built_in: tuple[Path, ...] = ()) -> tuple[list[Path], list[Path]]:
        """`private` itself is not writable, so that a file which redproof reads back cannot be swapped for a link."""
        folders, files = (
            [private / name for name in ("tmp", "hypothesis", "cache")],
            [private / "log", private / "events"],
        )
        for folder in folders:
            folder.mkdir(exist_ok=True)
        for file in files:
            file.touch()
        return [private, self._turns, *built_in], [root, *folders, *files]

    def request(self, command: list[str] | None, root: Path, folder: Path, private: Path) -> dict[str, object]:
        environment = {
            "TMPDIR": private / "tmp",
            "HYPOTHESIS_STORAGE_DIRECTORY": private / "hypothesis",
            "GIT_CEILING_DIRECTORIES": root.parent,
        }
        own = {name: str(path) for name, path in environment.items()}
        return {"command": command, "folder": str(folder), "log": str(private / "log"), "environment": own}

    def _describe(self, job: Job, config: PytestConfig, root: Path, private: Path, traced: bool) -> dict[str, object]:
        names: dict[str, list[str]] = {}
        for selector in job.wanted:
            names.setdefault(selector.path, []).append(selector.name)
        own = list(names)
        if job.in_suite:
            names = {path: [] for path in _neighbours(self._layout(job.side), config, own[0])} | names
        asked = ids_by_function(job.cases or ())
        return {
            "side": {
                "root": str(root),
                "import_roots": [str(root / folder) for folder in self._import_roots(job, config, own)],
                "copies": self.installs.copies,
                "installed": self.installs.installed,
                "spans": {path: [span[:2] for span in spans] for path, spans in job.side.spans.items() if traced},
                "ports": str(self._ports),
                "watched": [*self.trees.product_paths, *self.conditions.outdated],
            },
            "wanted": {path: None if "" in tests else tests for path, tests in sorted(names.items())},
            "cases": job.cases
            and {name: {"ids": ids, "known": job.siblings.get(name, [])} for name, ids in asked.items()},
            "arguments": pytest_arguments(config, self.conditions.plugins, root, private, sorted(names)),
            "plugins": self.conditions.plugins,
            "events": str(private / "events"),
            "turns": str(self._turns),
            "fork": self.settings.fork,
            **{
                name: getattr(job, name)
                for name in ("forced", "alone_up_to", "exclusive", "stop_at_red", "collect_only")
            },
        }

    def _import_roots(self, job: Job, config: PytestConfig, files: list[str]) -> list[str]:
        """The test's own project first, then the source folders of the projects around it and of those that changed."""
        layout = self._layout(job.side)
        own = layout.project_of(files[0]) if len({layout.project_of(file) for file in files}) == 1 else config.folder
        others = [*map(layout.project_of, files), *filter(layout.is_project, ancestors(own))]
        others += [layout.project_of(path) for path in self.trees.product_paths if layout.in_package(path)]
        roots = [
            *layout.import_roots(own),
            *(root for project in dict.fromkeys(others) for root in layout.import_roots(project)),
        ]
        return list(dict.fromkeys(roots))
