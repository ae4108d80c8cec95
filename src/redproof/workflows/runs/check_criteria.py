"""The steps that `--spec`, `--ac`, `--run` and `--session` add to a check."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from redproof.judge.check.changes import ChangeEvidence
from redproof.languages.python.trees import PythonTrees
from redproof.model.errors import RedproofError
from redproof.model.events import Checked, Event, Finding, RunFinished
from redproof.model.test_ids import TestId
from redproof.model.trace import Result, Trace
from redproof.workflows.check.selection import Selection
from redproof.workflows.runs.completion import Completion
from redproof.workflows.runs.criteria_evidence import CriteriaEvidence
from redproof.workflows.runs.recorder import base_of, open_ledger, stored_spec
from redproof.workflows.runs.scope import find_scope
from redproof.workflows.workspace import Workspace

if TYPE_CHECKING:
    from redproof.workflows.check.command import CheckRequest


class CriteriaCheck:
    """Use it in this order: `comparison`, `read`, `complete`."""

    def __init__(self, request: "CheckRequest", workspace: Workspace) -> None:
        self.request, self.cache = request, workspace.cache
        self.ledger = open_ledger(workspace.repository, workspace.cleanup)
        self.scope = find_scope(
            workspace.repository, self.ledger, request.run, request.session, request.range, request.staged
        )
        self.comparison = self.scope.comparison

    def read(self, trees: PythonTrees) -> list[TestId]:
        """Returns the tests that the check must run, whether or not they changed."""
        self.dossier = CriteriaEvidence(
            self.scope, self.ledger, trees, self.cache, self.request.spec, self.request.links
        )
        return [] if self.request.depth == "static" else self.dossier.tests_to_run()

    def complete(self, trace: Trace, selection: Selection, supports: Sequence[ChangeEvidence]) -> None:
        trace.run, trace.session = self.request.run, self.request.session
        completion = Completion(trace, self.dossier, selection, supports)
        completion.finish()
        with contextlib.suppress(RedproofError):  # the answer stands where the ledger cannot be written
            if events := list(self._news(completion)):
                self.ledger.append(self.request.run, events)

    def _news(self, completion: Completion) -> Iterator[Event]:
        """What an open run should remember: an edit of its spec, and the reports that were seen not to hold."""
        dossier, start = self.dossier, self.scope.run
        if not start or self.comparison.target.kind != "worktree" or self.ledger.of_kind(RunFinished, start.run):
            return
        if dossier.spec and self.request.spec is None and dossier.spec != stored_spec(self.ledger, start.run):
            yield dossier.spec
        if self.comparison.base.oid == base_of(start) and (findings := tuple(_findings(completion))):
            yield Checked(base=base_of(start), code=dossier.product.state(self.comparison.base), findings=findings)


def _findings(completion: Completion) -> Iterator[Finding]:
    for function, test in completion.tests.items():
        standing = completion.standings[function]
        results = {row.result for row in completion.observed(function)}
        if standing.evidence != "reported" or not standing.passing:
            continue
        result: Result
        if not results.isdisjoint({"fails_on_new", "already_failing"}):
            result = "fails_on_new"
        elif results == {"passes_on_both"} and standing.tdd == "proven":
            result = "passes_on_both"
        else:
            continue
        yield Finding(test=function, result=result, stamp=test.stamp)
