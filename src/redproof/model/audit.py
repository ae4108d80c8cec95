"""What `redproof audit` asks of a worker, what comes back, and the summary of a whole history."""

from typing import Any, Literal

from msgspec import Struct

from redproof.model.errors import RedproofError
from redproof.model.trace import CheckDepth, Held, RiskKind, Verdict

# Why a commit's tests gave no evidence.
CommitLabel = Literal["suite_cannot_start", "setup_failed", "no_parent", "check_failed"]


class AuditError(Struct, frozen=True):
    """A stable `code`, the cause, and what to do about it."""

    code: str
    message: str
    hint: str

    @classmethod
    def of(cls, error: RedproofError) -> "AuditError":
        return cls(error.code, error.message, error.hint)

    def as_exception(self) -> RedproofError:
        return RedproofError(self.code, self.message, self.hint)


class AuditOptions(Struct, frozen=True):
    """The options that can alter a commit's result. `flags` are those of `check` that overrule a setting."""

    depth: CheckDepth = "full"
    refactor: bool = False
    flags: dict[str, Any] = {}
    setup: str | None = None


class CommitOrder(Struct, frozen=True, kw_only=True):
    """The work on one commit. It names no path of the client's, so any machine with the history can do it."""

    commit: str
    parent: str
    options: AuditOptions
    environment: str | None = None  # with `--setup`: commits with the same value share an environment
    wants_task: bool = False
    known_trace: str | None = None  # the commit was checked before, and only its task is missing
    only_find_runners: bool = False  # run no test, and fail if a runner is not installed


class PlacedOrder(Struct, frozen=True):
    """An order, with what only the machine that carries it out knows."""

    order: CommitOrder
    repo: str
    environments: str  # the folder for the clones of `--setup`
    jobs: int


class ReplayedTask(Struct, frozen=True):
    """A proven commit as two patches, and the tests that were seen to fail or pass between them."""

    patch: str
    test_patch: str
    fail_to_pass: list[str]
    pass_to_pass: list[str]


class CommitOutcome(Struct, kw_only=True):
    """The answer to a `CommitOrder`. `trace` is redacted JSON, and is None if the check failed with `error`."""

    trace: str | None = None
    error: AuditError | None = None
    task: ReplayedTask | None = None
    why_no_task: str | None = None
    met_contention: bool = False  # a test may have failed over a port or a lock that another commit's test held


class AuditedCommit(Struct, kw_only=True):
    """One commit's result. `verdict` is null if the machine or redproof failed; the next audit tries it again."""

    commit: str
    subject: str
    verdict: Verdict | None
    seconds: float
    resumed: bool
    date: str
    blocked_by: list[RiskKind] = []
    label: CommitLabel | None = None
    error: AuditError | None = None
    held: Held | None = None
    why_no_task: str | None = None  # for a proven commit that `--export-tasks` left out


class BlockReason(Struct):
    """How many commits a kind of risk blocked."""

    kind: RiskKind
    commits: int


class SettingEffect(Struct):
    """What another setting would have done to this many commits."""

    setting: str
    effect: Literal["unblocks", "blocks", "may_answer"]
    commits: int


class HeldPeriod(Struct):
    """The changed statements of some consecutive commits, and the dates of the first and the last."""

    start: str
    end: str
    commits: int
    held: Held


class UntestedFile(Struct):
    """A file that `commits` commits changed. In `untested` of them, some of its change was held by no test."""

    path: str
    commits: int = 0
    untested: int = 0
    gaps: int = 0


class AuditSummary(Struct, kw_only=True):
    """The commits taken together. `blocked` are unproven; `no_answer` are inconclusive, or have no verdict."""

    verdicts: dict[Verdict, int]
    blocked: int
    no_answer: int
    labels: dict[CommitLabel, int]
    reasons: list[BlockReason]
    settings: list[SettingEffect]
    held: Held | None
    held_over_time: list[HeldPeriod]
    untested_files: list[UntestedFile]


class AuditResult(Struct, kw_only=True):
    """The answer of `redproof audit`. Commits are listed oldest first."""

    version: Literal[1] = 1
    repository: str
    range: str
    depth: CheckDepth
    commits: list[AuditedCommit]
    not_reached: int = 0  # commits that an interrupted audit left for the next one
    interrupted: bool = False
    summary: AuditSummary
    tasks: int | None = None  # how many `--export-tasks` wrote
    seconds: float

    @property
    def exit_code(self) -> int:
        return 2 if self.interrupted or any(row.verdict is None for row in self.commits) else 0
