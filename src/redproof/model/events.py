"""The events of the ledger, format 1. Their JSON is stored and exported: add optional fields, and change none.

The names and docstrings of these classes appear in `redproof schema`.
"""

from typing import Literal, NamedTuple

from msgspec import Struct

from redproof.model.observation import Outcome
from redproof.model.trace import Evidence, GateStatus, Place, Result, SubjectKind


class _Part(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class _Event(_Part, frozen=True, tag_field="kind"):
    pass


class Code(_Part, frozen=True):
    """The product at some moment: a commit, and a digest of each file that differed from it ("" if it was gone)."""

    commit: str
    files: dict[str, str] = {}


class Stamp(_Part, frozen=True):
    """Digests of a test itself (`body`), and of the test code that it runs in."""

    body: str
    context: str


class SpecCriterion(_Part, frozen=True):
    """`wording` is a digest of what it asks for, without the tests that it names."""

    id: str
    text: str
    wording: str
    keep: bool = False
    tests: tuple[str, ...] = ()


class TestOutcome(_Part, frozen=True):
    """`test` is a full id, unless there is a `doubt`. `given` is the id as it was typed, where that differs."""

    test: str
    outcome: Outcome
    given: str | None = None
    doubt: Literal["bare", "ambiguous"] | None = None
    stamp: Stamp | None = None
    message: str | None = None
    failure: Place | None = None


class Uncollected(_Part, frozen=True):
    """A file or folder whose tests could not run. The root's path is ""."""

    path: str
    outcome: Outcome
    message: str | None = None


class Finding(_Part, frozen=True):  # a check's result that contradicts what was reported of a test
    test: str
    result: Result
    stamp: Stamp | None = None


class RunStarted(_Event, frozen=True, tag="run_started"):
    base: str  # a commit


class RunFinished(_Event, frozen=True, tag="run_finished"):
    pass


class SpecRead(_Event, frozen=True, tag="spec_read"):
    """A run's spec, at its start and after each edit. A file has a `path`: relative inside the repository."""

    source: str
    text: str
    criteria: tuple[SpecCriterion, ...]
    path: str | None = None


class SessionStarted(_Event, frozen=True, tag="session_started"):
    """`tree` is in the object store beside the ledger."""

    name: str
    tree: str
    commit: str


class Linked(_Event, frozen=True, tag="linked"):
    criterion: str
    test: str


class TestsRan(_Event, frozen=True, tag="tests_ran"):
    evidence: Evidence
    code: Code
    outcomes: tuple[TestOutcome, ...]
    uncollected: tuple[Uncollected, ...] = ()
    command: str | None = None


class Checked(_Event, frozen=True, tag="checked"):
    """What `check` saw of tests that had been reported, on `base` and on `code`."""

    base: str
    code: Code
    findings: tuple[Finding, ...]


class GateDecided(_Event, frozen=True, tag="gate_decided"):
    name: str
    status: GateStatus
    evidence: Evidence
    code: Code
    subject: str | None = None
    reason: str | None = None
    command: str | None = None


class Approved(_Event, frozen=True, tag="approved"):
    """`content` is a digest of the subject as it was approved."""

    subject: str
    subject_kind: SubjectKind
    content: str
    by: str
    email: str | None = None
    note: str | None = None


Event = RunStarted | RunFinished | SpecRead | SessionStarted | Linked | TestsRan | Checked | GateDecided | Approved


class Entry(NamedTuple):
    """An event in its place. `worktree` is git's name for a linked worktree, and "" for the main one."""

    seq: int
    at: str
    run: str | None
    worktree: str
    event: Event
