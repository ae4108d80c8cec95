"""Starting one pytest session, or one build, in a snapshot."""

import itertools
import json
import time
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from redproof.interfaces.runner import Job, LoadedTests, SessionResult
from redproof.interfaces.side import Side
from redproof.languages.python.trees import PythonTrees
from redproof.project.tree_pair import TreePair
from redproof.runners.pytest.build_products import changed_native_sources, files_left_behind, files_to_carry, outdated
from redproof.runners.pytest.fork_server import BOOT, ForkServer
from redproof.runners.pytest.installs import Installs
from redproof.runners.pytest.job_file import JobDescriber
from redproof.runners.pytest.missing_files import MissingFiles
from redproof.runners.pytest.outside_state import UserCaches
from redproof.runners.pytest.probe.job import TrialsDescription
from redproof.runners.pytest.project_modules import ProjectModules
from redproof.runners.pytest.session_events import SessionContext, SessionEvents
from redproof.runners.pytest.session_folder import SessionFolder
from redproof.runners.pytest.suites import config_of, suites_to_run
from redproof.system.disk import remove_tree, require_space

SECONDS_TO_BUILD = 3600
_NOTE_ON_NEW_INTERPRETERS = "pytest itself imports this project, so each session ran in a new interpreter."
_NOTE_ON_THREADS = "The project starts threads on import, so each test that ran alone had a session of its own."


class PytestSessions:
    """The `Sessions` of one change, run through a fork server."""

    def __init__(self, pair: TreePair, server: ForkServer, on_result: Callable[[str], None]) -> None:
        trees, settings = PythonTrees.of(pair), pair.settings
        self.notes: dict[str, None] = {}
        self._trees, self._server = trees, server
        self._session_numbers = itertools.count()
        self._last_loaded: SessionEvents | None = None

        self._interpreter = server.interpreter()
        installs = Installs([trees.layout, trees.base_layout], self._interpreter, files_to_carry(pair))
        self._forks_from_parent = settings.fork and self._interpreter.ready
        if installs.is_imported_by_pytest(self._interpreter):
            self._forks_from_parent = False
            self.notes[_NOTE_ON_NEW_INTERPRETERS] = None

        self._context = SessionContext(
            timeout=settings.timeout,
            plugins=settings.plugins == "project",
            modules=ProjectModules(trees, installs),
            outdated=frozenset(outdated(files_to_carry(pair), trees.product_paths)),
            native_changed=bool(changed_native_sources(trees.product_paths)),
            missing_files=MissingFiles(pair.head.repository.root, files_left_behind(pair), self.notes),
            on_result=on_result,
        )
        self._user_caches = None if settings.sandbox else UserCaches(trees)  # a sandbox has an empty home of its own
        self._turns, ports = server.scratch / "turns", server.scratch / "ports"
        self._turns.touch()
        ports.mkdir(exist_ok=True)
        self._describer = JobDescriber(
            trees, settings, installs, self._context.outdated, self._turns, ports, files_left_behind(pair)
        )

    def suites(self, side: Side) -> list[str]:
        return suites_to_run(self._trees.layout_of(side.tests_from), self._trees.changed_paths)

    def group(self, side: Side, path: str) -> Hashable:
        """A session has one configuration and one sub-project. A file for a plugin's collector runs by itself."""
        layout = self._trees.layout_of(side.tests_from)
        return layout.config_for(path), layout.project_of(path), None if path.endswith(".py") else path

    def run(self, job: Job, root: Path) -> SessionResult:
        if job.suite and not (root / job.suite).is_dir():  # a project that this side does not have
            return SessionResult(cases=[])
        folder = self._new_folder()
        events, start = self._prepare(job, root, folder)
        status = start(events.is_overdue)

        require_space(folder.path, root)
        result = events.finish(status, folder.read_log().replace(f"{root}/", ""))
        remove_tree(folder.path)
        if events.found_threads:
            self.notes[_NOTE_ON_THREADS] = None
        return result

    def load(self, job: Job, root: Path) -> LoadedTests | None:
        has_threads = _NOTE_ON_THREADS in self.notes or (self._last_loaded and self._last_loaded.found_threads)
        if has_threads or not self._trees.settings.fork:
            return None
        from redproof.runners.pytest.loaded_tests import LoadedPytest, describe_trials

        folder = self._new_folder()
        self._last_loaded, start = self._prepare(job, root, folder, describe_trials(folder))
        return LoadedPytest(folder, self._last_loaded, start)

    def _new_folder(self) -> SessionFolder:
        folder = SessionFolder(self._server.scratch / f"s{next(self._session_numbers)}")
        folder.create()
        return folder

    def _prepare(
        self, job: Job, root: Path, folder: SessionFolder, trials: TrialsDescription | None = None
    ) -> tuple[SessionEvents, Callable[[Callable[[], bool]], int | None]]:
        """A session's events, and a function that runs it until it ends or is overdue."""
        layout = self._trees.layout_of(job.side.tests_from)
        if job.suite is None:
            config = layout.config_for(min(test.path for test in job.wanted))
        else:
            config = config_of(layout, job.suite)
        events = SessionEvents(folder, job, self._context, root, layout.working_folder(config))
        folder.job_file.write_text(
            json.dumps({**self._describer.describe(job, config, root, folder), "trials": trials})
        )

        request = folder.request(self._command(folder), root, root / layout.working_folder(config))
        if self._user_caches:
            request["environment"] |= self._user_caches.environment(folder.user_cache)
        access = partial(self._access, root, folder, job.side.built_in)
        return events, partial(self._server.run, job.number, request, access=access)

    def build(self, command: str, root: Path, private: Path) -> str | None:
        folder = SessionFolder(private)
        folder.create()
        request = folder.request(["/bin/sh", "-c", command], root, root)
        deadline = time.monotonic() + SECONDS_TO_BUILD
        status = self._server.run(0, request, lambda: time.monotonic() > deadline, partial(self._access, root, folder))
        require_space(private)
        if status == 0:
            return None
        how = "timed out" if status is None else f"exited with status {status}"
        last_line = "".join(folder.read_log().strip().splitlines()[-1:])
        return f"the build {how}: {last_line}".rstrip(": ")

    def _command(self, folder: SessionFolder) -> list[str] | None:
        """The command that starts a session in a new interpreter, or None where a fork of the parent will do."""
        if self._forks_from_parent:
            return None
        return [self._interpreter.executable, BOOT, "session", str(folder.job_file)]

    def _access(
        self, root: Path, folder: SessionFolder, built_in: tuple[Path, ...] = ()
    ) -> tuple[list[Path], list[Path]]:
        """What a sandboxed job may read, and what it may write."""
        return [folder.path, self._turns, *built_in], [root, *folder.writable_parts()]
