"""The unchanged tests that can reach a change, judged from the source."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest

from redproof.interfaces.analysis import Analysis, SuiteAnalysis
from redproof.model.change import Change, Reach
from redproof.model.test_ids import TestId

MOST_IMPORTERS = 5


def find_reach(analysis: Analysis, everything: bool) -> dict[str, Reach]:
    """The reach of each change by its id, and of each removed function, whose remaining users may now break.

    Without `everything`, only that of scripts: whether they are judged at all depends on it.
    """
    difference = analysis.difference
    if not everything:
        return analysis.suite.reach([change for change in difference.changes if change.path in difference.scripts])
    judged = {change.id for change in difference.changes}
    unjudged = [change for change in (*difference.removed, *difference.rewired) if change.id not in judged]
    return _reach(analysis.suite, difference.changes, unjudged)


def find_related(suite: SuiteAnalysis, reach: Mapping[str, Reach], changed: Collection[TestId]) -> list[TestId]:
    """Every unchanged test that reaches the change: each change's nearest, then each one's second, and so on."""
    rankings = [each.tests for each in (*reach.values(), *_reach(suite, [], suite.side_effects()).values())]
    nearest_first = dict.fromkeys(link.test for links in zip_longest(*rankings) for link in links if link)
    return [test for test in nearest_first if not test.is_among(changed)]


def _reach(suite: SuiteAnalysis, judged: Sequence[Change], unjudged: Sequence[Change]) -> dict[str, Reach]:
    reach = suite.reach([*judged, *unjudged])
    for change in unjudged:
        _keep_few_importers(reach[change.id])
    return reach


def _keep_few_importers(reach: Reach) -> None:
    """Drop most tests that merely import the module: a few are enough to show that it no longer loads."""
    first_of_each_file = {link.test.path: link for link in reversed(reach.tests) if link.only_imports}
    nearest = sorted(first_of_each_file.values(), key=lambda link: link.distance)[:MOST_IMPORTERS]
    reach.tests = [link for link in reach.tests if not link.only_imports] + nearest
