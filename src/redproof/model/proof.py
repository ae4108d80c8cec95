"""The report of `redproof prove`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from redproof.model.trace import Place, Reason

ProofResult = Literal["supported", "not_supported", "inconclusive"]
ProofReason = Reason | Literal["old_passes", "new_fails", "confounded", "marker_missing", "unrelated_failure"]
EXIT_CODES: dict[ProofResult, int] = {"supported": 0, "not_supported": 1, "inconclusive": 2}


class Marker(NamedTuple):
    """The text that `--expect` gives, and the lines of the test function's assertions that carry it."""

    text: str
    path: str
    spans: Sequence[tuple[int, int]]


class Phase(Struct):
    """One step of a test's run."""

    when: str
    outcome: str


class ProofAttempt(Struct, kw_only=True):
    """One run of the test. `log` is relative to the evidence folder."""

    side: Literal["before", "after"]
    number: int
    outcome: Literal["passed", "failed"] | Reason
    at_marker: bool
    phases: list[Phase]
    failure: Place | None
    seconds: float
    log: str


class Proof(Struct, kw_only=True):
    """The answer of `redproof prove`. `controls` ran on the old code with every file of `confounds` overlaid too."""

    version: Literal[1] = 1
    result: ProofResult
    reason: ProofReason | None
    detail: str
    hint: str | None
    test: str
    marker: str
    before: str
    after: str
    changed_paths: list[str]
    confounds: list[str]
    attempts: list[ProofAttempt]
    controls: list[ProofAttempt]
    environment: dict[str, str]
    notes: list[str]
    limits: list[str]
    seconds: float
