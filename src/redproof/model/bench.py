"""ProofBench's fixtures and results."""

from typing import Literal

from msgspec import Struct

from redproof.model.issue import Draft, Issue, Readiness, TestStatus


class Expected(Struct, kw_only=True, forbid_unknown_fields=True):
    """Only what a fixture states is compared. docs/proofbench.md says how."""

    verdict: Readiness
    test_status: TestStatus
    explicit: list[str] | None = None
    ids: list[str] | None = None
    labels: list[str] | None = None
    first_file: str | None = None
    first_test: str | None = None
    unverified_paths: list[str] | None = None
    setup: Literal["DOCUMENTED", "UNKNOWN"] | None = None
    commands: list[str] | None = None
    rejected_paths: int | None = None
    rejected_source_ids: int | None = None
    rejected_quotes: int | None = None
    rejected_commands: int | None = None
    warnings: list[str] | None = None
    questions: list[str] | None = None
    never_says: list[str] | None = None


class Fixture(Struct, kw_only=True, forbid_unknown_fields=True):
    invariant: str
    issue: Issue
    files: list[str]
    contents: dict[str, str] = {}
    truncated: bool = False
    draft: Draft | None = None
    expected: Expected


class FieldComparison(Struct):
    field: str
    expected: object
    actual: object
    matches: bool


class FixtureResult(Struct):
    name: str
    invariant: str
    passed: bool
    comparisons: list[FieldComparison]


class BenchResult(Struct, kw_only=True):
    """The answer of `redproof bench`."""

    version: Literal[1] = 1
    passed: int
    failed: int
    fixtures: list[FixtureResult]
