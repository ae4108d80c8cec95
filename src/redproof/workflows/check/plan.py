"""The first step of a check: reading the change, and choosing the tests to run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from redproof.git.history import commits_between
from redproof.interfaces.analysis import Analysis, SuiteAnalysis
from redproof.judge.check.commits import waivers_in
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.criteria.findings import Records
from redproof.languages.registry import LANGUAGES, language_name_of
from redproof.model.change import Difference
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
class PlannedProject:
    """One project's `plan` for the judge, and what the run step needs besides."""

    plan: Plan
    trees: TreePair
    analysis: Analysis


@dataclass(frozen=True)
class PlannedCheck:
    """The plan of each project, of which there is at least one, and the records. `trees` holds the whole change."""

    projects: Sequence[PlannedProject]
    trees: TreePair
    records: Records | None = None
    criteria: "CriteriaEvidence | None" = None

    def with_plans(self, observations: Iterable[Observations]) -> list[tuple[Plan, Observations]]:
        """What the judge is given, for each project's observations."""
        return list(zip((project.plan for project in self.projects), observations, strict=True))


def plan_check(
    request: CheckRequest, subject: Subject, cache: Cache, progress: Progress, chosen: Sequence[TestId] = ()
) -> PlannedCheck:
    """The projects of the `chosen` tests get a plan even if the change does not touch them."""
    trees, split, criteria = subject.trees, subject.split, None
    runs_tests = request.depth != "static"
    if subject.scope and subject.ledger:  # a plain check need not pay for these imports
        from redproof.workflows.runs.criteria_evidence import CriteriaEvidence

        criteria = CriteriaEvidence(subject.scope, subject.ledger, split, cache, request.spec, request.links)
    wanted = criteria.tests_to_run() if criteria and runs_tests else []
    pairs = split.with_owners_of(test.path for test in (*wanted, *chosen))
    analyses = [LANGUAGES[pair.project.language].analyse(pair, cache) for pair in pairs]
    progress.stage(READING_FILES, sum(len(pair.changed_paths) for pair in pairs))
    for pair, analysis in zip(pairs, analyses, strict=True):
        for path in pair.changed_paths:
            analysis.read(path)
            progress.advance(path)

    progress.stage("finding the tests that reach the change", None)
    common = _common_plan(request, subject, cache, any(each.difference.may_alter_behaviour for each in analyses))
    projects = []
    for pair, analysis in zip(pairs, analyses, strict=True):
        its_tests = [test for test in wanted if split.owners.of(test.path) == pair.project]
        projects.append(PlannedProject(_plan(common, pair, analysis, its_tests, split.place_of(pair)), pair, analysis))
    if not criteria:
        return PlannedCheck(projects, trees)

    from redproof.workflows.runs.check_criteria import records_of

    def edit_of(test: TestId) -> Edit:
        changing = (project for project in projects if test.is_among(project.plan.changed_tests))
        return next((project.analysis.suite.edit_of(test) for project in changing), "unchanged")

    return PlannedCheck(projects, trees, records_of(criteria, request.session, edit_of, runs_tests), criteria)


def _common_plan(request: CheckRequest, subject: Subject, cache: Cache, may_alter_behaviour: bool) -> Plan:
    """What holds for the whole change, and so is the same in every project's plan."""
    trees = subject.trees
    commits = commits_between(trees.head.repository, trees.base.commit, trees.head.commit)
    refactor = Refactor("flag", holds=None) if request.refactor else refactor_claim(trees, commits, cache)
    waivers = [waiver for commit in commits for waiver in waivers_in(commit.message, commit.sha, commit.author)]
    return Plan(
        target=subject.revisions.target,
        settings=trees.settings,
        depth=request.depth,
        difference=Difference(),
        untracked=subject.revisions.untracked,
        refactor_claim=refactor.claimed if refactor else None,
        refactor_source=refactor.source if refactor else None,
        reverts=reverted_commit(trees) if may_alter_behaviour else None,
        waivers=[] if request.waivers_refused else waivers,
        claims=_claims_in(request.summary, trees),
        notes=subject.notes,
    )


def _plan(common: Plan, trees: TreePair, analysis: Analysis, wanted: Sequence[TestId], place: str) -> Plan:
    suite, project = analysis.suite, trees.project
    needs_every_reach = common.depth != "quick" or common.refactor_claim is not None
    changed_tests = dict.fromkeys([*suite.changed.edited, *suite.changed.dependent])
    reach = find_reach(analysis, everything=needs_every_reach)
    runs_related = needs_every_reach and common.depth != "static"
    changes = [change for change in analysis.difference.changes if change.id not in analysis.difference.routine]
    return replace(
        common,
        project=project,
        place=place,
        borrowed=trees.borrowed,
        foreign_code={path for path in trees.borrowed if language_name_of(path) not in (None, project.language)},
        difference=analysis.difference,
        changed_paths=trees.changed_paths,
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
