"""The `Difference` between a project's tags `old` and `new`, found in this process."""

import contextlib

from redproof.git.repository import open_repository
from redproof.git.tree import Tree
from redproof.languages.python.changes.difference import find_difference
from redproof.languages.python.trees import PythonTrees
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair


@contextlib.contextmanager
def trees_of(project):
    with open_repository(project.root, project.temporary) as repository:
        yield PythonTrees(TreePair(Tree.of_commit(repository, "old"), Tree.of_commit(repository, "new"), Settings()))


def difference_of(project):
    with trees_of(project) as trees:
        return find_difference(trees)


def changes_in(difference):
    return {change.id for change in difference.changes}
