"""What a language says of one file on its own, for `Language.definitions` and `Language.presence_of`."""

from redproof.interfaces.definitions import Definition, Presence
from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import first_line, last_line
from redproof.languages.treesitter.source_file import SourceFile


def definitions_in(grammar: Grammar, source: bytes | str) -> list[Definition] | None:
    file = _parsed(grammar, source.encode() if isinstance(source, str) else source, is_test_side=False)
    if file is None:
        return None
    definitions = []
    for each in file.outline.declarations:
        if each.kind in ("function", "class", "type") and each.name:
            lines = first_line(each.node), first_line(each.core), last_line(each.node)
            definitions.append(Definition(each.name, "function" if each.kind == "function" else "class", *lines))
    return definitions


def presence_of(grammar: Grammar, name: str, source: bytes) -> Presence:
    file = _parsed(grammar, source, is_test_side=True)
    if file is None:
        return "unparsed"
    names = {test.replace("::", ".") for test in file.tests}
    names |= {word for each in file.outline.declarations for word in (each.name, *each.binds)}
    return "defined" if name in names else "absent"


def _parsed(grammar: Grammar, source: bytes, is_test_side: bool) -> SourceFile | None:
    """The source, as the first of the language's dialects that can read it."""
    files = (SourceFile(grammar, f"file{suffix}", source, is_test_side) for suffix in grammar.suffixes)
    return next((file for file in files if not file.error), None)
