"""Running the whole suite on the variants that their own tests let through.

A test can depend on a line that it never runs: another test filled a cache or a shared fixture, or a value was worked
out on import. So no variant is a gap until the suite has passed with it, written into the files as its patch would be.
To save time, variants that do not overlap share one run. They are told apart only if that run fails.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from redproof.interfaces.runner import Job, JobResult
from redproof.model.observation import Attempt, Case, SideName
from redproof.model.variant import Variant
from redproof.workflows.check.test_runs import RunContext
from redproof.workflows.check.variants.searches import Search
from redproof.workflows.check.variants.trials import SLOWDOWN, SPARE_SECONDS, Answer, PassingTest, TestRecord, Trials

LEAST_SECONDS_TO_SHARE = 2.0  # a shorter suite is not worth loading twice
_LABEL = "running the suite on the variants that survived"


@dataclass(frozen=True)
class HeadSuite:
    """The suite as it ran on the head."""

    suites: Sequence[str]
    passing: Mapping[str, PassingTest]  # in the suite's order
    not_passing: frozenset[str]  # ids of the tests, and paths of the files, that neither passed nor were skipped

    @property
    def seconds(self) -> float:
        return sum(test.on_head.seconds for test in self.passing.values())


class _Red(NamedTuple):
    case: Case
    attempt: Attempt


class SuiteConfirmation:
    """Confirms or refutes the candidates of searches. `trials` is used between the runs of the suite."""

    def __init__(self, context: RunContext, suite: HeadSuite, record: TestRecord, trials: Callable[[], Trials]) -> None:
        self._context, self._suite, self._record, self._trials = context, suite, record, trials
        self._may_share = suite.seconds > LEAST_SECONDS_TO_SHARE
        self._lane: dict[Search, str] = {}  # searches in different lanes do not share a run
        self._deadline: float | None = None

    @property
    def seconds_needed(self) -> float:
        """About how long one round takes."""
        return 1 + 1.3 * self._suite.seconds / self._context.executor.width

    def run(self, searches: Sequence[Search], deadline: float | None) -> None:
        """One round. A search may keep its candidate, which the next round then tries in other company."""
        self._deadline, batches = deadline, self._batches(searches)
        shares = max(1, self._context.executor.width // len(batches)) if self._may_share else 1
        jobs = [self._jobs(_together(batch), shares) for batch in batches]
        results = iter(self._context.executor.run(_LABEL, [job for of_batch in jobs for job in of_batch]))
        for batch, of_batch in zip(batches, jobs, strict=True):
            result = _joined([next(results) for _ in of_batch])
            if red := self._first_red(result):
                self._explain(batch, red, was_shared=shares > 1)
            elif not result.cut_short:
                for search in batch:
                    search.confirm()

    def _batches(self, searches: Sequence[Search]) -> list[list[Search]]:
        batches: list[list[Search]] = []
        for search in searches:
            batch = next((batch for batch in batches if all(self._may_join(search, other) for other in batch)), None)
            if batch is None:
                batches.append(batch := [])
            batch.append(search)
        return batches

    def _may_join(self, search: Search, other: Search) -> bool:
        assert search.candidate and other.candidate
        return self._lane.get(search) == self._lane.get(other) and not _clash(
            search.candidate.variant, other.candidate.variant
        )

    def _jobs(self, variant: Variant, shares: int = 1) -> list[Job]:
        """Jobs that run each suite on a variant, in as many shares of its files."""
        longest = max((test.on_head.seconds for test in self._suite.passing.values()), default=0)
        timeout = SLOWDOWN * (longest + self._record.set_up_seconds) + SPARE_SECONDS
        job = Job(
            self._context.sides.of_variant(SideName.MUTANT, variant),
            alone_up_to=0,
            stop_at_red=True,
            deadline=self._deadline,
            timeout=min(timeout, self._context.executor.settings.timeout),
        )
        share_of = self._share_of_each_file(shares)
        left_out = self._suite.not_passing | self._record.flaky
        return [
            replace(job, suite=suite, leave_out=left_out | {path for path in share_of if share_of[path] != share})
            for suite in self._suite.suites
            for share in sorted({0, *share_of.values()})
        ]

    def _share_of_each_file(self, shares: int) -> dict[str, int]:
        """The suite is cut into stretches that take about as long, so that neighbours stay together."""
        share_of: dict[str, int] = {}
        total, elapsed = self._suite.seconds or 1, 0.0
        for test in self._suite.passing.values():
            share_of.setdefault(test.case.path, min(int(shares * elapsed / total), shares - 1))
            elapsed += test.on_head.seconds
        return share_of

    def _first_red(self, result: JobResult) -> _Red | None:
        """A test that passed on the head, or is new, and does not pass here."""
        for test_id, attempt in result.attempts.items():
            if attempt.outcome not in ("passed", "skipped"):
                return _Red(result.cases[test_id], attempt)
        if result.uncollected or result.aborted:
            for test in self._suite.passing.values():
                why = result.why_uncollected(test.case.path) or result.aborted
                is_due = test.case.id not in result.attempts and test.case.id not in self._record.flaky
                if is_due and why and why.outcome != "skipped":
                    return _Red(test.case, why)
        return None

    def _explain(self, batch: list[Search], red: _Red, was_shared: bool) -> None:
        """Find the candidates that are to blame for a red, or else what is."""
        test = self._suite.passing.get(red.case.id)
        if test and self._refute_with(test, batch):
            return
        blames_the_variants = self._blames_the_variants(batch, red.case)
        if blames_the_variants is None:
            return
        if not blames_the_variants and was_shared:  # it may need a test of another share
            self._may_share = False
        elif not blames_the_variants and red.case.id not in self._record.flaky:
            self._record.flaky.add(red.case.id)
        elif len(batch) > 1:
            for number, search in enumerate(batch):
                self._lane[search] = self._lane.get(search, "") + "ab"[number % 2]
        else:
            self._refute_in_the_suite(batch[0], test, red.attempt)

    def _refute_with(self, test: PassingTest, batch: list[Search]) -> bool:
        """Try each candidate on that test alone, and say whether any is refuted."""
        is_any_refuted = False
        for search in batch:
            assert search.candidate
            answer = self._trials().answer(search.candidate, [test])
            if answer.outcome in ("caught", "no answer"):
                search.refute(answer, test)
                is_any_refuted = True
        return is_any_refuted

    def _blames_the_variants(self, batch: list[Search], case: Case) -> bool | None:
        """Whether the suite up to the test fails again with the variants, and passes without. None if time is up."""
        on_variants, on_head = (
            [replace(job, until=[case.id]) for job in self._jobs(variant)] for variant in (_together(batch), Variant())
        )
        results = self._context.executor.run(_LABEL, [*on_variants, *on_head, *on_variants])
        if any(result.cut_short for result in results):
            return None
        count = len(on_head)
        reds = [self._first_red(_joined(results[start : start + count])) for start in (0, count, 2 * count)]
        return [red is not None for red in reds] == [True, False, True]

    def _refute_in_the_suite(self, search: Search, test: PassingTest | None, attempt: Attempt) -> None:
        assert search.candidate
        if test and self._trials().reaction(search.candidate, test, attempt) == "notices":
            search.refute(Answer("caught", test.case.id), test)
        else:
            search.refute(Answer("no answer", attempt.explanation or attempt.outcome))


def _clash(first: Variant, second: Variant) -> bool:
    if first == second:
        return False
    if set(first.from_base) & set(second.paths) or set(second.from_base) & set(first.paths):
        return True
    return any(one.overlaps(other) for one in first.replacements for other in second.replacements)


def _together(batch: Sequence[Search]) -> Variant:
    variants = [search.candidate.variant for search in batch if search.candidate]
    return Variant(
        replacements=tuple({replacement: None for variant in variants for replacement in variant.replacements}),
        from_base=tuple({path: None for variant in variants for path in variant.from_base}),
    )


def _joined(results: Sequence[JobResult]) -> JobResult:
    joined = JobResult()
    for result in results:
        joined.add(result)
    return joined
