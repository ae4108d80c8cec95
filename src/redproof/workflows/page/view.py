"""A trace with all that its page can ask for, held in memory: a working tree's objects do not outlast a check."""

from dataclasses import dataclass

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.changes import ChangeEvidence
from redproof.model.page import Observed
from redproof.model.trace import Trace
from redproof.workflows.check.run import Observations
from redproof.workflows.check.selection import Selection

LARGEST_SOURCE = 2 << 20


@dataclass
class View:
    """`sources` holds each changed file at the base and at the head; None for one that is no text, or too large."""

    trace: Trace
    observed: Observed
    repository: str
    tests: dict[str, TestAttempts]
    supports: dict[str, ChangeEvidence]
    sources: dict[str, tuple[str, str] | None]
    paths: frozenset[str]

    @classmethod
    def of(cls, trace: Trace, selection: Selection, seen: Observations, observed: Observed) -> "View":
        base, head = selection.trees.base, selection.trees.head
        paths = {support.change.path for support in seen.supports}
        return cls(
            trace,
            observed,
            head.repository.root.name,
            {run.seen.case.id: run.seen for run in seen.old_runs if run.test.successor is None} | seen.tests,
            {support.change.id: support for support in seen.supports},
            {path: _texts(base.skim(path, b"\0"), head.skim(path, b"\0")) for path in paths},
            frozenset(head.entries),
        )


def _texts(old: bytes, new: bytes) -> tuple[str, str] | None:
    if any(b"\0" in content or len(content) > LARGEST_SOURCE for content in (old, new)):
        return None
    return _text(old), _text(new)


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
