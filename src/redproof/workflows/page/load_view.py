"""The trace of a query from the source, the ledger and stored observations. Nothing of the project is run."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from redproof.git.history import commits_between
from redproof.judge.check.advice import LIMITS, LIMITS_IN_A_SANDBOX
from redproof.judge.check.attempts import Pending
from redproof.judge.check.commits import waivers_in
from redproof.languages.python.changes.difference import find_difference
from redproof.languages.python.trees import PythonTrees
from redproof.model.page import Observed
from redproof.model.progress import Progress
from redproof.model.test_ids import function_of
from redproof.model.trace import Trace
from redproof.workflows.check.build_trace import assemble_trace
from redproof.workflows.check.command import NO_CRITERIA, CheckRequest
from redproof.workflows.check.refactor_claim import commits_claim_refactor
from redproof.workflows.check.revisions import settings_for
from redproof.workflows.check.risk_lines import locate_risks
from redproof.workflows.check.rows import Rows
from redproof.workflows.check.run import Observations
from redproof.workflows.check.selection import Selection, is_among
from redproof.workflows.page.load_results import SOME_TESTS, StoredResults, judge_anew, recall
from redproof.workflows.page.query import Query, Site
from redproof.workflows.page.view import View
from redproof.workflows.runs.check_criteria import CriteriaCheck
from redproof.workflows.runs.completion import Completion
from redproof.workflows.runs.criteria_evidence import CriteriaEvidence
from redproof.workflows.workspace import Workspace, working_in

_DISAGREES = "A re-run went better than the last check did, so the rest of that check may be out of date too."


class Subject:
    """The two trees of a query, and its records."""

    def __init__(self, request: CheckRequest, workspace: Workspace, progress: Progress) -> None:
        progress.stage("reading the records", None)
        self.criteria = CriteriaCheck(request, workspace)
        self.comparison = self.criteria.comparison
        settings, self.notes = settings_for(self.comparison.base, self.comparison.head, request.flags)
        self.trees = trees = PythonTrees(self.comparison.base, self.comparison.head, settings)
        self.has_records = bool(request.run or request.session or request.spec)
        self.wanted = self.criteria.read(trees) if self.has_records else []
        progress.stage("reading the changed files", len(trees.changed_paths))
        for path in trees.changed_paths:
            trees.modules(path)
            progress.advance(path)
        progress.stage("finding the tests that reach the change", None)
        self.selection = Selection(trees, find_difference(trees), workspace.cache, searches=True)


def look(site: Site, query: Query, progress: Progress) -> View:
    started = time.monotonic()
    with working_in(Path(site.repo)) as workspace:
        subject = Subject(query.request(workspace.repository, site), workspace, progress)
        recollection = recall(subject.trees, Path(site.python) if site.python else None)
        overtaken = set(_red_since(subject.criteria.dossier, recollection)) if subject.has_records else set()
        try:
            seen = judge_anew(recollection, subject.selection, overtaken)
        except Pending:
            why = "The last check made too few attempts for today's rules."
            recollection = StoredResults(Observed("outdated", recollection.observed.at, why=why), [])
            seen = judge_anew(recollection, subject.selection)
        progress.stage("judging", None)
        trace = _judged(subject, recollection, seen, is_overtaken=bool(overtaken - seen.tests.keys()))
        if trace.verdict == "proven" and _is_owed_to_reruns(trace, subject, recollection, seen):
            trace.verdict = "unchecked"
            recollection.observed.why = None if trace.depth == "static" else _DISAGREES
        locate_risks(trace, subject.trees, subject.criteria.dossier.spec if subject.has_records else None)
        trace.run, trace.session, trace.seconds = query.run, query.session, round(time.monotonic() - started, 2)
        trace.notes[:0] = [*filter(None, [recollection.observed.why]), *subject.notes]
        trace.notes += [] if query.run or site.spec else [NO_CRITERIA]
        return View.of(trace, subject.selection, seen, recollection.observed)


def _red_since(dossier: CriteriaEvidence, recollection: StoredResults) -> Iterator[str]:
    """The tests that `redproof test` saw fail after their stored attempts."""
    for test_id, at in recollection.times().items():
        recorded = dossier.histories.tests.get(function_of(test_id))
        rows = (
            [mark.row for mark in recorded.cases.get(test_id, ()) if mark.row.evidence == "observed"]
            if recorded
            else []
        )
        if rows and rows[-1].outcome == "failed" and rows[-1].at > at:
            yield test_id


def _is_owed_to_reruns(trace: Trace, subject: Subject, recollection: StoredResults, seen: Observations) -> bool:
    """Whether the verdict holds only because some tests ran, or ran again, without the others.

    They may have met another environment than the check did, or have passed only for being alone.
    """
    is_partial = trace.depth == "static"
    checks = replace(
        recollection, passes=[own for own in recollection.passes if own.depth != SOME_TESTS and not is_partial]
    )
    if checks.passes == recollection.passes:
        return False
    before = judge_anew(checks, subject.selection)
    results = {(name, ruling.result) for name, ruling in seen.rulings.items()}
    if not is_partial and all((name, ruling.result) in results for name, ruling in before.rulings.items()):
        return False
    return _judged(subject, checks, before, is_overtaken=False).verdict != "proven"


def _adds_up_to_a_check(recollection: StoredResults, selection: Selection, claims_refactor: bool) -> bool:
    if claims_refactor:  # that takes the related tests, which only these have run
        return any(kept.depth == "full" or (kept.depth == "quick" and kept.refactor) for kept in recollection.passes)
    if recollection.whole:
        return True
    # Chosen tests make a quick check if they are all the changed ones, and no old test awaits its turn.
    changed, asked = selection.suite.spelled_out(selection.changed), recollection.asked_for
    return bool(changed) and all(is_among(test, asked) for test in changed) and not selection.old_tests


def _judged(subject: Subject, recollection: StoredResults, seen: Observations, is_overtaken: bool) -> Trace:
    selection, trees, whole, asked = subject.selection, subject.trees, recollection.whole, recollection.asked_for
    commits = commits_between(trees.head.repository, trees.base.commit, trees.head.commit)
    claim: Literal["flag", "commits"] | None = "flag" if whole and whole.refactor == "flag" else None
    if claim is None and commits_claim_refactor(trees, commits):
        claim = "commits"
    is_whole = not is_overtaken and _adds_up_to_a_check(recollection, selection, bool(claim))
    depth: Literal["static", "quick", "full"] = "static"
    if is_whole:
        depth = "full" if recollection.observed.depth == "full" else "quick"
    selection.searches = depth != "quick" or bool(claim)  # a quick check says nothing of the related tests
    waivers = [waiver for commit in commits for waiver in waivers_in(commit.message, commit.sha, commit.author)]
    trace = assemble_trace(subject.comparison, selection, seen, Rows(keep_logs=False), depth, claim, waivers)
    # How the stored tests ran is a fact of theirs, whatever the settings say now.
    trace.sandbox = bool(seen.tests) and all(kept.options.get("sandbox") for kept in recollection.passes)
    trace.limits = (LIMITS_IN_A_SANDBOX if trace.sandbox else LIMITS) if seen.tests else []
    if not is_whole:
        ran = {test.case.function for test in seen.tests.values()} | {
            test.case.selector.id for test in seen.tests.values()
        }
        trace.tests = [row for row in trace.tests if row.attempts or row.id not in ran]
        trace.verdict = "unchecked" if trace.verdict == "proven" else trace.verdict
    if subject.has_records:
        _bring_in_records(trace, subject, seen, ran_wanted=all(is_among(test, asked) for test in subject.wanted))
    return trace


def _bring_in_records(trace: Trace, subject: Subject, seen: Observations, ran_wanted: bool) -> None:
    """Where the stored check left some linked tests out, those are judged by their records, as `--static` would."""
    depth, verdict = trace.depth, trace.verdict
    trace.depth = depth if ran_wanted else "static"
    Completion(trace, subject.criteria.dossier, subject.selection, seen.supports).finish()
    trace.depth = depth
    if trace.verdict == "proven" and depth != "static":  # where a check ran, criteria alone prove nothing
        trace.verdict = verdict
