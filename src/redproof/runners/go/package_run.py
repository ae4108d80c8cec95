"""Running tests of one package until each has an attempt, however many processes that takes."""

from collections import Counter
from collections.abc import Callable, Collection
from itertools import accumulate

from msgspec.structs import replace

from redproof.execute.commands.timer import Timer
from redproof.interfaces.runner import Job, SessionResult
from redproof.languages.go.analysis import starts_programs
from redproof.model.observation import Attempt, Case, Footprint
from redproof.runners.go.events import GoEvents, GoTestRecord
from redproof.runners.go.failures import GoFailureReader
from redproof.runners.go.outcomes import Result, exit_note, result_of, result_of_death
from redproof.runners.go.packages import GoPackage
from redproof.runners.go.process import Process, TestProgram
from redproof.runners.go.tracing import footprint_of

LONGEST_PATTERN = 100_000  # bytes; the system limits the length of an argument


class PackageRun:
    """A panic, an exit or a hang ends a process. The test to blame gets that outcome, and the others a new process."""

    def __init__(
        self,
        program: TestProgram,
        package: GoPackage,
        job: Job,
        session: SessionResult,
        seconds: float,
        changed: Collection[str],
        embedded: frozenset[str],
        on_attempt: Callable[[Case, Attempt], None],
    ) -> None:
        self._program, self._package, self._job, self._session = program, package, job, session
        self._seconds, self._changed, self._embedded, self._on_attempt = seconds, changed, embedded, on_attempt
        self._reader = GoFailureReader(program.root, program.build.root)
        self._cases = [case for case in package.cases if (case.path, case.name) not in program.build.left_out]
        self._done: set[str] = set()
        self._starts_programs = {file.source.path for file in package.files if starts_programs(file.source.content)}

    @property
    def is_over(self) -> bool:
        job, session = self._job, self._session
        has_a_red = job.stop_at_red and any(attempt.outcome == "failed" for attempt in session.attempts.values())
        return session.cut_short or has_a_red or (bool(job.until) and session.attempts.keys() >= set(job.until))

    def run(self, cases: list[Case], alone: bool) -> None:
        while (waiting := [case for case in cases if case.id not in self._done]) and not self.is_over:
            if self._job.is_overdue:
                self._session.cut_short = True
                return
            lengths = accumulate(len(case.name.encode()) + 1 for case in waiting)
            fitting = sum(length < LONGEST_PATTERN for length in lengths)
            suspects = self._run_process(waiting[: 1 if alone else fitting], alone)
            self.run(suspects, alone=True)

    def _run_process(self, cases: list[Case], alone: bool) -> list[Case]:
        """Returns the tests that have to run alone, since any of them may have ended the process."""
        timer, records = Timer(self._seconds, self._job.deadline), GoEvents()
        names, wanted = dict.fromkeys(case.name for case in cases), {case.id: case for case in cases}
        is_streamed = self._job.on_pass is not None and not self._watches_files

        def on_step(record: GoTestRecord) -> None:
            case = self._case_of(record, records, wanted) if record.ending else None
            if case and record.ending == "pass" and is_streamed:
                self._add(case, result_of(record, case, self._reader), alone, records, record)
            if case and record.ending == "fail" and self._job.stop_at_red:
                timer.stop()

        process = self._program.run(list(names), timer, records, on_step)
        self._add_ended(process, records, wanted, alone)
        unfinished = [case for case in cases if case.id not in self._done]
        if process.ended.stopped == "deadline":
            self._session.cut_short = True
        elif unfinished and not self.is_over:
            return self._explain_the_end(process, records, unfinished, alone)
        return []

    @property
    def _watches_files(self) -> bool:
        """Which data was opened is known only when the process has ended."""
        return any(not path.endswith(".go") for path in self._changed)

    def _case_of(self, record: GoTestRecord, records: GoEvents, wanted: dict[str, Case]) -> Case | None:
        """A package and its `_test` package can each have a test of one name. Both run, in that order."""
        namesakes = [case for case in self._cases if case.name == record.name]
        earlier = Counter(other.name for other in records.tests[: records.tests.index(record)]) if namesakes[1:] else {}
        case = next(iter(namesakes[earlier.get(record.name, 0) :]), None)
        return wanted.get(case.id) if case else None

    def _add_ended(self, process: Process, records: GoEvents, wanted: dict[str, Case], alone: bool) -> None:
        ended = process.ended
        failed = any(record.ending == "fail" for record in records.tests)
        fails_afterwards = records.has_ended and not failed and ended.status != 0 and ended.stopped != "deadline"
        for record in records.tests:
            case = self._case_of(record, records, wanted)
            if case is None or case.id in self._done or not record.ending:
                continue
            may_have_panicked = record is records.last_to_report and not records.has_ended
            result = result_of(record, case, self._reader, ended.log if may_have_panicked else "")
            if fails_afterwards and alone and result.outcome == "passed":
                note = "it hung after the test" if ended.stopped else exit_note(ended.log, ended.status)
                result = Result("teardown_error", note)
            self._add(case, result, alone, records, record, process)
        self._session.failed_as_a_whole |= fails_afterwards and not alone

    def _explain_the_end(self, process: Process, records: GoEvents, unfinished: list[Case], alone: bool) -> list[Case]:
        ended, wanted = process.ended, {case.id: case for case in unfinished}
        if not records.tests or records.has_ended:
            result = self._why_none_ran(process, records)
            for case in unfinished:
                self._add(case, result, alone, records, None, process)
            return []
        last = records.last_to_report
        if last and last.ending == "fail" and self._case_is_done(last, records) and not ended.stopped:
            return []  # its panic ended the process
        running = [(self._case_of(record, records, wanted), record) for record in records.running]
        suspects = [case for case, _ in running if case]
        if not alone and (len(running) != 1 or not suspects):
            return suspects or unfinished[:1]
        result = result_of_death(self._reader, ended.log, ended.status)
        if ended.stopped:
            result = Result("timeout", f"it did not end within {self._seconds:g} s")
        elif not suspects:
            result = Result("crashed", exit_note(ended.log, ended.status))
        self._add((suspects or unfinished)[0], result, alone, records, running[0][1] if running else None, process)
        return []

    def _case_is_done(self, record: GoTestRecord, records: GoEvents) -> bool:
        done = {case.id: case for case in self._cases if case.id in self._done}
        return self._case_of(record, records, done) is not None

    def _why_none_ran(self, process: Process, records: GoEvents) -> Result:
        ended = process.ended
        if ended.stopped:
            return Result("timeout", f"the test program did not start its tests within {self._seconds:g} s")
        if records.has_ended:
            return Result("not_found", "the test program has no such test")
        if ended.status == 0:
            return Result("skipped", "the test program ended without running it, as TestMain can")
        has_main = any(b"func TestMain(" in file.source.content for file in self._package.files)
        is_loading = "testing.go" not in ended.log and "TestMain" not in ended.log
        if panic := self._reader.panic(ended.log, "collect" if is_loading else "setup"):
            return Result("collection_error" if is_loading else "setup_error", failures=(panic,))
        note = exit_note(ended.log or records.printed.text(), ended.status)
        return Result("setup_error" if has_main else "crashed", note)

    def _add(
        self,
        case: Case,
        result: Result,
        alone: bool,
        records: GoEvents,
        record: GoTestRecord | None,
        process: Process | None = None,
    ) -> None:
        marks, job = self._program.build.marks, self._job
        # A program that the test builds and starts is not traced.
        is_complete = marks is not None and case.path not in self._starts_programs
        footprint = footprint_of(marks or (), record.marks if record else (), is_complete)
        at_import = footprint_of(marks or (), records.marks_on_loading, marks is not None)
        # Every test of the program can read the constants and variables of each file that is compiled in.
        footprint = replace(footprint, loaded=footprint.loaded | at_import.loaded)
        endings = Counter(record.subtests.values() if record else ())
        output = record.text() if record else records.printed.text()
        attempt = Attempt(
            side=job.side.name,
            number=job.number,
            alone=alone,
            outcome=result.outcome,
            note=result.note,
            failures=result.failures,
            phases=(("call", record.ending or "fail"),) if record else (),
            skipped_parts=endings["skip"],
            passed_parts=endings["pass"],
            in_suite=job.suite is not None and not alone,
            footprint=self._with_files(footprint, process, alone),
            at_import=replace(at_import, loaded=at_import.loaded | self._embedded),
            seconds=record.seconds if record else 0.0,
            output=output + (process.ended.log if process and result.outcome != "passed" else ""),
        )
        self._done.add(case.id)
        self._on_attempt(case, attempt)

    def _with_files(self, footprint: Footprint, process: Process | None, alone: bool) -> Footprint:
        """Go logs the opened files for the process as a whole, so tests that ran together share them."""
        opened = process.opened.intersection(self._changed) if process else frozenset()
        sources = {path for path in opened if path.endswith(".go")}
        return replace(footprint, loaded=footprint.loaded | (opened - sources), read_source=alone and bool(sources))
