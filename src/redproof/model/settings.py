"""The settings of `[tool.redproof]` and `redproof.toml`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from redproof.model.trace import RiskKind


class RunnerSetting(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `runners`, as it was typed."""

    root: str = ""
    kind: str | None = None
    command: str | None = None
    tests: tuple[str, ...] = ()


class Settings(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    python: str | None = None
    repeat: Annotated[int, Meta(ge=2, le=5)] = 3
    timeout: Annotated[float, Meta(gt=0, le=86400)] = 60.0
    jobs: Annotated[int, Meta(ge=1)] | None = None
    plugins: Literal["project", "none"] = "project"
    fork: bool = True
    build: str | None = None
    sandbox: bool = False
    sandbox_env: tuple[str, ...] = ()
    sandbox_read: tuple[str, ...] = ()
    related: Annotated[int, Meta(ge=0)] | Literal["all"] = "all"
    budget: Annotated[float, Meta(gt=0)] | Literal["none"] = 120.0
    strict: bool = False
    report_only: bool = False
    refactor_patterns: tuple[str, ...] = ()
    fail_on: tuple[RiskKind, ...] = ()
    allow: tuple[RiskKind, ...] = ()
    waivers: bool = True
    blast_radius: Annotated[int, Meta(ge=0)] = 20
    test_paths: tuple[str, ...] | None = None
    ignore_paths: tuple[str, ...] = ()
    runners: tuple[RunnerSetting, ...] = ()
