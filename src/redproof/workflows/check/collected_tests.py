"""Comparing the tests that the runner collects on the base and on the head, however those tests are made."""

from collections import Counter

from redproof.interfaces.runner import JobResult
from redproof.model.observation import Case


def only_in(having: JobResult, lacking: JobResult) -> list[Case]:
    """The cases that one side runs and the other does not.

    A function with as many cases on both sides has no such case: ids can hold the time or a random value. Nor has a
    file that failed to load on the other side, since it is not known what that would have held.
    """
    if lacking.aborted or (lacking.cut_short and not lacking.cases):
        return []
    counts, other_counts = _cases_per_function(having), _cases_per_function(lacking)
    return [
        case
        for case in having.cases.values()
        if case.runs
        and counts[case.function] != other_counts[case.function]
        and not (case.id in lacking.cases and lacking.cases[case.id].runs)
        and case.path not in lacking.unlisted
        and not _failed_to_load(lacking, case.path)
    ]


def _cases_per_function(result: JobResult) -> Counter[str]:
    return Counter(case.function for case in result.cases.values() if case.runs)


def _failed_to_load(result: JobResult, path: str) -> bool:
    why = result.why_uncollected(path)
    return why is not None and why.outcome != "skipped"
