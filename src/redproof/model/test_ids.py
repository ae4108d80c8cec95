"""The parts of a test id."""

import re
from collections.abc import Collection

from msgspec import Struct


class TestId(Struct, frozen=True, order=True):
    """A test, or a group of tests, as in `path::TestCart::test_total[empty]`.

    Without a `case` it stands for every case of a test function, or every test of a class. Without a `name` it stands
    for the whole file. Reports, the JSON and the ledger hold its string form, `id`.
    """

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    path: str
    name: str = ""  # the enclosing classes and the function, joined by `::`
    case: str = ""  # the parameters, with their brackets

    @classmethod
    def parse(cls, text: str) -> "TestId":
        """The parts of an id. Text without `::`, such as a bare name that a user typed, ends up in `path`."""
        function, case = split_case(text)
        path, _, name = function.partition("::")
        return cls(path, name, case)

    @property
    def id(self) -> str:
        return (f"{self.path}::{self.name}" if self.name else self.path) + self.case

    @property
    def names(self) -> list[str]:
        """The enclosing classes, then the function."""
        return self.name.split("::") if self.name else []

    @property
    def short_name(self) -> str:
        """The function's name, without its classes and parameters."""
        return self.name.rpartition("::")[2]

    @property
    def function(self) -> "TestId":
        """The id without its parameters."""
        return TestId(self.path, self.name)

    @property
    def parent(self) -> "TestId":
        """The class or file that holds it."""
        return TestId(self.path, self.name.rpartition("::")[0])

    def covers(self, other: "TestId") -> bool:
        """Whether `other` is this test function, or lies in this class or file."""
        return self.path == other.path and (self.name in ("", other.name) or other.name.startswith(self.name + "::"))

    def is_among(self, groups: Collection["TestId"]) -> bool:
        """Whether one of `groups` covers it."""
        group = self.function
        while group.name and group not in groups:
            group = group.parent
        return group in groups


def split_case(test_id: str) -> tuple[str, str]:
    """The id of a test function, and its parameters in brackets. Both a folder and a parameter can hold anything."""
    if not test_id.endswith("]"):
        return test_id, ""
    path, separator, _ = test_id.partition("::")
    start = len(path) if separator and re.search(r"\.\w+\Z", path) and path.count("[") == path.count("]") else 0
    bracket = test_id.find("[", start)
    return (test_id[:bracket], test_id[bracket:]) if bracket > 0 else (test_id, "")


def function_of(test_id: str) -> str:
    """The id without its parameters."""
    return split_case(test_id)[0]
