"""What commit messages claim: that a change is a refactor, or that a risk is accepted."""

import re
from collections.abc import Iterator

from redproof.model.trace import Waiver

_REFACTOR = re.compile(r"(refactor|perf|style)(\([^)\n]*\))?: ", re.IGNORECASE)
_WAIVER = re.compile(r"^Redproof-Allow:[ \t]*([\w-]*)[ \t:,–—-]*(.*(?:\n[ \t]+\S.*)*)", re.IGNORECASE | re.MULTILINE)


def claims_refactor(message: str) -> bool:
    """By Conventional Commits. A `!` or a breaking-change footer says the opposite."""
    return bool(_REFACTOR.match(message)) and not re.search(r"^BREAKING[ -]CHANGE:", message, re.MULTILINE)


def waivers_in(message: str, commit: str, author: str) -> Iterator[Waiver]:
    """Anywhere in the body, as a squash merge leaves trailers in the middle."""
    for kind, reason in _WAIVER.findall(message.replace("\r\n", "\n").partition("\n")[2]):
        yield Waiver(kind.lower().replace("-", "_"), " ".join(reason.split()), commit, author)
