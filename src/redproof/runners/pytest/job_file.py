"""Describing a job to the probe: what to collect, where to import the project from, and what to watch."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from posixpath import commonprefix

from redproof.interfaces.runner import Job, ids_by_function
from redproof.languages.python.layout import Layout
from redproof.languages.python.tests.pytest_config import PytestConfig
from redproof.languages.python.trees import PythonTrees
from redproof.model.settings import Settings
from redproof.project.paths import ancestors, is_within
from redproof.runners.pytest.arguments import pytest_arguments
from redproof.runners.pytest.installs import Installs
from redproof.runners.pytest.outside_state import changes_the_schema
from redproof.runners.pytest.probe.job import JobFile, SideDescription, SuiteDescription, WantedCases
from redproof.runners.pytest.session_folder import SessionFolder
from redproof.runners.pytest.side_entry_points import describe_entry_points
from redproof.runners.pytest.suites import suite_folders

MOST_NEIGHBOURS = 100


def is_traced(job: Job) -> bool:
    """Whether the lines that run are recorded. Tracing takes time, so only a first attempt has it."""
    return job.number == 0


@dataclass(frozen=True)
class JobDescriber:
    """Makes the job files of one check."""

    trees: PythonTrees
    settings: Settings
    installs: Installs
    outdated: Collection[str]  # build products whose loading must be noticed
    turns: Path
    ports: Path
    left_behind: Collection[str]  # ignored files whose absence must be noticed

    def describe(self, job: Job, config: PytestConfig, root: Path, folder: SessionFolder) -> JobFile:
        """The job file for a session in the snapshot at `root`."""
        layout = self.trees.layout_of(job.side.tests_from)
        plugins = self.settings.plugins == "project"
        wanted = _wanted_names(job, layout, config)
        return JobFile(
            side=self._describe_side(job, layout, config, root, folder),
            wanted=wanted,
            cases=_wanted_cases(job),
            suite=_describe_suite(job, layout),
            trials=None,
            is_variant=job.timeout is not None,
            arguments=pytest_arguments(config, plugins, root, folder, _targets(job, layout, config, list(wanted))),
            plugins=plugins,
            events=str(folder.events),
            stop=str(folder.stop),
            turns=str(self.turns),
            schema_changed=changes_the_schema(self.trees.product_paths),
            fork=self.settings.fork,
            forced=job.forced,
            alone_up_to=job.alone_up_to,
            exclusive=job.exclusive,
            stop_at_red=job.stop_at_red,
            collect_only=job.collect_only,
        )

    def _describe_side(
        self, job: Job, layout: Layout, config: PytestConfig, root: Path, folder: SessionFolder
    ) -> SideDescription:
        traced_spans = job.side.spans if is_traced(job) else {}
        return SideDescription(
            root=str(root),
            import_roots=[str(root / place) for place in self._import_roots(job, layout, config)],
            copies=self.installs.copies,
            installed=self.installs.installed,
            entry_points=describe_entry_points(self.installs, root, folder.path / "scripts"),
            spans={path: [(span.first, span.last) for span in spans] for path, spans in traced_spans.items()},
            ports=str(self.ports),
            left_behind=list(self.left_behind),
            watched=[*self.trees.product_paths, *self.outdated],
            test_files=list(job.side.test_files) if is_traced(job) else [],
        )

    def _import_roots(self, job: Job, layout: Layout, config: PytestConfig) -> list[str]:
        """The source folders of the tests' own project, then of the projects around it, then of those that changed."""
        of_tests = list(dict.fromkeys(map(layout.project_of, dict.fromkeys(test.path for test in job.wanted))))
        if job.suite is not None:
            of_tests = [job.suite if layout.is_project(job.suite) else layout.project_of(job.suite)]
        first = of_tests[0] if len(of_tests) == 1 else config.folder
        enclosing = filter(layout.is_project, ancestors(first))
        changed = [layout.project_of(path) for path in self.trees.product_paths if layout.in_package(path)]
        projects = dict.fromkeys([first, *of_tests, *enclosing, *changed])
        return list(dict.fromkeys(root for project in projects for root in layout.import_roots(project)))


def _describe_suite(job: Job, layout: Layout) -> SuiteDescription | None:
    if job.suite is None:
        return None
    inner_suites = [folder for folder in suite_folders(layout) if folder != job.suite and is_within(folder, job.suite)]
    return SuiteDescription(leave_out=[*inner_suites, *job.leave_out], until=list(job.until))


def _targets(job: Job, layout: Layout, config: PytestConfig, files: list[str]) -> list[str]:
    """The paths on pytest's command line. With none, pytest goes by its configuration, as in a plain run."""
    if job.suite is None:
        return files
    return [] if job.suite == config.folder == layout.working_folder(config) else [job.suite]


def _wanted_names(job: Job, layout: Layout, config: PytestConfig) -> dict[str, list[str] | None]:
    """The names to collect in each file, sorted by path. None means all of them, and [] only imports the file."""
    names: dict[str, list[str]] = {}
    for test in job.wanted:
        names.setdefault(test.path, []).append(test.name)
    if job.with_neighbours:
        for path in _neighbours(layout, config, job.wanted[0].path):
            names.setdefault(path, [])
    return {path: None if "" in names[path] else names[path] for path in sorted(names)}


def _neighbours(layout: Layout, config: PytestConfig, path: str) -> list[str]:
    """The suite's test files that lie nearest to `path`."""
    suite = [
        module
        for module in layout.test_modules_in(config.folder)
        if layout.is_in_suite(module) and layout.config_for(module) == config
    ]
    return sorted(suite, key=lambda module: -len(commonprefix([module, path])))[:MOST_NEIGHBOURS]


def _wanted_cases(job: Job) -> dict[str, WantedCases] | None:
    if job.cases is None:
        return None
    return {
        function: WantedCases(ids=ids, known=job.siblings.get(function, []))
        for function, ids in ids_by_function(job.cases).items()
    }
