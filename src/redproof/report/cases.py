"""Showing the cases of a parametrised test on one line."""

from collections.abc import Callable, Iterable

from redproof.model.test_ids import function_of
from redproof.model.trace import TestRow
from redproof.report.causes import label_of

LabelledTest = tuple[str, TestRow]
"""A line's label, such as `tests/test_cart.py::test_total (3 cases)`, and the first test that it stands for."""


def merge_cases(tests: Iterable[TestRow], remark: Callable[[TestRow], str], verbose: bool) -> list[LabelledTest]:
    """One line for all the cases of a function that have the same remark. If `verbose`, one for each case."""
    groups: dict[object, list[TestRow]] = {}
    for test in tests:
        key = test.id if verbose else (function_of(test.id), remark(test))
        groups.setdefault(key, []).append(test)
    return [(label_of([case.id for case in cases]), cases[0]) for cases in groups.values()]
