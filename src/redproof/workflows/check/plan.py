"""The first step of a check: reading the change, and choosing the tests to run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from redproof.git.history import commits_between
from redproof.interfaces.analysis import Analysis, SuiteAnalysis
from redproof.judge.check.commits import waivers_in
from redproof.judge.check.inputs import Plan
from redproof.judge.criteria.findings import Records
from redproof.languages.registry import DEFAULT_LANGUAGE
from redproof.model.claims import ClaimRow
from redproof.model.progress import READING_FILES, Progress
from redproof.model.test_ids import TestId
from redproof.model.trace import Edit, Refactor
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.workflows.check.refactor_claim import refactor_claim
from redproof.workflows.check.related_tests import find_reach, find_related
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.reverts import reverted_commit
from redproof.workflows.check.subject import Subject

if TYPE_CHECKING:
    from redproof.workflows.runs.criteria_evidence import CriteriaEvidence


@dataclass(frozen=True)
class PlannedCheck:
    """The judge's `plan` and `records`, and what the later steps need besides."""

    plan: Plan
    trees: TreePair
    analysis: Analysis
    records: Records | None = None
    criteria: "CriteriaEvidence | None" = None


def plan_check(request: CheckRequest, subject: Subject, cache: Cache, progress: Progress) -> PlannedCheck:
    trees = subject.trees
    analysis = DEFAULT_LANGUAGE.analyse(trees, cache)
    progress.stage(READING_FILES, len(trees.changed_paths))
    for path in trees.changed_paths:
        analysis.read(path)
        progress.advance(path)
    progress.stage("finding the tests that reach the change", None)
    if not subject.scope or not subject.ledger:
        return PlannedCheck(_plan(request, subject, analysis, cache, wanted=()), trees, analysis)

    from redproof.workflows.runs.check_criteria import records_of  # a plain check need not pay for these imports
    from redproof.workflows.runs.criteria_evidence import CriteriaEvidence

    criteria = CriteriaEvidence(subject.scope, subject.ledger, trees, cache, request.spec, request.links)
    runs_tests = request.depth != "static"
    plan = _plan(request, subject, analysis, cache, wanted=criteria.tests_to_run() if runs_tests else ())

    def edit_of(test: TestId) -> Edit:
        return analysis.suite.edit_of(test) if test.is_among(plan.changed_tests) else "unchanged"

    return PlannedCheck(plan, trees, analysis, records_of(criteria, request.session, edit_of, runs_tests), criteria)


def _plan(request: CheckRequest, subject: Subject, analysis: Analysis, cache: Cache, wanted: Sequence[TestId]) -> Plan:
    trees, suite = subject.trees, analysis.suite
    commits = commits_between(trees.head.repository, trees.base.commit, trees.head.commit)
    refactor = Refactor("flag", holds=None) if request.refactor else refactor_claim(trees, commits, cache)
    claim = refactor.claimed if refactor else None
    needs_every_reach = request.depth != "quick" or claim is not None
    changed_tests = dict.fromkeys([*suite.changed.edited, *suite.changed.dependent])
    reach = find_reach(analysis, everything=needs_every_reach)
    runs_related = needs_every_reach and request.depth != "static"
    waivers = [waiver for commit in commits for waiver in waivers_in(commit.message, commit.sha, commit.author)]
    changes = [change for change in analysis.difference.changes if change.id not in analysis.difference.routine]
    return Plan(
        target=subject.revisions.target,
        settings=trees.settings,
        depth=request.depth,
        difference=analysis.difference,
        changed_paths=trees.changed_paths,
        untracked=subject.revisions.untracked,
        product_changed=bool(analysis.product_paths),
        tests_changed=bool(suite.support_paths),
        changed_tests=changed_tests,
        dependent_tests=dict.fromkeys(suite.changed.dependent),
        shared_tests=suite.changed.shared,
        changed_functions=_one_by_one(suite, changed_tests),
        statements={change.id: analysis.variants.statements(change) for change in changes},
        pragmas=list({pragma: None for change in changes for pragma in analysis.variants.added_pragmas(change)}),
        old_tests=suite.old_tests,
        reach=reach,
        related_tests=find_related(suite, reach, changed_tests) if runs_related else (),
        wanted_tests=wanted,
        refactor_claim=claim,
        refactor_source=refactor.source if refactor else None,
        reverts=reverted_commit(trees) if analysis.difference.may_alter_behaviour else None,
        waivers=[] if request.waivers_refused else waivers,
        claims=_claims_in(request.summary, trees),
        notes=subject.notes,
    )


def _one_by_one(suite: SuiteAnalysis, changed: Iterable[TestId]) -> Mapping[TestId, Edit]:
    """The changed tests, with each whole file replaced by its test functions where the source shows them."""
    functions: list[TestId] = []
    for test in changed:
        functions += [test] if test.name else suite.tests_in(test.path) or [test]
    return {function: suite.edit_of(function) for function in functions}


def _claims_in(summary: str, trees: TreePair) -> list[ClaimRow]:
    if not summary:
        return []
    from redproof.workflows.check.claims import claims_in  # it imports a Markdown parser

    return claims_in(summary, trees.base, trees.head)
