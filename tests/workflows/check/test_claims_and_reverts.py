"""What the history says of a change: that it is a refactor, or that it undoes a commit."""

import contextlib

import pytest

from redproof.git.history import commits_between
from redproof.project.tree_pair import TreePair
from redproof.workflows.check import reverts
from redproof.workflows.check.refactor_claim import refactor_claim
from redproof.workflows.check.revisions import find_revisions, settings_for
from redproof.workflows.workspace import working_in

from support.parcels import BASE

SAME = {"post/weight.py": "def is_heavy(kilos):\n    return 20 < kilos\n"}


@contextlib.contextmanager
def comparing(project, revisions):
    with working_in(project.root) as workspace:
        compared = find_revisions(workspace.repository, revisions, False)
        settings, _ = settings_for(compared.base, compared.head, {})
        yield TreePair(compared.base, compared.head, settings), workspace.cache


def claim(project):
    with comparing(project, "old..HEAD") as (trees, cache):
        return refactor_claim(
            trees, commits_between(trees.head.repository, trees.base.commit, trees.head.commit), cache
        )


def reverted(project, revisions="HEAD~..HEAD"):
    with comparing(project, revisions) as (trees, _):
        return reverts.reverted_commit(trees)


def test_a_claim_names_its_source(project):
    project.change(BASE | {"redproof.toml": "refactor-patterns = ['^NFC']"}, SAME, "NFC turn it")
    assert claim(project).source == f'"NFC turn it" in commit {project.git("rev-parse", "HEAD")[:8]}'


def test_plain_words_claim_nothing_where_nothing_needs_proof(project):
    assert claim(project.change(BASE, {"README.md": "Post\n"}, "Clean up")) is None


@pytest.mark.parametrize(
    ("inner", "title", "claimed"),
    [("wip", "Simplify it", True), ("Fix it", "Simplify it", False), ("Simplify it", "Accept 20 kilos", False)],
)
def test_a_merges_title(project, inner, title, claimed):
    project.commit(BASE, tag="old").git("checkout", "-qb", "topic")
    project.commit(SAME, inner).git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "topic", "-m", f"Merge pull request #1 from ann/topic\n\n{title}")
    assert bool(claim(project)) == claimed


def lines(letters):
    return {"a [1].txt": "".join(f"{letter}\n" for letter in letters)}


@pytest.mark.parametrize(
    ("versions", "is_revert"),
    [
        ("abc aXc abc", True),
        ("abcde aXcde aXcdY abcdY", True),
        ("abc aXc aXY abY", True),  # the next line was edited since
        ("abc ac YacZ YabcZ", True),
        ("abc ac aYc aYbc", True),
        ("ab abX abXY abY", True),
        ("abcde aXcYe abcYe", False),  # only in part
        ("abc aXc abZ", False),  # and more
        ("abcdX aXcdX aXcdb", False),  # the same edit, in another place
    ],
)
def test_a_revert_of_lines(project, versions, is_revert):
    shas = [project.commit(lines(version), "Revert").git("rev-parse", "HEAD") for version in versions.split()]
    assert reverted(project) == (shas[1] if is_revert else None)


def test_a_revert_takes_every_file_along_and_may_be_uncommitted(project):
    project.commit(lines("a")).commit(lines("b") | {"tests/test_b.py": ""}, tag="new").write(lines("a"))
    assert reverted(project, "HEAD") is None
    project.write({"tests/test_b.py": None})
    assert reverted(project, "HEAD") == project.git("rev-parse", "new")


def test_a_merge_is_reverted_against_its_first_parent(project):
    project.commit(lines("a")).git("checkout", "-qb", "topic")
    project.commit(lines("b")).commit(lines("c")).git("checkout", "-q", "main")
    project.sh("git merge --no-ff --no-edit topic && git revert --no-edit -m1 HEAD")
    assert reverted(project) == project.git("rev-parse", "HEAD~")


def test_the_search_is_bounded(project, monkeypatch):
    project.commit(lines("a")).commit(lines("b")).commit({"x": "1"}).commit({"x": "2"}).commit(lines("a"))
    assert reverted(project)
    monkeypatch.setattr(reverts, "COMMITS_SEARCHED", 2)
    assert reverted(project) is None
