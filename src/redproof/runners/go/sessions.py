"""Running a job with `go test`, a package at a time."""

import contextlib
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from posixpath import dirname

from msgspec.structs import replace

from redproof.execute.commands.launcher import Launcher
from redproof.execute.commands.workers import LaunchingSessions
from redproof.interfaces.runner import Job, SessionResult
from redproof.languages.go.analysis import BUILD_FAILED, DOES_NOT_FIT
from redproof.languages.go.layout import GoLayout
from redproof.model.errors import NotInstalled
from redproof.model.observation import Attempt, Case, Failure
from redproof.project.tree_pair import TreePair
from redproof.runners.go.builds import Build, Builds
from redproof.runners.go.failures import GoFailureReader
from redproof.runners.go.go_command import GoCommand, OutOfTime
from redproof.runners.go.package_run import PackageRun
from redproof.runners.go.packages import GoPackage, GoPackages, own_tags
from redproof.runners.go.process import TestProgram
from redproof.runners.go.repairs import CompileError
from redproof.runners.go.toolchain import GoToolchain


class GoSessions(LaunchingSessions):
    def __init__(
        self,
        toolchain: GoToolchain,
        launcher: Launcher,
        trees: TreePair,
        scratch: Path,
        on_result: Callable[[str], None],
    ) -> None:
        super().__init__(launcher, trees, on_result)
        self._go, self._layout = GoCommand(toolchain, launcher, trees, scratch), GoLayout(trees)
        self._packages, self._builds = GoPackages(self._go, trees.project.root), Builds(self._go, self._layout, scratch)

    @cached_property
    def _product_paths(self) -> frozenset[str]:
        return frozenset(path for path in self.trees.changed_paths if not self._layout.is_test_side(path))

    @cached_property
    def _embedded(self) -> frozenset[str]:
        data = (path for path in self._product_paths if not path.endswith(".go"))
        return frozenset(filter(self._layout.embedders_of, data))

    def run(self, job: Job, root: Path) -> SessionResult:
        session = SessionResult(cases=[])
        try:
            selected = list(self._select(job, root, session))
            count = sum(len(cases) for _, cases in selected)
            alone = job.suite is None and count <= job.alone_up_to
            for package, cases in selected if not job.collect_only else ():
                if not self._run_package(package, cases, job, root, session, alone):
                    break
            is_whole = job.suite is not None and not job.collect_only and not job.until and not session.cut_short
            if is_whole and not job.side.name.is_variant:
                session.failed_as_a_whole |= self._fails_without_a_red(job, root, session)
        except OutOfTime:
            session.cut_short = True
        return session

    def _select(self, job: Job, root: Path, session: SessionResult) -> Iterator[tuple[GoPackage, list[Case]]]:
        """The packages and their tests that are to run, those with changed files first. Lists the job's cases too."""
        assert session.cases is not None
        wanted, changed = set(job.wanted), {dirname(path) for path in self.trees.changed_paths}
        by_folder, folders = self._packages.test_paths(job.side), {dirname(test.path) for test in wanted}
        for folder in sorted(
            by_folder if job.suite is not None else folders, key=lambda each: (each not in changed, each)
        ):
            if folder not in by_folder:
                continue
            for package, cases in self._variants_of_package(by_folder[folder], job, root):
                cases = [case for case in cases if job.suite is not None or case.selector.is_among(wanted)]
                session.cases += cases
                running = [case for case in cases if case.runs and not {case.id, case.path} & set(job.leave_out)]
                is_unreadable = any(file.source.error and not file.cases for file in package.files)
                if running or is_unreadable:
                    yield package, running

    def _variants_of_package(self, paths: list[str], job: Job, root: Path) -> Iterator[tuple[GoPackage, list[Case]]]:
        """The package as `go test` builds it, and then with the tags of each wanted file that this leaves out."""
        package = self._packages.package(paths, job, root)
        yield package, package.cases
        built, asked_for = {file.source.path for file in package.files}, {test.path for test in job.wanted}
        for path in (path for path in paths if path not in built and (job.suite is not None or path in asked_for)):
            file = self._packages.read(path, job.side, root)
            tagged, tags = GoPackage(package.folder, ()), own_tags(file)
            if tags and job.forced and job.suite is None:
                tagged = self._packages.package(paths, job, root, tags)
            runs = any(other.source.path == path for other in tagged.files)
            yield tagged, [replace(case, deselected=True, runs=runs) for case in file.cases]

    def _run_package(
        self, package: GoPackage, cases: list[Case], job: Job, root: Path, session: SessionResult, alone: bool
    ) -> bool:
        """Returns whether the job goes on."""
        if job.is_overdue:
            raise OutOfTime
        asked_for = {case.id for case in cases}

        def add(case: Case, attempt: Attempt) -> None:
            if case.id in asked_for:
                session.attempts[case.id] = attempt
                self.on_result(case.id)
                if job.on_pass and attempt.outcome == "passed":
                    job.on_pass(case, attempt)

        with self._builds.lend(package, job, root) as build:
            for case in cases:
                if error := build.left_out.get((case.path, case.name)):
                    add(case, _not_compiled(job, root, DOES_NOT_FIT, error.message, error))
            if build.log is not None:
                self._add_failed_build(build, package, job, root, session)
                return True
            if kept := ", ".join(dict.fromkeys(build.not_undone)):
                self.notes[f"Stubs keep the new code of {kept}, as the old does not compile among the rest."] = None
            program = TestProgram(self.launcher, self._go, build, root, package.folder, job.timeout is not None)
            seconds = job.timeout or self.trees.settings.timeout
            run = PackageRun(program, package, job, session, seconds, self._product_paths, self._embedded, add)
            chosen = package.cases if job.with_neighbours else cases
            run.run([case for case in chosen if (case.path, case.name) not in build.left_out], alone)
            return not run.is_over

    def _add_failed_build(self, build: Build, package: GoPackage, job: Job, root: Path, session: SessionResult) -> None:
        """Every file of the package is uncollected, but for the tests that are known to need a missing name."""
        assert session.cases is not None and build.log is not None
        error = build.errors[0] if build.errors else None
        lines = [line for line in build.log.splitlines() if not line.startswith("#")]
        message = f"{error.path}:{error.line}: {error.message}" if error else "\n".join(lines)
        attempt = replace(_not_compiled(job, root, BUILD_FAILED, message, error), output=build.log)
        paths = {file.source.path for file in package.files if file.cases or file.source.error}
        session.uncollected |= dict.fromkeys(paths, attempt)
        session.cases[:] = [case for case in session.cases if case.path not in paths or case.id in session.attempts]

    def _fails_without_a_red(self, job: Job, root: Path, session: SessionResult) -> bool:
        """Whether `go test ./...` would fail all the same: a package without tests does not compile, or vet objects."""
        if session.uncollected or any(run.outcome not in ("passed", "skipped") for run in session.attempts.values()):
            return False
        tested = {dirname(case.path) for case in session.cases or () if case.runs}
        changed = {dirname(path) for path in self.trees.changed_paths if path.endswith(".go")}
        commands = []
        if changed and self._packages.folders(job.side) - tested:
            commands.append(["list", "-export", "./..."])  # it compiles, and links nothing
        if self._go.toolchain.flags.get("vet") != "off":
            commands += [["test", "-c", "-o", os.devnull, self._go.pattern(each)] for each in sorted(changed & tested)]
        for arguments in commands:
            with contextlib.suppress(NotInstalled):  # every test has run, so only a tool can lack something
                ended, _ = self._go.run(arguments, job, root)
                if ended.status:
                    self.notes[f"On the {job.side.name} side, `go test ./...` fails: {ended.last_line.strip()}"] = None
                    return True
        return False


def _not_compiled(job: Job, root: Path, failure_type: str, message: str, error: CompileError | None) -> Attempt:
    frames = (GoFailureReader(root, root).frame(error.path, error.line),) if error else ()
    failure = Failure("collect", failure_type, message, frames=frames)
    return Attempt(side=job.side.name, number=job.number, alone=True, outcome="collection_error", failures=(failure,))
