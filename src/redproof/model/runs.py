"""What the commands around runs and the ledger answer."""

from typing import Literal

from msgspec import Struct

from redproof.model.events import Event, SpecCriterion


class RunRow(Struct, kw_only=True):
    name: str
    spec: str
    base: str
    started: str
    finished: str | None
    current: bool
    criteria: list[SpecCriterion]


class RunList(Struct, kw_only=True):
    version: Literal[1] = 1
    runs: list[RunRow]


class RunDetails(RunRow, kw_only=True):
    """`links` holds the tests named by the spec and by `--ac`; `events`, how many there are of each kind."""

    version: Literal[1] = 1
    links: dict[str, list[str]]
    events: dict[str, int]


class Receipt(Struct, kw_only=True):
    """The events that a command stored, and what its user should know about them."""

    version: Literal[1] = 1
    run: str | None
    events: list[Event]
    warnings: list[str] = []


class Verification(Struct, kw_only=True):
    """`tip` is the hash of the last event, or null where there is none."""

    version: Literal[1] = 1
    path: str
    events: int
    tip: str | None
