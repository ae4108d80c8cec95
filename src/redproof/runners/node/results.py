"""Gathers the result of one session from the events of its runs, and tells each run which tests to run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from redproof.interfaces.runner import ALWAYS_ALONE, SessionResult
from redproof.languages.javascript.test_file import read_test_file
from redproof.model.observation import Attempt, Case, Outcome
from redproof.runners.node.attempts import AttemptMaker
from redproof.runners.node.cases import cases_in, wanted_positions
from redproof.runners.node.events import Collected, Done, End, Event, File, HitInHost, TestsFinished, Unloaded
from redproof.runners.node.file_run import FileRun

# To run a test alone, its file is loaded once more, which can take seconds. So more than this few run together,
# except in the one attempt on each side that has to show what a test does alone.
FEW_TESTS = 3

_HARMLESS = ("passed", "skipped")


@dataclass
class _FileState:
    """What is known of a test file. `cases` is in the order of the runner's positions."""

    cases: list[Case] = field(default_factory=list)
    waiting: set[str] = field(default_factory=set)  # the ids of the cases that are still to run
    is_alone: bool = False


class Results:
    def __init__(self, maker: AttemptMaker, root: Path, on_result: Callable[[str], None]) -> None:
        self._maker, self._job, self._root, self._on_result = maker, maker.job, root, on_result
        self.result = SessionResult()
        self.cases: dict[str, Case] = {}
        self.runs: dict[str, FileRun] = {}  # those that have not finished
        self.saw_probes: set[str] = set()  # the ids of tests that did not pass after reading instrumented text
        self.has_spawned = False
        self.has_met_a_red = False
        self.may_keep_code = False  # the host may hold on to the changed code of its side
        self._files: dict[str, _FileState] = {}
        self._cases_of: dict[FileRun, list[Case]] = {}
        self._answered: dict[str, list[str]] = {}  # by file, during the current command

    def is_finished_with(self, path: str) -> bool:
        return path in self.result.uncollected or (path in self._files and not self._files[path].waiting)

    def has_listed(self, path: str) -> bool:
        return path in self._files or path in self.result.uncollected

    def take(self, event: Event, answer: Callable[[str, object], None]) -> None:
        run = self.runs.setdefault(event.run, FileRun()) if event.run else FileRun()
        match event:
            case File():
                run.path = self._relative(event.path)
            case Unloaded():
                self.result.uncollected[run.path] = self._maker.placed(self._maker.of_error(event.error), run)
            case Collected():
                run.chosen, run.last_event = self._choose(run, event), time.monotonic()
                answer(f"answer-{event.run}", run.chosen)
            case HitInHost():
                self._maker.tracer.ran_in_the_host = self.may_keep_code = True
            case TestsFinished():
                self._conclude(self.runs.pop(event.run), is_complete=True)
            case _:
                run.take(event)
        self.has_spawned |= run.has_spawned
        if isinstance(event, End) and event.state == "failed" and self._job.stop_at_red:
            attempt = self._maker.of_test(run, event.position)
            self.has_met_a_red |= attempt is not None and attempt.outcome == "failed"

    def _choose(self, run: FileRun, event: Collected) -> list[int]:
        job, is_first = self._job, run.path not in self._files
        state = self._files.setdefault(run.path, _FileState())
        cases = state.cases
        if len(cases) != len(event.tests):  # otherwise they keep their first ids, even if titles vary between runs
            cases = cases_in(read_test_file(run.path, self._source(run.path)), event.tests)
        self._cases_of[run] = cases
        wanted = wanted_positions(job, cases)
        new = [position for position in wanted if cases[position].id not in self.cases]
        self.cases |= {cases[position].id: cases[position] for position in new}
        due = [] if job.collect_only else [at for at in new if cases[at].id not in job.leave_out]
        for position in due:
            if event.tests[position].is_skipped:
                skipped = self._maker.plain("skipped", "it is skipped, or left out by `.only`")
                self._add(cases[position], self._maker.placed(skipped, run, position))
            else:
                state.waiting.add(cases[position].id)
        if is_first:
            state.cases = cases
            must_be_alone = job.alone_up_to == ALWAYS_ALONE and job.number == 0
            state.is_alone = must_be_alone or len(state.waiting) <= min(job.alone_up_to, FEW_TESTS)
        if read := self._maker.tracer.footprint(run.on_loading).test_files:
            self.result.read_on_loading[run.path] = read
        chosen = [position for position in wanted if cases[position].id in state.waiting]
        return chosen[:1] if state.is_alone else chosen

    def _source(self, path: str) -> bytes:
        try:
            return self._maker.tracer.originals.get(path) or (self._root / path).read_bytes()
        except OSError:
            return b""

    def _conclude(self, run: FileRun, is_complete: bool) -> None:
        for position in run.chosen or ():
            attempt = self._maker.of_test(run, position)
            if attempt is None and is_complete:
                attempt = self._maker.placed(self._maker.plain("skipped", "the runner skipped it"), run, position)
            if attempt:
                self._add_from(run, position, attempt)

    def _add_from(self, run: FileRun, position: int, attempt: Attempt) -> None:
        case, test = self._cases_of[run][position], run.tests.get(position)
        touched = run.on_loading | test.touched if test else run.on_loading
        if attempt.outcome not in _HARMLESS and self._maker.tracer.saw_probes(touched):
            self.saw_probes.add(case.id)
        self._answered.setdefault(run.path, []).append(case.id)
        self._add(case, attempt)

    def _add(self, case: Case, attempt: Attempt) -> None:
        """A file that several of the runner's projects include runs in each. Its worst result counts."""
        earlier = self.result.attempts.get(case.id)
        if earlier is None:
            self._on_result(case.id)
        if earlier is None or _weight(attempt) > _weight(earlier):
            self.result.attempts[case.id] = attempt
            if attempt.outcome == "passed" and self._job.on_pass:
                self._job.on_pass(case, attempt)

    def blame(self, run: FileRun, outcome: Outcome, note: str) -> None:
        """Give a run's hang or crash to its running tests, or else to the next one, or to the loading of its file."""
        attempt = self._maker.plain(outcome, note)
        if run.chosen is None:
            self.result.uncollected.setdefault(run.path, self._maker.placed(attempt, run))
            return
        not_started = [position for position in run.chosen if position not in run.tests]
        for position in run.running or not_started[:1] or run.chosen[-1:]:
            self._add_from(run, position, self._maker.placed(attempt, run, position))

    def end_command(self, files: list[str], done: Done | None, output: str) -> None:
        """Take in what the unfinished runs showed, and the host's answer if it lived to give one."""
        for run in self.runs.values():
            self._conclude(run, is_complete=False)
        self.runs.clear()
        if done:
            self._take_answer(files, done)
        for path, ids in self._answered.items():
            self._files[path].waiting.difference_update(ids)
            for test_id in ids:
                if (attempt := self.result.attempts[test_id]).outcome not in _HARMLESS:
                    self.result.attempts[test_id] = replace(attempt, output=output)
        self._answered.clear()

    def _take_answer(self, files: list[str], done: Done) -> None:
        self.may_keep_code |= done.may_keep_code
        for unloaded in done.unloaded:
            if not self._answered.get(path := self._relative(unloaded.path)):
                self.result.uncollected.setdefault(path, self._maker.of_error(unloaded.error))
        taken = {self._relative(file) for file in done.files}
        for path in files:
            if path not in taken:  # the runner's configuration does not make it a test file
                self._files.setdefault(path, _FileState())
            elif path not in self._files and done.unhandled:  # such as an environment that is not installed
                self.result.uncollected.setdefault(path, self._maker.of_error(done.unhandled[0].error, "load"))
        for unhandled in done.unhandled:
            self.result.failed_as_a_whole = True
            for test_id in self._answered.get(self._relative(unhandled.path), ()) if self._job.suite is None else ():
                if (attempt := self.result.attempts[test_id]).outcome == "passed":
                    failures = self._maker.of_error(unhandled.error).failures
                    self.result.attempts[test_id] = replace(attempt, outcome="teardown_error", failures=failures)

    def give_up(self, files: list[str], attempt: Attempt) -> None:
        """For files with which a command got nowhere."""
        for path in files:
            if path in self._files:
                self.result.attempts |= dict.fromkeys(self._files[path].waiting, attempt)
                self._files[path].waiting.clear()
            else:
                self.result.uncollected.setdefault(path, attempt)

    @property
    def progress(self) -> int:
        """A number that grows with everything that is learnt."""
        return len(self._files) + len(self.result.attempts) + len(self.result.uncollected)

    def _relative(self, file: str) -> str:
        return file.removeprefix(f"{self._root}/")


def _weight(attempt: Attempt) -> int:
    return {"skipped": 0, "passed": 1}.get(attempt.outcome, 2)
