"""The steps that `--spec`, `--ac`, `--run` and `--session` add to a check."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Callable, Iterator

from redproof.judge.criteria.findings import Records
from redproof.judge.criteria.history import RecordedTest, standing_of
from redproof.model.errors import RedproofError
from redproof.model.events import Checked, Event, Finding, RunFinished
from redproof.model.test_ids import TestId, function_of
from redproof.model.trace import Edit, Result, Trace
from redproof.workflows.runs.criteria_evidence import CriteriaEvidence
from redproof.workflows.runs.gates_and_approvals import approval_rows, gate_rows
from redproof.workflows.runs.recorder import base_of, stored_spec


def records_of(
    evidence: CriteriaEvidence, session: str | None, edit_of: Callable[[TestId], Edit], were_run: bool
) -> Records:
    """The ledger's part of what the judge is given."""
    histories, entries, runners = evidence.histories, evidence.scope.entries, evidence.index.runners

    def edit_of_recorded(test: RecordedTest) -> Edit:
        if test.location == "located":
            return edit_of(TestId.parse(test.id))
        return "deleted" if test.location == "deleted" else "unchanged"

    return Records(
        run=evidence.run,
        session=session,
        has_spec=evidence.spec is not None,
        criteria=evidence.criteria,
        removed_criteria=evidence.removed,
        versions=evidence.versions,
        links=evidence.links,
        mistaken_links=set(_mistaken_links(evidence)),
        tests=histories.tests,
        edits={function: edit_of_recorded(test) for function, test in histories.tests.items()},
        gates=gate_rows(entries, evidence.product, evidence.versions),
        approvals=approval_rows(entries, evidence.spec_of, evidence.trees.head),
        untracked=evidence.scope.revisions.untracked,
        notes=evidence.notes,
        has_unanswered_red=histories.has_unanswered_red,
        changed_since=functools.cache(lambda code: evidence.product.changed_since(histories.codes[code])),
        is_base=functools.cache(lambda code: not evidence.old_product.changed_since(histories.codes[code])),
        runner=runners[0] if len(runners) == 1 else "its test runner",
        were_run=were_run,
    )


def _mistaken_links(evidence: CriteriaEvidence) -> Iterator[tuple[str, str]]:
    """A run's links to tests that never existed. A recorded link cannot be taken back, so these must not block."""
    for criterion in evidence.criteria if evidence.run else ():
        in_the_spec = {function_of(evidence.resolver.resolve_link(test).id) for test in criterion.tests}
        for link in evidence.links[criterion.id]:
            test = evidence.histories.tests[function_of(link)]
            if test.location == "unlocated" and test.id not in in_the_spec and not evidence.histories.is_implicit(test):
                yield criterion.id, test.id


def remember(evidence: CriteriaEvidence, trace: Trace) -> None:
    """Add to an open run an edit of its spec, and the reported results that this check contradicted."""
    with contextlib.suppress(RedproofError):  # the answer stands where the ledger cannot be written
        if events := list(_new_events(evidence, trace)):
            evidence.ledger.append(evidence.run, events)


def _new_events(evidence: CriteriaEvidence, trace: Trace) -> Iterator[Event]:
    start, ledger, base = evidence.scope.run, evidence.ledger, evidence.trees.base
    if not start or trace.target.kind != "worktree" or ledger.of_kind(RunFinished, start.run):
        return
    if evidence.spec and evidence.source is None and evidence.spec != stored_spec(ledger, start.run):
        yield evidence.spec
    if base.oid == base_of(start) and (findings := tuple(_refuted_reports(evidence, trace))):
        yield Checked(base=base_of(start), code=evidence.product.state(base), findings=findings)


def _refuted_reports(evidence: CriteriaEvidence, trace: Trace) -> Iterator[Finding]:
    results: dict[str, set[Result]] = defaultdict(set)
    for row in trace.tests:
        if row.attempts and row.edit != "deleted":
            results[function_of(row.id)].add(row.result)
    for function, test in evidence.histories.tests.items():
        if function not in results:
            continue
        standing = standing_of(test)
        if standing.evidence != "reported" or not standing.passing:
            continue
        if results[function] & {"fails_on_new", "already_failing"}:
            yield Finding(test=function, result="fails_on_new", stamp=test.stamp)
        elif results[function] == {"passes_on_both"} and standing.tdd == "proven":
            yield Finding(test=function, result="passes_on_both", stamp=test.stamp)
