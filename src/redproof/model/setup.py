"""The answer of `redproof init`."""

from typing import Literal

from msgspec import Struct

Part = Literal["settings", "workflow", "skill", "hooks"]


class Step(Struct, kw_only=True):
    """`content` is the file as it will be, unless it is kept. `shown` is the part of that which is new."""

    part: Part
    path: str
    action: Literal["create", "extend", "keep"]
    why: str
    content: str | None = None
    shown: str | None = None


class SetupPlan(Struct, kw_only=True):
    version: Literal[1] = 1
    written: bool
    steps: list[Step]
    notes: list[str] = []
