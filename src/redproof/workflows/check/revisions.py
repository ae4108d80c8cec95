"""From a range as typed to the two trees that it means, and the settings that apply."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from redproof.git.history import base_of_work, merge_base, resolve
from redproof.git.repository import Repository
from redproof.git.tree import Tree, staged_tree, working_tree
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.model.trace import Target
from redproof.project.settings import OWN_FILE, SHARED_FILE, read_settings


@dataclass(frozen=True)
class Revisions:
    target: Target
    base: Tree
    head: Tree
    untracked: frozenset[str] = frozenset()


def find_revisions(repository: Repository, typed: str | None, staged: bool) -> Revisions:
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
    else:
        sha = base_of_work(repository, tip, start, left)
    base = Tree.of_commit(repository, sha)
    if rest:
        return Revisions(Target("range", sha, tip), base, Tree.of_commit(repository, tip))
    if staged:
        return Revisions(Target("staged", sha, None), base, staged_tree(repository, tip))
    return Revisions(Target("worktree", sha, None), base, *working_tree(repository, tip))


def settings_for(base: Tree, head: Tree, flags: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """The base's settings under the flags, so that a change cannot relax its own check; and notes on them."""
    edited = any(base.entries.get(name) != head.entries.get(name) for name in (OWN_FILE, SHARED_FILE))
    proposed = read_settings(head) if edited else None  # a mistake must be caught before it becomes the base's
    notes = []
    try:
        settings = read_settings(base)
    except RedproofError as error:
        if proposed is None:
            raise
        settings, notes = Settings(), [f"The defaults were used, as at the base {error.message}."]
    if proposed not in (None, settings) and not notes:
        notes.append(
            "This change edits redproof's settings. The base's were used; the new ones apply to later changes."
        )
    if OWN_FILE in base and b"[tool.redproof]" in base.skim(SHARED_FILE):
        notes.append(f"[tool.redproof] in {SHARED_FILE} is not read, as {OWN_FILE} exists. Keep one of them.")
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    if settings.python and "python" not in given and "/" in settings.python and not settings.python.startswith("~"):
        given["python"] = str(base.repository.root / settings.python)
    fail_on, allow = flags.get("fail_on", ()), flags.get("allow", ())
    given["fail_on"] = (*settings.fail_on, *fail_on)
    given["allow"] = (*(kind for kind in settings.allow if kind not in fail_on), *allow)
    return msgspec.structs.replace(settings, **given), notes
