"""Python as a `Language`. Its methods import what they need, since most commands use few of them."""

from redproof.interfaces.definitions import Definition, Presence
from redproof.languages.python.conventions import PYTHON_CONVENTIONS


class Python:
    suffixes: tuple[str, ...] = (".py",)
    conventions = PYTHON_CONVENTIONS

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        from redproof.languages.python.definitions import definitions_in

        return definitions_in(source)

    def presence_of(self, name: str, source: bytes) -> Presence:
        from redproof.languages.python.syntax.find_name import presence_of

        return presence_of(name, source)
