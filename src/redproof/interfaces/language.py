"""What the workflows need to know of a programming language."""

from typing import Protocol

from redproof.interfaces.definitions import Definition


class Language(Protocol):
    """A programming language. It holds no state."""

    suffixes: tuple[str, ...]

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        """The functions and classes of a file, or None if it does not parse."""
