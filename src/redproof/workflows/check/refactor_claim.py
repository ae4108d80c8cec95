"""Whether a change's commits, or its pull request's title, claim that it is a refactor."""

from collections.abc import Sequence

from redproof.git.history import Commit
from redproof.git.tree import Tree
from redproof.judge.check.commits import claims_refactor, denies_refactor, has_refactor_type, subject_of
from redproof.languages.registry import LANGUAGES
from redproof.model.trace import Refactor
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.workflows.projects.split import Split


def refactor_claim(trees: TreePair, commits: Sequence[Commit], cache: Cache) -> Refactor | None:
    """The claim, if every commit that would need a witness makes it. Uncommitted work claims nothing.

    A merge's title speaks for the commits that it brings in, except those that say that behaviour changes.
    """
    claiming = [commit for commit in commits if claims_refactor(commit.message, trees.settings.refactor_patterns)]
    if not claiming:
        return None
    if any(_commit_needs_witness(commit, trees, cache) for commit in _unclaimed(commits, claiming)):
        return None
    if trees.head.oid != trees.head.commit:
        committed = Tree.of_commit(trees.head.repository, trees.head.commit)
        if _needs_witness(TreePair(committed, trees.head, trees.settings), cache):
            return None
    for commit in claiming:
        # "Clean up" also titles commits that need no proof. A claim would only hold those to stricter rules.
        if has_refactor_type(commit.message) or _commit_needs_witness(commit, trees, cache):
            source = f'"{subject_of(commit.message)}" in commit {commit.sha[:8]}'
            return Refactor(claimed="commits", holds=None, source=source)
    return None


def title_claims_refactor(message: str, trees: TreePair, commits: Sequence[Commit], cache: Cache) -> bool:
    """Whether a pull request's title and description make the claim, as they would in its merge commit."""
    if not claims_refactor(message, trees.settings.refactor_patterns):
        return False
    if has_refactor_type(message):
        return True
    dissenting = (commit for commit in commits if denies_refactor(commit.message))
    if any(_commit_needs_witness(commit, trees, cache) for commit in dissenting):
        return False
    return _needs_witness(trees, cache)


def _unclaimed(commits: Sequence[Commit], claiming: Sequence[Commit]) -> list[Commit]:
    """The commits that no claim speaks for. A merge is among them only if it says that behaviour changes."""
    by_sha = {commit.sha: commit for commit in commits}
    claimed = {commit.sha for commit in claiming}
    merged: set[str] = set()
    for merge in claiming:
        if len(merge.parents) > 1:
            merged |= _ancestry(merge.parents[1:], by_sha) - _ancestry(merge.parents[:1], by_sha)

    def is_unclaimed(commit: Commit) -> bool:
        if commit.sha in merged or len(commit.parents) > 1:
            return denies_refactor(commit.message)
        return True

    return [commit for commit in commits if commit.sha not in claimed and is_unclaimed(commit)]


def _ancestry(tips: Sequence[str], commits: dict[str, Commit]) -> set[str]:
    """The tips and their ancestors, as far as they are among `commits`."""
    reached: set[str] = set()
    pending = list(tips)
    while pending:
        sha = pending.pop()
        if sha in commits and sha not in reached:
            reached.add(sha)
            pending += commits[sha].parents
    return reached


def _commit_needs_witness(commit: Commit, trees: TreePair, cache: Cache) -> bool:
    if not commit.parents:
        return False
    before, after = (Tree.of_commit(trees.head.repository, sha) for sha in (commit.parents[0], commit.sha))
    return _needs_witness(TreePair(before, after, trees.settings), cache)


def _needs_witness(trees: TreePair, cache: Cache) -> bool:
    return any(_project_needs_witness(pair, cache) for pair in Split(trees, cache).own_pairs)


def _project_needs_witness(trees: TreePair, cache: Cache) -> bool:
    difference = LANGUAGES[trees.project.language].analyse(trees, cache).difference
    exempt_paths = difference.scripts | difference.uncheckable
    return any(change.path not in exempt_paths and change.id not in difference.routine for change in difference.changes)
