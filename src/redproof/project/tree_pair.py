"""The two trees of a change."""

from functools import cached_property

from redproof.git.tree import Tree
from redproof.model.settings import Settings


class TreePair:
    """The base and the head, with the settings under which they are compared."""

    def __init__(self, base: Tree, head: Tree, settings: Settings) -> None:
        self.base, self.head, self.settings = base, head, settings

    @cached_property
    def changed_paths(self) -> list[str]:
        return self.base.differences(self.head)
