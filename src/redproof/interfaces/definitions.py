"""What a language says of one source file."""

from typing import Literal, NamedTuple

Presence = Literal["defined", "inherited", "absent", "unparsed"]
"""Whether a file has a name. `inherited`: its class lacks the member, but a base class may supply it."""


class Definition(NamedTuple):
    """A function or class, with its lines. `name` is qualified, as in `Cart.total`."""

    name: str
    kind: Literal["function", "class"]
    first_line: int  # of its decorators, if it has any
    line: int  # where its name stands
    last_line: int
