"""What a check is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redproof.model.trace import CheckDepth

if TYPE_CHECKING:
    from redproof.model.events import SpecRead


@dataclass(frozen=True)
class CheckRequest:
    """The arguments of `redproof check`."""

    repo: Path
    range: str | None = None
    staged: bool = False
    depth: CheckDepth = "full"
    refactor: bool = False
    keep_logs: bool = False
    flags: Mapping[str, Any] = field(default_factory=dict)  # these overrule the settings of the same names
    keep_cache: bool = True
    store_results: bool = True  # keep the observations for the page
    survive_interrupt: bool = False  # Ctrl-C while tests run gives a trace of what is known by then
    summary: str = ""  # a text whose claims are checked
    spec: "str | SpecRead | None" = None  # where to read it, or what an earlier check read
    links: tuple[str, ...] = ()  # each is CRITERION=TEST_ID
    run: str | None = None
    session: str | None = None
    waivers_refused: str | None = None  # why no waiver counts, as a note for the report

    @property
    def needs_the_ledger(self) -> bool:
        return (self.spec, self.run, self.session) != (None, None, None) or bool(self.links)
