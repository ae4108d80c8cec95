"""The runner's interface: what to run, and what came of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from redproof.interfaces.side import Side
from redproof.model.observation import Attempt, Case
from redproof.model.test_ids import TestId

ALWAYS_ALONE = 10**9


@dataclass(frozen=True)
class Job:
    """Tests to run on a side as one attempt: those of `selectors` or, if `cases` is given, exactly these."""

    side: Side
    number: int = 0
    selectors: Sequence[TestId] = ()
    cases: Sequence[Case] | None = None
    siblings: Mapping[str, list[str]] = field(default_factory=dict)  # every id of each case's function, in order
    forced: bool = True  # also if the project deselects them
    alone_up_to: int = ALWAYS_ALONE  # more tests than this run together, in one process
    exclusive: bool = False  # no other test runs meanwhile, and no other test file is imported
    stop_at_red: bool = False
    collect_only: bool = False
    in_suite: bool = False  # the suite's other files are imported too, as they are in a run of all tests

    @property
    def wanted(self) -> list[TestId]:
        return list(dict.fromkeys(self.selectors if self.cases is None else (case.selector for case in self.cases)))


@dataclass
class JobResult:
    """`uncollected` holds what became of files, or folders, whose tests could not be collected."""

    cases: dict[str, Case] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    uncollected: dict[str, Attempt] = field(default_factory=dict)

    def add(self, other: "JobResult") -> None:
        self.cases |= other.cases
        self.attempts |= other.attempts
        self.uncollected |= other.uncollected

    def why_uncollected(self, path: str) -> Attempt | None:
        while path and path not in self.uncollected:
            path = path.rpartition("/")[0]
        return self.uncollected.get(path)


def ids_by_function(cases: Iterable[Case]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for case in cases:
        found[case.function].append(case.id)
    return dict(found)
