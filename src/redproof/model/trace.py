"""The trace: what `redproof check` found."""

from enum import StrEnum
from typing import Literal, get_args

from msgspec import UNSET, Struct, UnsetType, field

from redproof.model.claims import ClaimRow

Verdict = Literal["proven", "unproven", "nothing_to_prove", "unchecked", "inconclusive"]
Evidence = Literal["observed", "reported"]
Edit = Literal["added", "modified", "unchanged", "deleted"]
Result = Literal["witness", "passes_on_both", "fails_on_new", "already_failing", "inconclusive", "not_run"]
Red = Literal["assertion", "crash"]
Reason = Literal[
    "collection_error",
    "setup_error",
    "teardown_error",
    "missing_api",
    "skipped",
    "timeout",
    "crashed",
    "unstable",
    "order_dependent",
    "wrong_import",
    "needs_build",
    "needs_plugin",
    "needs_file",
    "shared_state",
    "misses_change",
    "not_found",
    "unclassified",
    "out_of_time",
]
Location = Literal["located", "bare", "ambiguous", "unlocated", "unparsed", "ignored", "deleted"]
Tdd = Literal["proven", "never_red", "red", "stale", "blocked"]
CriterionStatus = Literal["proven", "kept", "never_red", "failing", "untested", "unknown"]
GateStatus = Literal["passed", "failed", "skipped"]
SubjectKind = Literal["spec", "criterion", "path"]
Status = Literal["pinned", "exercised", "reached", "unreached", "unknown"]
RiskKind = Literal[
    "test_fails",
    "test_silenced",
    "refactor_unproven",
    "criterion_untested",
    "criterion_unproven",
    "gate_red",
    "false_claim",
    "no_witness",
    "removed_but_used",
    "expectation_changed",
    "change_untested",
    "change_unpinned",
    "test_gap",
    "test_never_red",
    "suite_incomplete",
    "not_checkable",
    "change_reverted",
    "test_inconclusive",
    "untracked_test",
    "blast_radius",
    "gate_skipped",
    "approval_stale",
    "criterion_removed",
    "self_reported",
    "rewritten_since_red",
    "code_changed_since_green",
]
LineStatus = Literal["held", "weak", "not_run", "untried"]
GapKind = Literal["not_run", "undone", "mutant"]
CheckDepth = Literal["static", "quick", "full"]
RefactorClaim = Literal["flag", "commits"]

RISK_KINDS: tuple[RiskKind, ...] = get_args(RiskKind)
EXIT_CODES: dict[Verdict, int] = {"proven": 0, "nothing_to_prove": 0, "unchecked": 0, "unproven": 1, "inconclusive": 2}


class Target(Struct):
    """The two trees compared. `head` is null for uncommitted work."""

    kind: Literal["range", "worktree", "staged"]
    base: str
    head: str | None


class Place(Struct, frozen=True):
    """Where a test failed, and what was raised there."""

    path: str
    line: int
    source: str
    message: str


class AttemptRow(Struct):
    """One run of one test on one side."""

    side: str
    number: int
    alone: bool
    outcome: Literal["passed", "failed"] | Reason
    seconds: float
    log: str | None = None


class HistoryRow(Struct, kw_only=True):
    """One recorded outcome. `event` is its number in the ledger. One under a doubtful id does not count."""

    event: int
    at: str
    outcome: Literal["passed", "failed"] | Reason
    evidence: Evidence
    counts: bool = True
    recorded_as: str | None = None
    command: str | None = None
    message: str | None = None
    failure: Place | None = None


class TestRow(Struct, kw_only=True):
    """What one test showed."""

    id: str
    edit: Edit
    result: Result
    red: Red | None = None
    against: Literal["base", "stubs"] | None = None
    reason: Reason | None = None
    detail: str | None = None
    hint: str | None = None
    failure: Place | None = None
    location: Location = "located"
    tdd: Tdd | None = None
    recorded_as: str | None = None
    evidence: Evidence | None = None
    history: list[HistoryRow] = []
    attempts: list[AttemptRow] = []


class Link(Struct, frozen=True):
    """How a test is tied to a change: `observed` to run it, or else the weakest step on the static path."""

    test: str
    method: str
    distance: int


class GateRow(Struct, kw_only=True):
    """A named check's latest verdict. It is `outdated` if product code has changed since."""

    name: str
    status: GateStatus
    evidence: Evidence
    at: str
    subject: str | None = None
    reason: str | None = None
    command: str | None = None
    outdated: bool = False


class ApprovalRow(Struct, kw_only=True):
    """It is `stale` if its subject is no longer what was approved."""

    subject: str
    kind: SubjectKind
    by: str
    at: str
    stale: bool
    note: str | None = None


class CriterionTrace(Struct, kw_only=True):
    """An acceptance criterion, its tests, and the changes that those run or can reach."""

    id: str
    text: str
    status: CriterionStatus
    evidence: Evidence | None = None
    detail: str | None = None
    tests: list[str] = []
    changes: list[str] = []
    gates: list[GateRow] = []
    approvals: list[ApprovalRow] = []


class StatementRow(Struct, kw_only=True):
    """A changed statement. It is `held` if every variant of it turned a test red, and `weak` if one did not."""

    line: int
    end_line: int
    status: LineStatus
    variants: int = 0  # how many gave an answer
    held_by: list[str] = []  # the tests that turned red
    reason: str | None = None  # why it is `untried`


class Gap(Struct, kw_only=True):
    """Changed lines that no test runs, or a wrong version of them with which the tests still pass."""

    change: str
    path: str
    line: int
    end_line: int
    kind: GapKind
    patch: str | None = None  # a unified diff against the head; null for `not_run`
    message: str
    hint: str | None = None
    before: str | None = None  # the lines that the patch takes out
    after: str | None = None  # the lines that it puts in


class Held(Struct):
    """Tests hold `lines` of the `of` changed statements. The others have a gap, or are `untried`."""

    lines: int = 0
    of: int = 0
    untried: int = 0


class ChangeRow(Struct, kw_only=True):
    """A changed definition or file, and what it rests on."""

    id: str
    edit: Literal["added", "modified"]
    line: int | None = None
    status: Status
    reason: str | None = None
    pinned_by: str | None = None
    tests: list[str] = []
    links: list[Link] = []
    tests_run: int = 0
    tests_not_run: int = 0
    unrun_lines: list[int] = []
    statements: list[StatementRow] = []
    callers: list[str] = []
    gates: list[GateRow] = []
    approvals: list[ApprovalRow] = []


class WhyNotJudged(StrEnum):
    """Why a change needs no test. Reports show the value as it is."""

    DOCS = "docs"
    MANIFEST = "manifest"
    TOOLING = "tooling"
    IGNORED = "ignore-paths"
    REMOVED = "removed"
    SUBMODULE = "submodule"
    FILE_MODE = "file mode"
    FORMATTING = "formatting"
    COMMENTS = "comments, docstrings or formatting"
    TYPING = "typing"
    TYPING_OR_EXPORTS = "typing or exports"
    IMPORTS = "imports"
    VERSION = "version"
    WORDING = "the wording of a message"
    RENAME = "a consistent rename"
    SAME_MEANING = "a rewrite that means the same"
    UNREACHABLE = "unreachable code"
    IDLE_SCRIPT = "a script that no test reaches"

    @property
    def is_prose(self) -> bool:
        """Whether the file is written for people or tools, and not run as part of the product."""
        return self in (WhyNotJudged.DOCS, WhyNotJudged.MANIFEST, WhyNotJudged.TOOLING)

    @property
    def is_code(self) -> bool:
        """Whether the edit is to something that runs, so that the suite has to speak for it."""
        return not self.is_prose and self not in (WhyNotJudged.COMMENTS, WhyNotJudged.IGNORED, WhyNotJudged.IDLE_SCRIPT)


class NotJudged(Struct, frozen=True):
    """A change that no test is expected to catch."""

    id: str
    why: WhyNotJudged


class Waiver(Struct, frozen=True):
    """A `Redproof-Allow` trailer."""

    kind: str
    reason: str
    commit: str
    by: str


class Risk(Struct, kw_only=True):
    """Something that a reviewer should look at, and the line where it is best shown."""

    kind: RiskKind
    blocking: bool = False
    subject: str | None = None
    path: str | None = None
    line: int | None = None
    message: str
    hint: str | None = None
    before: str | None = None
    after: str | None = None
    waiver: Waiver | None = None


class Refactor(Struct):
    """The claim that behaviour is unchanged. `claimed` is null if nobody made it; `holds`, if it was not tried."""

    claimed: RefactorClaim | None
    holds: bool | None
    source: str | None = None  # the words that made the claim and where they stand, for a claim by commits


class SuiteCounts(Struct):
    """The test cases of the head's suite. `collected` is the sum of the other three.

    `not_run` were left out by the budget or by `--related`. `no_answer` could not be run as the project would run them.
    """

    collected: int
    ran: int
    not_run: int
    no_answer: int


class ProjectRow(Struct):
    """A project that the change touches, with its own verdict. `root` is "." for the repository's."""

    root: str
    language: str
    runner: str
    verdict: Verdict

    @property
    def label(self) -> str:
        return f"{self.root} ({self.runner})"


class Trace(Struct, kw_only=True):
    """The answer of `redproof check`."""

    version: Literal[1] = 1
    verdict: Verdict
    evidence: Evidence | None
    depth: CheckDepth
    sandbox: bool = False
    report_only: bool = False  # the exit code is 0, whatever the verdict
    target: Target
    run: str | None = None
    session: str | None = None
    projects: list[ProjectRow] = []
    criteria: list[CriterionTrace] = []
    tests: list[TestRow] = []
    changes: list[ChangeRow] = []
    held: Held = field(default_factory=Held)
    gaps: list[Gap] = []  # the most important first
    not_judged: list[NotJudged] = []
    risks: list[Risk] = []
    gates: list[GateRow] = []
    approvals: list[ApprovalRow] = []
    claims: list[ClaimRow] = []
    refactor: Refactor | None = None
    waivers: list[Waiver] = []
    suite: SuiteCounts | None = None  # null where the suite was not run, as with `--quick`
    interrupted: bool = False  # the check was stopped, and this is what it knew by then
    error: dict[str, str] | UnsetType = UNSET  # only then, and as for any command that is interrupted
    related_not_run: int = 0
    notes: list[str] = []
    limits: list[str] = []
    seconds: float = 0.0

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return EXIT_CODES["inconclusive"]
        return 0 if self.report_only else EXIT_CODES[self.verdict]
