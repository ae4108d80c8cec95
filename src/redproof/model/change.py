"""What differs between the base and the head."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from redproof.model.observation import MissingName
from redproof.model.test_ids import TestId
from redproof.model.trace import NotJudged

MODULE = "<module>"
Weakening = Literal["stripped", "bypassed", "replaced", "retuned"]
"""A check was taken out, runs less often, gave way to another kind of check, or compares with another value."""


class ChangeId(NamedTuple):
    """The parts of a change's id, `path::Qualified.name`. A whole file has no name."""

    path: str
    name: str = ""

    @classmethod
    def parse(cls, text: str) -> "ChangeId":
        path, _, name = text.partition("::")
        return cls(path, name)


class Change(Struct, frozen=True, kw_only=True):
    """A changed function, a class's or module's own statements (`values`), or a whole file."""

    path: str
    name: str = ""
    kind: Literal["function", "values", "file"]
    edit: Literal["added", "modified"]
    line: int | None = None
    statements: tuple[tuple[int, int], ...] = ()  # the first and last line of each changed statement of a function
    names: tuple[str, ...] = ()  # what the changed `values` statements define or alter
    at_import: bool = False  # some of it takes effect on import: values, defaults, decorators

    @property
    def id(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


class ApiNames(Struct):
    """What one tree has and the other lacks."""

    modules: set[str] = set()  # paths without their suffix, with dots
    names: set[str] = set()
    attributes: set[str] = set()  # set on instances: state, not definitions
    parameters: set[str] = set()
    keywords: set[str] = set()  # the parameters and fields that an old callable or class gains
    signatures: set[str] = set()  # callables whose parameters differ

    def __bool__(self) -> bool:
        return bool(self.modules or self.names or self.parameters or self.signatures)

    def accounts_for(self, lack: MissingName) -> bool:
        return self.explains(lack) or (lack.kind == "attribute" and lack.name in self.attributes)

    def explains(self, lack: MissingName) -> bool:
        if lack.kind == "parameter":
            return lack.name in self.parameters or lack.name in self.keywords or lack.owner in self.signatures
        if lack.kind == "arguments":
            return lack.owner in self.signatures
        # A package's folder can have another name than the package, so only the last part is compared.
        name = lack.name.rpartition(".")[2]
        is_module = any(name == module.rpartition(".")[2] for module in self.modules)
        return is_module or (lack.kind != "module" and name in self.names)


class Difference(Struct):
    """The product's side of a change."""

    changes: list[Change] = []
    not_judged: list[NotJudged] = []
    removed: list[Change] = []
    rewired: list[Change] = []  # not judged, and yet they may act on import or break an importer
    added_api: ApiNames = field(default_factory=ApiNames)
    removed_api: ApiNames = field(default_factory=ApiNames)


class ReachingTest(NamedTuple):
    """A test from which the source leads to a change, in `distance` steps. `method` is the least certain of them."""

    test: TestId
    method: str
    distance: int

    @property
    def only_imports(self) -> bool:
        """Whether the test merely imports the changed module."""
        return self.method == "on import"

    @property
    def is_by_name_alone(self) -> bool:
        """Whether the link rests on nothing but an equal name."""
        return self.method == "name"


class Reach(Struct):
    """The tests that can reach one change, nearest first. With `doubt`, an empty list shows nothing."""

    tests: list[ReachingTest] = []
    callers: list[str] = []
    doubt: str | None = None
    complete: bool = True


class OldTest(Struct, frozen=True):
    """A test of the base that the change edited or took away. `successor` is its counterpart at the head."""

    selector: TestId
    successor: TestId | None
    before: str = ""
    after: str = ""
    weakening: Weakening | None = None  # of the check that it fails at on the head, once that is known
    file_remains: bool = True
