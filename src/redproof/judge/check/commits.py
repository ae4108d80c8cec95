"""What commit messages claim: that a change is a refactor, or that a risk is accepted."""

import re
from collections.abc import Iterator, Sequence

from redproof.judge.check.refactor_words import says_behaviour_changes, says_refactor
from redproof.model.trace import Waiver

_REFACTOR = re.compile(r"(refactor|perf|style)(\([^)\n]*\))?: ", re.IGNORECASE)
# How GitHub, Bitbucket and GitLab begin a merge's message. The pull request's title follows.
_MERGE_HEADER = re.compile(r"\A(?:Merge pull request #\d+ |Merged in |Merge branch '.*' into ').*\n\s*\n(?=\S)")
_LONGEST_SUBJECT = 200
_WAIVER = re.compile(r"^Redproof-Allow:[ \t]*([\w-]*)[ \t:,–—-]*(.*(?:\n[ \t]+\S.*)*)", re.IGNORECASE | re.MULTILINE)


def claims_refactor(message: str, patterns: Sequence[str] = ()) -> bool:
    """Whether its subject claims a refactor, and nothing in it says that behaviour changes.

    The claim is a type such as `refactor:`, plain words such as "Speed up", or a match of one of the `patterns`.
    """
    subject = subject_of(message)
    return says_refactor(_without_merge_header(message), any(re.search(pattern, subject) for pattern in patterns))


def denies_refactor(message: str) -> bool:
    """Whether it says or suggests that behaviour changes."""
    return says_behaviour_changes(_without_merge_header(message))


def has_refactor_type(message: str) -> bool:
    """Whether its Conventional Commits type is `refactor`, `perf` or `style`."""
    return bool(_REFACTOR.match(subject_of(message)))


def subject_of(message: str) -> str:
    """A message's first line or, for the merge of a pull request, that request's title."""
    return _without_merge_header(message).partition("\n")[0].strip()[:_LONGEST_SUBJECT]


def _without_merge_header(message: str) -> str:
    return _MERGE_HEADER.sub("", message.strip())


def waivers_in(message: str, commit: str, author: str) -> Iterator[Waiver]:
    """The `Redproof-Allow` trailers of a message. They may stand anywhere in the body, as after a squash merge."""
    for kind, reason in _WAIVER.findall(message.replace("\r\n", "\n").partition("\n")[2]):
        yield Waiver(kind.lower().replace("-", "_"), " ".join(reason.split()), commit, author)
