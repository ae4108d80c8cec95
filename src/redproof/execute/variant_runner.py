"""Running tests on one variant after another, as cheaply as the runner allows.

the variant alters only what runs in tests    one fork of a session that has the head loaded
it alters what runs on loading                one session for the variant, and a fork for each run
the runner keeps nothing loaded               one session for each run
"""

import contextlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from redproof.execute.contention import met_contention
from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.interfaces.runner import Job, JobResult, LoadedTests, SessionResult
from redproof.interfaces.side import Side
from redproof.model.observation import Case, SideName
from redproof.model.variant import Variant


class Limits(NamedTuple):
    """As in `Job`."""

    timeout: float
    cpu_limit: float | None
    deadline: float | None


@dataclass
class _Loaded:
    """Tests that are kept loaded on one variant, or on the head."""

    variant: Variant | None = None
    ids: frozenset[str] = frozenset()
    tests: LoadedTests | None = None
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def close(self) -> None:
        self.cleanup.close()
        self.ids, self.tests = frozenset(), None


class VariantRunner:
    """It serves one thread. `likely_cases` are loaded together, and `lock` is held while the trees are read."""

    def __init__(
        self,
        executor: Executor,
        sides: Sides,
        siblings: Mapping[str, list[str]],
        likely_cases: Sequence[Case],
        lock: threading.Lock,
    ) -> None:
        self._executor, self._sides, self._siblings, self._lock = executor, sides, siblings, lock
        self._cases = {case.id: case for case in likely_cases}
        self._on_head, self._on_variant = _Loaded(), _Loaded()
        self._keeps_loaded = True
        with lock:
            self._head = sides.of_variant(SideName.MUTANT, Variant())  # with no lines to watch

    def run(self, variant: Variant | None, cases: Sequence[Case], limits: Limits, runs_on_load: bool) -> JobResult:
        """Run the cases together, up to the first red. Without a variant, they run on the head."""
        job = Job(self._head, cases=cases, siblings=self._siblings, alone_up_to=0, stop_at_red=True, **limits._asdict())
        is_one_group = len({self._executor.group(path) for path in {case.path for case in cases}}) == 1
        if self._keeps_loaded and is_one_group and (session := self._run_loaded(variant, job, runs_on_load)):
            if not session.met_port_conflict and not any(map(met_contention, session.attempts.values())):
                return JobResult(
                    attempts=session.attempts,
                    uncollected=session.uncollected,
                    aborted=session.aborted,
                    cut_short=session.cut_short,
                )
            self._keeps_loaded = False  # only the scheduler can make sessions take turns
            self.close()
        return self._executor.run_unannounced(replace(job, side=self._side_of(variant)))

    def close(self) -> None:
        self._on_head.close()
        self._on_variant.close()

    def _run_loaded(self, variant: Variant | None, job: Job, runs_on_load: bool) -> SessionResult | None:
        if variant is None or not (runs_on_load or variant.from_base or variant == self._on_variant.variant):
            with self._lock:
                files = variant.contents(self._executor.trees.head.read) if variant else {}
            tests = self._load(self._on_head, None, job)
            if tests and (session := tests.run(job, files)):
                return session
        tests = self._load(self._on_variant, variant, job) if variant else None
        return tests.run(job, {}) if tests else None

    def _load(self, slot: _Loaded, variant: Variant | None, job: Job) -> LoadedTests | None:
        """The slot's tests, loaded anew unless they are still usable and include the job's."""
        cases = list(job.cases or ())
        is_loaded = slot.tests and slot.tests.is_usable and slot.variant == variant
        if is_loaded and slot.ids.issuperset(case.id for case in cases):
            return slot.tests
        slot.close()
        if variant is None:
            self._cases |= {case.id: case for case in cases}
            group = self._executor.group(cases[0].path)
            paths = {
                path for path in {case.path for case in self._cases.values()} if self._executor.group(path) == group
            }
            cases = [case for case in self._cases.values() if case.path in paths]
        slot.variant, slot.ids = variant, frozenset(case.id for case in cases)
        slot.tests = slot.cleanup.enter_context(
            self._executor.loaded(replace(job, side=self._side_of(variant), cases=cases, deadline=None))
        )
        if slot.tests is None:
            self._keeps_loaded = False
            slot.close()
        return slot.tests

    def _side_of(self, variant: Variant | None) -> Side:
        if variant is None:
            return self._head
        with self._lock:
            return self._sides.of_variant(SideName(variant.kind), variant)
