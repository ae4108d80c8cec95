"""What commit messages claim: that a change is a refactor, or that a risk is accepted."""

import re
from collections.abc import Iterator

from redproof.model.trace import Waiver

_REFACTOR = re.compile(r"(refactor|perf|style)(\([^)\n]*\))?: ", re.IGNORECASE)
_WAIVER = re.compile(r"^Redproof-Allow:[ \t]*([\w-]*)[ \t:,–—-]*(.*(?:\n[ \t]+\S.*)*)", re.IGNORECASE | re.MULTILINE)


def claims_refactor(message: str) -> bool:
    """Whether its Conventional Commits type claims a refactor, with no `!` and no breaking-change footer."""
    return bool(_REFACTOR.match(message)) and not re.search(r"^BREAKING[ -]CHANGE:", message, re.MULTILINE)


def waivers_in(message: str, commit: str, author: str) -> Iterator[Waiver]:
    """The `Redproof-Allow` trailers of a message. They may stand anywhere in the body, as after a squash merge."""
    for kind, reason in _WAIVER.findall(message.replace("\r\n", "\n").partition("\n")[2]):
        yield Waiver(kind.lower().replace("-", "_"), " ".join(reason.split()), commit, author)
