"""Showing many tests that have one cause as one line with a count."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from redproof.model.test_ids import function_of
from redproof.model.trace import Risk, TestRow

_T = TypeVar("_T")
_FEWEST_MERGED = 3  # two are as quickly named as counted
_MERGED_KINDS = ("test_fails", "test_silenced", "test_inconclusive", "refactor_unproven", "not_checkable")
_PARTICULARS = r"0x[0-9a-f]+|/(?:tmp|var)/\S+"  # addresses and temporary paths differ from test to test


class RiskGroup(NamedTuple):
    """The first of the risks that have one cause, with a subject that counts the others, and how many they are."""

    risk: Risk
    size: int


def risks_by_cause(risks: Iterable[Risk]) -> list[RiskGroup]:
    groups = []
    for alike in _grouped(risks, _cause_of_risk):
        first = alike[0]
        if len(alike) > 1:
            first = replace(first, subject=label_of([risk.subject or "" for risk in alike]))
        groups.append(RiskGroup(first, len(alike)))
    return groups


def one_for_each_cause(risks: Iterable[Risk]) -> list[Risk]:
    return [group.risk for group in risks_by_cause(risks)]


def tests_by_cause(tests: Iterable[TestRow]) -> list[list[TestRow]]:
    """The tests in groups. Only those that fail or give no answer have a cause to share."""
    return _grouped(tests, _cause_of_test)


def label_of(ids: list[str]) -> str:
    """One name for several tests or files: `a::b (40 cases)`, or `a::b and 181 more`."""
    if len(ids) == 1:
        return ids[0]
    if len(set(map(function_of, ids))) == 1:
        return f"{function_of(ids[0])} ({len(ids)} cases)"
    return f"{ids[0]} and {len(ids) - 1} more"


def _grouped(items: Iterable[_T], cause_of: Callable[[_T], Hashable | None]) -> list[list[_T]]:
    by_cause: dict[Hashable, list[_T]] = {}
    for index, item in enumerate(items):
        by_cause.setdefault(cause_of(item) or index, []).append(item)
    groups = []
    for alike in by_cause.values():
        groups += [alike] if len(alike) >= _FEWEST_MERGED else [[item] for item in alike]
    return groups


def _cause_of_risk(risk: Risk) -> Hashable | None:
    if risk.kind not in _MERGED_KINDS or not risk.subject:
        return None
    message = risk.message
    if risk.kind == "test_silenced":  # the cause is how it was silenced; after the colon comes how it would fail
        message = message.partition(": ")[0]
    return risk.kind, risk.blocking, risk.waiver, risk.hint, _in_general(message)


def _cause_of_test(test: TestRow) -> Hashable | None:
    if test.result not in ("inconclusive", "fails_on_new", "already_failing") or not (test.detail or test.reason):
        return None
    return test.result, test.edit == "deleted", test.reason, _in_general(test.detail or "")


def _in_general(message: str) -> str:
    return re.sub(_PARTICULARS, "", message)
