"""Reading a spec and its criteria, from a tree, a file or GitHub."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from redproof.git.tree import Tree
from redproof.model.errors import RedproofError
from redproof.model.events import SpecCriterion, SpecRead
from redproof.model.issue import Criterion
from redproof.project.settings import closest
from redproof.storage.digests import short_digest
from redproof.system.text import MOST_BYTES, read_text, text_of

HOW_TO_WRITE = 'List them under a heading "Acceptance criteria"; `redproof issue` shows what is read.'
_BEFORE_A_TEST = re.compile(r"(?i)(\btests?:)?[\s(\[`→,;—–-]*\Z")  # what leads up to a test's id: ` (`, `tests: `


def read_spec(source: str, head: Tree, base: Tree | None = None) -> SpecRead:
    """The spec in a file or an issue.

    A file that the head holds is read from there. One that only `base` holds was removed, and has no criteria.
    """
    path = None if source == "-" else _path_of(source, head, base)
    if path is None:
        from redproof.workflows.issue.comments import read_discussion
        from redproof.workflows.issue.sources import load_issue

        issue = load_issue(source)
        text = "\n\n".join([issue.body, *(comment.body for comment in issue.comments)])
        return SpecRead(source=source, text=text, criteria=_criteria(read_discussion(issue).explicit))
    is_removed = base is not None and path in base and path not in head
    return _parsed(source, path, "" if is_removed else _text_at(path, head))


def reread(stored: SpecRead, head: Tree) -> SpecRead:
    """A run's spec as it is now. One that is no file, or that is gone, stays as it was stored."""
    if stored.path is None or is_gone(stored, head):
        return stored
    text = _text_at(stored.path, head)
    return stored if text == stored.text else _parsed(stored.source, stored.path, text)


def is_gone(spec: SpecRead, head: Tree) -> bool:
    return spec.path is not None and not is_readable(spec.path, head)


def is_readable(path: str, head: Tree) -> bool:
    return path in head or (head.repository.root / path).is_file()


def require_criteria(spec: SpecRead) -> None:
    if not spec.criteria:
        raise RedproofError("no_criteria", f"--spec {spec.source} holds no acceptance criteria", HOW_TO_WRITE)


def criterion_named(typed: str, criteria: Iterable[str], flag: str) -> str:
    """The id of the criterion that was typed, in any letter case. `flag` names the option in an error."""
    known = tuple(criteria)
    if typed in known:
        return typed
    for criterion in known:
        if criterion.casefold() == typed.casefold():
            return criterion
    hint = closest(typed, known, "criteria") if len(known) > 12 else f"The criteria are: {', '.join(known)}."
    raise RedproofError("unknown_criterion", f"{flag} names {typed!r}, which the spec does not have", hint[:200])


def _path_of(source: str, head: Tree, base: Tree | None) -> str | None:
    """The file that `source` names, from the current folder or else from the root. None if it is no file."""
    root = head.repository.root
    for folder in (Path.cwd(), root):
        path = os.path.realpath(folder / os.path.expanduser(source)).removeprefix(f"{root}/")
        if is_readable(path, head) or (base is not None and path in base):
            return path
    return None


def _text_at(path: str, head: Tree) -> str:
    if path in head:
        return text_of(head.read(path, MOST_BYTES) or b"", f"the spec {path}")
    return read_text(str(head.repository.root / path), "the spec")


def _parsed(source: str, path: str, text: str) -> SpecRead:
    from redproof.issue.github.payloads import exported_issue
    from redproof.issue.local import issue_from_text
    from redproof.workflows.issue.comments import read_discussion

    criteria = read_discussion(exported_issue(text) or issue_from_text(text)).explicit
    return SpecRead(source=source, path=path, text=text, criteria=_criteria(criteria))


def _criteria(criteria: Iterable[Criterion]) -> tuple[SpecCriterion, ...]:
    return tuple(
        SpecCriterion(
            id=criterion.id,
            text=criterion.text,
            wording=_wording(criterion),
            keep=criterion.keep,
            tests=criterion.tests,
        )
        for criterion in criteria
    )


def _wording(criterion: Criterion) -> str:
    """A digest of what a criterion asks for. Naming a test on its line, or wrapping it anew, does not change that."""
    text = criterion.text
    for test in sorted(criterion.tests, key=len, reverse=True):
        before, _, after = text.partition(test)
        text = before[:-40] + _BEFORE_A_TEST.sub("", before[-40:]) + after.lstrip("`)]")
    return short_digest(unicodedata.normalize("NFC", " ".join(text.split()).rstrip(". ")))
