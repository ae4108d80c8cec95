"""Python as a `Language`. Its methods import what they need, since most commands use few of them."""

from redproof.interfaces.definitions import Definition


class Python:
    suffixes: tuple[str, ...] = (".py",)

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        from redproof.languages.python.definitions import definitions_in

        return definitions_in(source)
