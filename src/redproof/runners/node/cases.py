"""Naming the tests that a runner collected, and choosing those that a job asks for."""

from collections import Counter
from collections.abc import Sequence

from redproof.interfaces.runner import Job
from redproof.languages.javascript.find_tests import numbered
from redproof.languages.javascript.test_file import function_behind
from redproof.languages.treesitter.source_file import SourceFile
from redproof.model.observation import Case
from redproof.model.test_ids import TestId
from redproof.runners.node.events import FoundTest


def cases_in(source: SourceFile, tests: Sequence[FoundTest]) -> list[Case]:
    """A case's id has the titles that the runner reports. Its function is the call in the source that defined it."""
    own_names = numbered("::".join(test.titles) for test in tests)
    functions = [function_behind(source, name, test.lines) for name, test in zip(own_names, tests, strict=True)]
    names = [function.name if function else own for function, own in zip(functions, own_names, strict=True)]
    counts, seen, cases = Counter(names), Counter[str](), []
    for own, name, test in zip(own_names, names, tests, strict=True):
        case = Case(
            id=TestId(source.path, own).id,
            path=source.path,
            name=name,
            function=TestId(source.path, name).id,
            index=seen[name],
            count=counts[name],
            defined_at=(source.path, test.lines[0]) if test.lines else None,
        )
        cases.append(case)
        seen[name] += 1
    return cases


def wanted_positions(job: Job, cases: Sequence[Case]) -> list[int]:
    """Which of a file's cases the job asks for."""
    if job.suite is not None:
        return list(range(len(cases)))
    if job.cases is None:
        return _selected(set(job.selectors), cases)
    ids, present = {case.id for case in job.cases}, {case.id for case in cases}
    # A title can hold the time or a value of the product. Such a case is found again by its place.
    places = {(case.function, case.index, case.count) for case in job.cases if case.id not in present}
    return [
        position
        for position, case in enumerate(cases)
        if case.id in ids or (case.function, case.index, case.count) in places
    ]


def _selected(selectors: set[TestId], cases: Sequence[Case]) -> list[int]:
    """A selector names a test function, a test by its titles, or else a `describe` block or a file."""
    by_titles = [TestId(case.path, case.id.removeprefix(f"{case.path}::")) for case in cases]
    groups = selectors.difference(by_titles, (case.selector for case in cases))
    return [
        position
        for position, (case, titled) in enumerate(zip(cases, by_titles, strict=True))
        if case.selector in selectors or titled in selectors or titled.is_among(groups)
    ]
