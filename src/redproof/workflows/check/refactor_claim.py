"""Whether a change's commits claim that it is a refactor."""

from collections.abc import Sequence

from redproof.git.history import Commit
from redproof.git.tree import Tree
from redproof.judge.check.commits import claims_refactor
from redproof.languages.registry import DEFAULT_LANGUAGE
from redproof.model.trace import RefactorClaim
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache


def refactor_claim(trees: TreePair, commits: Sequence[Commit], cache: Cache) -> RefactorClaim | None:
    """The claim, if every commit that would need a witness makes it. Uncommitted work claims nothing."""
    if not any(claims_refactor(commit.message) for commit in commits):
        return None

    def tree(sha: str) -> Tree:
        return Tree.of_commit(trees.head.repository, sha)

    def needs_witness(before: Tree, after: Tree) -> bool:
        difference = DEFAULT_LANGUAGE.analyse(TreePair(before, after, trees.settings), cache).difference
        return any(change.path not in difference.scripts for change in difference.changes)

    unclaimed = (commit for commit in commits if len(commit.parents) == 1 and not claims_refactor(commit.message))
    if any(needs_witness(tree(commit.parents[0]), tree(commit.sha)) for commit in unclaimed):
        return None
    has_uncommitted_work = trees.head.oid != trees.head.commit
    if has_uncommitted_work and needs_witness(tree(trees.head.commit), trees.head):
        return None
    return "commits"
