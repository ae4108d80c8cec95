"""Gathering, for each change, the tests that ran it."""

from collections import defaultdict
from collections.abc import Mapping

from redproof.judge.check.attempts import NEW, TestAttempts
from redproof.judge.check.changes import ChangeEvidence, lines_run, uses
from redproof.judge.check.witness import Ruling
from redproof.model.change import Change
from redproof.model.observation import Attempt
from redproof.model.test_ids import TestId
from redproof.workflows.check.selection import Selection

_RAN = ("passed", "failed", "teardown_error")


def gather_supports(
    selection: Selection, tests: Mapping[str, TestAttempts], rulings: Mapping[str, Ruling]
) -> list[ChangeEvidence]:
    traced = {
        test_id: [seen for seen in own.on(NEW) if seen.number == 0 and seen.outcome in _RAN]
        for test_id, own in tests.items()
    }
    ran = {tests[test_id].case.selector for test_id, attempts in traced.items() if attempts}
    ran |= {TestId(test.path) for test in ran}
    by_change: dict[str, list[str]] = defaultdict(list)
    for test_id, attempts in traced.items():
        for change_id in {change_id for attempt in attempts for change_id in attempt.footprint.ran}:
            by_change[change_id].append(test_id)
    attempts = [attempt for own in traced.values() for attempt in own]
    on_import = {change_id for attempt in attempts for change_id in attempt.at_import.ran}
    paths = {change.path for change in selection.difference.changes if change.kind == "function"}
    lines = {path: lines_run(attempts, path) for path in paths}
    gaps = {
        test_id for test_id, own in traced.items() if own and not any(attempt.footprint.complete for attempt in own)
    }

    def support(change: Change) -> ChangeEvidence:
        reach = selection.reach.get(change.id)
        rank = {test: index for index, (test, _, _) in enumerate(reach.tests)} if reach else {}
        ids = by_change[change.id]
        if change.kind != "function" or change.id in on_import:
            ids = [
                test_id
                for test_id, own in traced.items()
                if _is_user(own, change, tests[test_id].case.selector in rank, rulings[test_id])
            ]
        ids.sort(
            key=lambda i: (
                rulings[i].result != "witness",
                tests[i].edit == "unchanged",
                rank.get(tests[i].case.selector, len(rank)),
            )
        )
        has_gap = any(tests[test_id].case.selector in rank or test_id in ids for test_id in gaps)
        seen_lines = lines.get(change.path, frozenset()) if rulings and not has_gap else None
        return ChangeEvidence(
            change, reach, [tests[test_id] for test_id in ids], len(rank.keys() - ran), lines=seen_lines
        )

    return [support(change) for change in selection.difference.changes]


def _is_user(attempts: list[Attempt], change: Change, linked: bool, ruling: Ruling) -> bool:
    # A witness that ran no changed function can only have been red for a value or a file.
    by_elimination = ruling.result == "witness" and not any(attempt.footprint.ran for attempt in attempts)
    if by_elimination and change.kind == "file":
        return True
    return any(uses(attempt, change, linked or by_elimination) for attempt in attempts)
