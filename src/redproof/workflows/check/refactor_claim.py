"""Whether a change's commits claim that it is a refactor."""

from collections.abc import Sequence

from redproof.git.history import Commit
from redproof.git.tree import Tree
from redproof.judge.check.commits import claims_refactor
from redproof.languages.python.changes.difference import find_difference
from redproof.languages.python.changes.scripts import is_script
from redproof.languages.python.trees import PythonTrees


def commits_claim_refactor(trees: PythonTrees, commits: Sequence[Commit]) -> bool:
    """Every commit that needs a witness must say so. Uncommitted work says nothing."""
    if not any(claims_refactor(commit.message) for commit in commits):
        return False

    def tree(sha: str) -> Tree:
        return Tree.of_commit(trees.head.repository, sha)

    def needs_witness(before: Tree, after: Tree) -> bool:
        step = PythonTrees(before, after, trees.settings)
        return any(not is_script(step.layout, change.path) for change in find_difference(step).changes)

    others = (commit for commit in commits if len(commit.parents) == 1 and not claims_refactor(commit.message))
    if any(needs_witness(tree(commit.parents[0]), tree(commit.sha)) for commit in others):
        return False
    return trees.head.oid == trees.head.commit or not needs_witness(tree(trees.head.commit), trees.head)
