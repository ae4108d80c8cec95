"""The answer of `redproof init`."""

from typing import Literal

from msgspec import Struct

SetupPart = Literal["settings", "workflow", "skill", "hooks"]


class SetupStep(Struct, kw_only=True):
    """What `init` does with one file."""

    part: SetupPart
    path: str
    action: Literal["create", "extend", "keep"]
    why: str
    content: str | None = None  # the file as it will be, unless it is kept
    shown: str | None = None  # the part of `content` that is new


class SetupPlan(Struct, kw_only=True):
    version: Literal[1] = 1
    written: bool
    steps: list[SetupStep]
    notes: list[str] = []
