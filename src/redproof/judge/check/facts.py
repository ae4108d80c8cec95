"""What the rules about single tests know of the change."""

from dataclasses import dataclass
from functools import cached_property

from redproof.model.change import Change, Difference
from redproof.model.trace import WhyNotJudged


@dataclass(frozen=True)
class ChangeFacts:
    """The difference, and how its tests are run."""

    difference: Difference
    repeat: int = 3
    product_changed: bool = True
    hazards: tuple[tuple[str, str], ...] = ()  # pairs of changed functions that do not fit together on stubs
    built: bool = False  # what a build makes of the changed files is not traced
    tests_changed: bool = False  # then the old side, which has the head's tests, is not the base

    @cached_property
    def added_functions(self) -> frozenset[str]:
        changes = self.difference.changes
        return frozenset(change.id for change in changes if change.kind == "function" and change.edit == "added")

    @cached_property
    def data_files(self) -> frozenset[str]:
        """The changed files and submodules that are no source code. A run shows at most that it opened one."""
        submodules = {item.id for item in self.difference.not_judged if item.why == WhyNotJudged.SUBMODULE}
        return frozenset(submodules | {change.path for change in self.difference.changes if not change.is_source})

    @cached_property
    def has_whole_files(self) -> bool:
        """Whether the use of some changed file cannot be followed line by line."""
        return bool(self.data_files) or any(change.kind == "file" for change in self.difference.changes)

    @cached_property
    def prose_files(self) -> frozenset[str]:
        return frozenset(item.id for item in self.difference.not_judged if item.why.is_prose)

    @cached_property
    def changed_on_import(self) -> frozenset[str]:
        """The files that do something else when they are loaded."""
        # That a name is gone is no behaviour which a test could prove.
        dangling = set(self.difference.dangling)
        changes = (change for change in self.difference.changes if change.at_import and change.id not in dangling)
        judged = {change.path for change in changes if not _only_removes(change, dangling)}
        return frozenset(judged | {change.path for change in self.difference.rewired})

    @cached_property
    def has_values(self) -> bool:
        return any(change.kind == "values" for change in self.difference.changes)

    @cached_property
    def has_unjudged_effects(self) -> bool:
        """Whether something that is not judged, and that no undoing touches, can turn a test red."""
        return any(item.why in (WhyNotJudged.VERSION, WhyNotJudged.IGNORED) for item in self.difference.not_judged)


def _only_removes(change: Change, removed: set[str]) -> bool:
    return bool(change.names) and all(f"{change.path}::{name}" in removed for name in change.names)
