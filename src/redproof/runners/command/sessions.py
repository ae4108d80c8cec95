"""Running the command in a snapshot, and answering a job from its report."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from redproof.execute.commands.launcher import Command, Launcher
from redproof.execute.commands.timer import Timer
from redproof.execute.commands.workers import LaunchingSessions
from redproof.interfaces.runner import Job, SessionResult
from redproof.interfaces.side import Side
from redproof.languages.files.layout import FileLayout
from redproof.model.errors import NotInstalled, RedproofError
from redproof.model.observation import Attempt, Failure, Outcome, SideName
from redproof.project.tree_pair import TreePair
from redproof.runners.command.reports import REPORT_NAME, read_reports, with_report
from redproof.runners.command.results import JUnitTest, ResultReader
from redproof.runners.command.shell import SHELL, search_path
from redproof.runners.node.node_modules import NodeModules
from redproof.system.keeper import CANNOT_START

TIMEOUTS_PER_RUN = 10  # a single test cannot be timed, so the whole command gets this many times `--timeout`
_LIMITS = (
    "A command runs all of its tests together, and does not show what they touch. So for {project}, whole files are "
    "the changes, no gaps are looked for, and a test that needs a new name gives no answer."
)


@dataclass(frozen=True)
class _Run:
    """One run of the command. Without `tests`, `trouble` and `why` say what went wrong."""

    tests: Sequence[JUnitTest] = ()
    trouble: Outcome | None = None
    why: str = ""
    log: str = ""
    has_failed: bool = False  # by its exit status
    cut_short: bool = False


class CommandSessions(LaunchingSessions):
    """The command runs once for each side and attempt, and every job for those is answered from that run."""

    def __init__(self, launcher: Launcher, trees: TreePair, on_result: Callable[[str], None], scratch: Path) -> None:
        super().__init__(launcher, trees, on_result)
        self._layout, self._modules = FileLayout(trees), NodeModules(trees, scratch)
        self._runs: dict[tuple[Side, int, bool], _Run] = {}
        self._turns: dict[tuple[Side, int, bool], threading.Lock] = defaultdict(threading.Lock)
        self._reading = threading.Lock()
        self.notes[_LIMITS.format(project=trees.project.label)] = None

    def run(self, job: Job, root: Path) -> SessionResult:
        if not (root / self.trees.project.root).is_dir():
            return SessionResult(cases=[])
        key = job.side, job.number, job.exclusive
        with self._reading:
            turn = self._turns[key]
        with turn:
            if key not in self._runs or self._runs[key].cut_short:
                self._runs[key] = self._run_command(job, root)
        return self._answer(job, self._runs[key])

    def _run_command(self, job: Job, root: Path) -> _Run:
        project, seconds = self.trees.project, self.trees.settings.timeout * TIMEOUTS_PER_RUN
        with self.launcher.folder() as folder:
            report = folder.output / REPORT_NAME
            arguments = [SHELL, "-c", with_report(project.command or "", report)]
            ended = self.launcher.run(self._command(arguments, job.side, root), folder, Timer(seconds, job.deadline))
            if ended.stopped:
                why = f"the command did not end within {seconds:g} s"
                return _Run(trouble="timeout", why=why, log=ended.log, cut_short=ended.stopped == "deadline")
            try:
                entries = read_reports(report, self.trees.base, self.trees.head)
            except RedproofError as error:
                if ended.status == CANNOT_START and job.side.name == SideName.NEW:
                    message = f"the command of {project.label} could not start ({ended.last_line})"
                    raise NotInstalled("not_installed", message, "Install that program, or put it on PATH.") from None
                why = f"the command ended with status {ended.status}, and {error.message}"
                return _Run(trouble="collection_error", why=f"{why}: {ended.last_line}".rstrip(": "), log=ended.log)
        with self._reading:
            tests = list(ResultReader(self._layout, job.side.tests_from, str(root)).tests(entries))
        return _Run(tests, log=ended.log, has_failed=ended.status != 0)

    def _command(self, arguments: list[str], side: Side, root: Path) -> Command:
        """The snapshot gets the checkout's npm packages, as it does for a runner on Node.js."""
        project, installed = self.trees.project, list(self._modules.installed.values())
        if not installed:
            return Command(arguments, root, root / project.root, readable=side.built_in)
        stand_ins = self._modules.lend_to(root)
        path = {"PATH": search_path(root, project, self.launcher.environment)}
        return Command(
            arguments, root, root / project.root, path, readable=[*side.built_in, *installed], writable=[stand_ins]
        )

    def _answer(self, job: Job, run: _Run) -> SessionResult:
        if run.cut_short:
            return SessionResult(cut_short=True)
        if run.trouble:
            failures = (Failure("collect", "no report", run.log[-2000:]),) if run.trouble != "timeout" else ()
            return SessionResult(aborted=_attempt(job, run.trouble, note=run.why, output=run.log, failures=failures))
        result = SessionResult(cases=[])
        result.failed_as_a_whole = run.has_failed and not any(test.failures for test in run.tests)
        assert result.cases is not None
        result.uncollected = {test.case.path: _attempt_at(job, test, run.log) for test in run.tests if test.is_a_file}
        for test in self._chosen(job, [test for test in run.tests if not test.is_a_file], set(result.uncollected)):
            result.cases.append(test.case)
            if not job.collect_only and test.case.id not in job.leave_out and test.case.path not in job.leave_out:
                result.attempts[test.case.id] = _attempt_at(job, test)
                self.on_result(test.case.id)
        return result

    def _chosen(self, job: Job, tests: list[JUnitTest], unloaded: set[str]) -> list[JUnitTest]:
        """The tests that a job asks for. A file that holds none is a helper or data, which any test may use."""
        if job.suite is not None:
            return tests
        if job.cases is not None:
            ids = {case.id for case in job.cases}
            return [test for test in tests if test.case.id in ids]
        files = {selector.path for selector in job.selectors if not selector.name}
        if files - unloaded - {test.case.path for test in tests}:
            return tests
        wanted = set(job.selectors)
        anywhere = self._layout.unknown_file if files else None
        return [test for test in tests if test.case.selector.is_among(wanted) or test.case.path == anywhere]


def _attempt_at(job: Job, test: JUnitTest, log: str = "") -> Attempt:
    output = f"{test.output}\n{log}".strip()
    return _attempt(job, test.outcome, test.note, output, test.failures, test.seconds)


def _attempt(
    job: Job, outcome: Outcome, note: str, output: str, failures: tuple[Failure, ...], seconds: float = 0
) -> Attempt:
    """It counts as run alone, since the command offers no other way to run a test."""
    return Attempt(
        side=job.side.name,
        number=job.number,
        alone=True,
        outcome=outcome,
        note=note,
        failures=failures,
        seconds=seconds,
        output=output,
    )
