"""The answer of `redproof doctor`."""

from typing import Literal

from msgspec import Struct


class Choice(Struct, frozen=True):
    """Something that a check would use, and why."""

    value: str
    why: str


class Problem(Struct, frozen=True):
    """What would keep a check from giving an answer."""

    code: str
    message: str
    hint: str


class Diagnosis(Struct, kw_only=True):
    """A field is null, or empty, where a problem kept it from being found."""

    version: Literal[1] = 1
    repository: str
    base: Choice | None = None
    settings: Choice | None = None
    changed_settings: dict[str, object] = {}
    projects: list[Choice] = []
    interpreter: Choice | None = None
    python: str | None = None
    pytest: str | None = None
    pytest_configuration: list[Choice] = []
    test_side: list[Choice] = []
    import_roots: list[Choice] = []
    sandbox: Choice | None = None
    notes: list[str] = []
    problems: list[Problem] = []
