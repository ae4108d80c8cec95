"""Cutting a job into parts by its test files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from redproof.interfaces.runner import Job
from redproof.model.observation import Case
from redproof.model.test_ids import TestId


def tests_of(job: Job) -> Sequence[TestId | Case]:
    return job.selectors if job.cases is None else job.cases


def files_of(job: Job) -> list[str]:
    return sorted({test.path for test in tests_of(job)})


def restricted_to(job: Job, files: Iterable[str]) -> Job:
    """The job with only the tests of these files."""
    files = set(files)
    cases = None if job.cases is None else [case for case in job.cases if case.path in files]
    return replace(job, selectors=[selector for selector in job.selectors if selector.path in files], cases=cases)


def split(job: Job, key: Callable[[str], Hashable]) -> list[Job]:
    """One job for each group of files with the same key."""
    groups = defaultdict(list)
    for path in files_of(job):
        groups[key(path)].append(path)
    return [restricted_to(job, files) for files in groups.values()]


def share_of_each_file(job: Job, shares: int) -> dict[str, int]:
    """A number below `shares` for each file, such that the shares hold about as many tests."""
    loads, share_of = [0] * shares, {}
    for path, count in Counter(test.path for test in tests_of(job)).most_common():
        share_of[path] = loads.index(min(loads))
        loads[share_of[path]] += count
    return share_of
