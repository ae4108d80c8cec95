"""From a range as typed to the two trees that it means, and the settings that apply."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from redproof.git.history import base_of_work, is_shallow, merge_base, resolve
from redproof.git.repository import Repository
from redproof.git.tree import Tree, staged_tree, working_tree
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.model.trace import Target
from redproof.project.settings import OWN_FILE, SHARED_FILE, read_settings, rooted_at
from redproof.system import platform

_ONLY_STAGED_EDITS = (
    "This shallow clone lacks the start of the branch, so its commits were not checked, only the index."
)


@dataclass(frozen=True)
class Revisions:
    """The two trees that a range means. `untracked` are the head's files that git does not know yet."""

    target: Target
    base: Tree
    head: Tree
    untracked: frozenset[str] = frozenset()
    note: str | None = None  # if the base is not the one that was asked for


def find_revisions(repository: Repository, typed: str | None, staged: bool) -> Revisions:
    """The trees for `A..B`, for `A` against the working tree or the index, or for no range at all."""
    left, *rest = re.split(r"\.\.\.?", typed or "", maxsplit=1)
    if rest and staged:
        raise RedproofError(
            "usage", "--staged makes the index the head, and so does not go with A..B", "Drop one of them."
        )
    right = rest[0] if rest and rest[0] else "HEAD"
    start = resolve(repository, left or "HEAD") if typed else None
    tip = resolve(repository, right)
    if start and rest:
        sha = merge_base(repository, start, tip, f"{left or 'HEAD'} and {right}")
    elif staged and not start and _lacks_start_of_branch(repository, tip):
        target = Target("staged", tip, None)
        return Revisions(target, Tree.of_commit(repository, tip), staged_tree(repository, tip), note=_ONLY_STAGED_EDITS)
    else:
        sha = base_of_work(repository, tip, start, left)
    base = Tree.of_commit(repository, sha)
    if rest:
        return Revisions(Target("range", sha, tip), base, Tree.of_commit(repository, tip))
    if staged:
        return Revisions(Target("staged", sha, None), base, staged_tree(repository, tip))
    return Revisions(Target("worktree", sha, None), base, *working_tree(repository, tip))


def _lacks_start_of_branch(repository: Repository, tip: str) -> bool:
    """Whether this is a shallow clone without it, such as the one in which CI runs a project's commit hooks."""
    if not is_shallow(repository):
        return False
    try:
        base_of_work(repository, tip)
    except RedproofError as error:
        return error.code in ("shallow_clone", "no_default_branch")
    return False


def settings_for(base: Tree, head: Tree, flags: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The settings of a check, and notes on them. They are the base's, so that a change cannot relax its own check."""
    settings, notes = _settings_at_the_base(base, head)
    if OWN_FILE in base and b"[tool.redproof]" in base.skim(SHARED_FILE):
        notes.append(f"[tool.redproof] in {SHARED_FILE} is not read, as {OWN_FILE} exists. Keep one of them.")
    return _under_flags(settings, flags, base.repository.root), notes


def _settings_at_the_base(base: Tree, head: Tree) -> tuple[Settings, list[str]]:
    edited = any(base.entries.get(name) != head.entries.get(name) for name in (OWN_FILE, SHARED_FILE))
    proposed = read_settings(head) if edited else None  # a mistake must be caught before it becomes the base's
    try:
        settings = read_settings(base)
    except RedproofError as error:
        if proposed is None:
            raise
        return Settings(fork=platform.can_fork_safely()), [f"The defaults were used, as at the base {error.message}."]
    if proposed in (None, settings):
        return settings, []
    return settings, [
        "This change edits redproof's settings. The base's were used; the new ones apply to later changes."
    ]


def _under_flags(settings: Settings, flags: Mapping[str, Any], root: Path) -> Settings:
    """A flag replaces its setting, except that `--fail-on` and `--allow` add to theirs."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    fail_on, allow = flags.get("fail_on", ()), flags.get("allow", ())
    given["fail_on"] = (*settings.fail_on, *fail_on)
    given["allow"] = (*(kind for kind in settings.allow if kind not in fail_on), *allow)
    return msgspec.structs.replace(rooted_at(settings, root), **given)
