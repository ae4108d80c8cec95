"""The two trees of a change."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from redproof.git.tree import Tree
from redproof.model.project import PYTHON_PROJECT, Project
from redproof.model.settings import Settings


class TreePair:
    """The base and the head, with the settings under which they are compared, as one project sees them.

    Both trees always hold the whole repository, and every path starts at its root.
    """

    def __init__(
        self,
        base: Tree,
        head: Tree,
        settings: Settings,
        project: Project = PYTHON_PROJECT,
        paths: Iterable[str] | None = None,
        others: Collection[Project] = (),
        borrowed: Mapping[str, Project] | None = None,
    ) -> None:
        self.base, self.head, self.settings, self.project = base, head, settings, project
        self.others = others  # the repository's other projects, whose tests are not this one's
        self.borrowed = borrowed or {}  # the changed paths that belong to other projects, with their owners
        self._paths = None if paths is None else sorted(paths)

    @cached_property
    def changed_paths(self) -> list[str]:
        """The changed files that the project has to judge.

        They include the changed product files of the projects that it depends on, which lie outside its root.
        """
        return self.all_changed_paths if self._paths is None else self._paths

    @cached_property
    def all_changed_paths(self) -> list[str]:
        """Every changed file of the repository."""
        return self.base.differences(self.head)
