"""The tests that a run, and not the source, shows to have changed: new cases, and the users of changed test data."""

from collections import defaultdict
from collections.abc import Collection

from redproof.model.observation import Case, SideName
from redproof.workflows.check.suite_results import SuiteResults

MOST_USERS = 100  # a file that more tests use is shared set-up, and they stay unchanged tests


def users_of_test_files(results: SuiteResults) -> dict[str, dict[str, Case]]:
    """For each changed sample, script or data file, the cases that used it, or whose file did while it was loaded."""
    on_head = results.on_head
    users: dict[str, dict[str, Case]] = defaultdict(dict)
    attempts = [(on_head.cases[test_id], attempt) for test_id, attempt in on_head.attempts.items()]
    attempts += [(test.case, attempt) for test in results.head.tests.values() for attempt in test.on(SideName.NEW)]
    for case, attempt in attempts:
        on_loading = (*on_head.read_on_loading.get(case.path, ()), *on_head.read_on_loading.get("", ()))
        for path in (*attempt.footprint.test_files, *on_loading):
            users[path][case.id] = case
    return dict(users)


def mark_changed_tests(results: SuiteResults, new: list[Case], changed_paths: Collection[str]) -> list[Case]:
    """Follow the `new` cases as added tests, and the users of changed data as modified ones. Returns those users."""
    users, changed_paths = users_of_test_files(results), set(changed_paths)
    known = {test_id for test_id, test in results.head.tests.items() if test.edit != "unchanged"}
    with_changed_data = {test_id: case for cases in users.values() for test_id, case in cases.items()}
    for cases in sorted(users.values(), key=len, reverse=True):
        for test_id in cases.keys() - known if len(cases) <= MOST_USERS else ():
            test = results.follow(cases[test_id])
            test.edit, test.indirect = "modified", len(cases) > 1
    for case in new:
        test = results.follow(case)
        if case.id not in known:  # with no edit to its file or its data, it is the product that makes the new case
            test.indirect = case.id not in with_changed_data and case.path not in changed_paths
        test.edit = "added"
        with_changed_data.pop(case.id, None)
    return [case for test_id, case in with_changed_data.items() if test_id not in known]
