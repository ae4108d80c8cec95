"""A trace with all that its page can ask for, held in memory: a working tree's objects do not outlast a check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.covering_tests import ChangeEvidence, gather_evidence
from redproof.judge.check.inputs import Observations
from redproof.model.page import ObservationState
from redproof.model.test_ids import TestId
from redproof.model.trace import Trace
from redproof.system.text import decode
from redproof.workflows.check.plan import PlannedCheck

LARGEST_SOURCE = 2 << 20


@dataclass
class View:
    """`sources` holds each changed file at the base and at the head; None for one that is no text, or too large."""

    trace: Trace
    observed: ObservationState
    repository: str
    tests: dict[str, TestAttempts]
    evidence: dict[str, ChangeEvidence]
    sources: dict[str, tuple[str, str] | None]
    paths: frozenset[str]

    @classmethod
    def of(
        cls, trace: Trace, planned: PlannedCheck, observations: Sequence[Observations], observed: ObservationState
    ) -> "View":
        base, head = planned.trees.base, planned.trees.head
        old_runs = (run for each in observations for run in each.old_runs)
        tests = {run.tried.case.id: run.tried for run in old_runs if run.test.successor is None}
        evidence: dict[str, ChangeEvidence] = {}
        for plan, seen in planned.with_plans(observations):
            tests |= seen.tests
            for facts in gather_evidence(plan, seen):
                other = evidence.get(facts.change.id)
                evidence[facts.change.id] = _joined(other, facts) if other else facts
        paths = {facts.change.path for facts in evidence.values()}
        return cls(
            trace,
            observed,
            head.repository.root.name,
            tests,
            evidence,
            {path: _texts(base.skim(path, b"\0"), head.skim(path, b"\0")) for path in paths},
            frozenset(head.entries),
        )

    def may_have(self, test: str) -> bool:
        """Whether the id can name a test of the head. Only its runner can say for sure."""
        test_id = TestId.parse(test)
        return bool(test_id.name) and (test_id.path in self.paths or test in self.tests)


def _joined(one: ChangeEvidence, other: ChangeEvidence) -> ChangeEvidence:
    """The evidence of two projects that checked the same change."""
    lines = None if one.lines is None or other.lines is None else one.lines | other.lines
    return replace(one, covering_tests=one.covering_tests + other.covering_tests, lines=lines)


def _texts(old: bytes, new: bytes) -> tuple[str, str] | None:
    if any(b"\0" in content or len(content) > LARGEST_SOURCE for content in (old, new)):
        return None
    old_text, new_text = decode(old), decode(new)
    return None if old_text is None or new_text is None else (old_text, new_text)
