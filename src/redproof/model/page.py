"""What the Proof page is told, beyond the trace."""

from typing import Literal

from msgspec import Struct

from redproof.model.trace import (
    ApprovalRow,
    ChangeRow,
    CriterionTrace,
    Evidence,
    Gap,
    GateRow,
    LineStatus,
    Link,
    Location,
    Result,
    Risk,
    Tdd,
    TestRow,
    Trace,
    Verdict,
)

PartKind = Literal["criterion", "test", "change", "gate", "approval"]
Depth = Literal["some tests", "quick", "full"]
JobState = Literal["running", "done", "failed", "cancelled"]


class PagePart(Struct, frozen=True):
    """Something that can be selected on the page, such as a test or a change."""

    kind: PartKind
    id: str


class Paging(Struct):
    """A page's number, the most rows that it holds of each list, and how many pages there are."""

    number: int
    size: int
    pages: int


class CheckPass(Struct, kw_only=True):
    """One check, or re-run, whose observations are shown."""

    at: str
    depth: Depth
    python: str
    options: dict[str, str | int | float | bool | None]
    tests: int


class ObservationState(Struct):
    """Whether stored observations apply to the files as they are now.

    `outdated`: the last check against this base, at `at`, saw other content or used another interpreter.
    `why` says so, or why observations that are `current` give no verdict.
    `judged_with` holds the flags that bear on the verdict, such as `--strict`.
    """

    state: Literal["none", "current", "outdated"]
    at: str | None = None
    depth: Depth | None = None
    why: str | None = None
    passes: list[CheckPass] = []
    judged_with: list[str] = []


class TestBrief(Struct):
    """A test without its attempts and history. One that is not `listed` can reach a change, and is on no page."""

    id: str
    result: Result = "not_run"
    tdd: Tdd | None = None
    evidence: Evidence | None = None
    location: Location = "located"
    listed: bool = True


class LinkedRows(Struct):
    """The rows that a page's rows link to, and that its own lists do not hold.

    A change lists only its nearest tests, and a parametrised one by its function if it was not run. `links` has, by
    change, its other links to the tests that are shown.
    """

    criteria: list[CriterionTrace]
    tests: list[TestBrief]
    changes: list[ChangeRow]
    links: dict[str, list[Link]]


class ProofPage(Trace, kw_only=True):
    """One page of a trace. `places` is parallel to `risks`; `marks` gives the kinds of risk by a row's id.

    `totals` counts the whole trace, and `listed` what the pages hold together, which a filter can make fewer.
    """

    page: Paging
    totals: dict[str, int]
    listed: dict[str, int]
    statuses: dict[str, dict[str, int]]
    verdict_word: str  # such as "Proven in part"
    headline: str
    untried: str | None = None  # how many changed lines have no answer, and why
    observed: ObservationState
    places: list[PagePart | None]
    marks: dict[str, list[str]]
    context: LinkedRows
    repository: str
    sample: bool = False


class DiffLine(Struct, array_like=True):
    """A line of a diff. `tokens` are pairs of a kind of syntax and its text. A `gap` stands for lines left out."""

    edit: Literal["same", "added", "removed", "gap"]
    old: int | None
    new: int | None
    mark: Literal["pinned", "run", "unrun"] | None
    tokens: list[tuple[str, str]]


class Diff(Struct):
    """One change's diff. `note` says why some or all of it is missing.

    `statuses` is parallel to `lines`, and says how firmly the tests hold each line of a changed statement.
    """

    lines: list[DiffLine]
    note: str | None = None
    statuses: list[LineStatus | None] = []


class PartDetail(Struct, kw_only=True):
    """One part in full. `logs` is parallel to the test's attempts, and `links` are all of the change's."""

    version: Literal[1] = 1
    criterion: CriterionTrace | None = None
    test: TestRow | None = None
    change: ChangeRow | None = None
    gates: list[GateRow] = []
    approvals: list[ApprovalRow] = []
    logs: list[str] = []
    raised: str | None = None  # the whole message of the test's `failure`, with the values that were compared
    diff: Diff | None = None
    links: list[Link] = []
    gaps: list[Gap] = []
    criteria: list[str] = []
    changes: list[str] = []
    risks: list[Risk] = []


class TargetChoice(Struct):
    """An entry of the page's picker. `query` goes after `/api/proof?`."""

    kind: Literal["run", "live", "session", "range"]
    label: str
    query: str


class TargetChoices(Struct, kw_only=True):
    """What can be proved here. The page opens on the first."""

    version: Literal[1] = 1
    targets: list[TargetChoice]
    repository: str
    sample: bool = False


class ApiError(Struct):
    """An error, with its cause and its remedy."""

    code: str
    message: str
    hint: str


class JobProgress(Struct):
    """How far a job has come.

    It counts runs of tests, or files in a job that only reads.
    `total` grows as a check finds more to run; it is `exact` while the present stage's size is known.
    """

    done: int = 0
    total: int = 0
    exact: bool = False
    stage: str = "starting"
    recent: list[str] = []


class JobOutcome(Struct):
    """What a job found: how many tests had each result and, for a whole check, the verdict and the gaps."""

    results: dict[str, int]
    verdict: Verdict | None = None
    gaps: int = 0


class JobStatus(Struct, kw_only=True):
    """A job of the server: a whole check, a re-run of some tests, or reading a change without running anything.

    A job that is `done` ran to its end, and `outcome` says whether its tests passed.
    """

    version: Literal[1] = 1
    id: str
    kind: Literal["check", "tests", "read"]
    query: str
    tests: list[str] = []
    left_out: list[str] = []  # the ids that were asked for, and name no test of the head
    state: JobState = "running"
    progress: JobProgress
    outcome: JobOutcome | None = None
    error: ApiError | None = None
