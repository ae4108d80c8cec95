"""The symbols at which the search for a change's tests starts: its *seeds*.

They depend on what changed:

    a function                  the function
    a class's attributes        the class and those attributes
    a module's statements       the names that they set, and the module itself
    a data file                 the code that names it in a string, and the package that holds it
"""

from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, splitext

from redproof.languages.python.changes.scripts import names_file
from redproof.languages.python.reach.callers import UseIndex
from redproof.languages.python.reach.outline import MAIN_BLOCK
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.reach.string_links import path_part_pattern
from redproof.model.change import MODULE, Change
from redproof.project.paths import ancestors

Seeds = dict[SymbolId, str]
"""Each symbol to start from, with the method of the link from the change to it."""

IS_THE_CHANGE = ""  # in place of a method, for a seed that is itself what changed
_MOST_READERS = 20


def seeds_of(index: UseIndex, changes: Sequence[Change]) -> dict[str, Seeds]:
    """The seeds of each change, by its id."""
    data_files = [change.path for change in changes if not change.path.endswith(".py")]
    index.search.files_with(word for path in data_files for word in _words_for_file(path))  # one search for all
    return {change.id: dict(_seeds(index, change)) for change in changes}


def _seeds(index: UseIndex, change: Change) -> Iterator[tuple[SymbolId, str]]:
    path = change.path
    if change.kind == "function":
        yield SymbolId(path, change.name), IS_THE_CHANGE
    elif change.kind == "values" and change.name != MODULE:
        yield SymbolId(path, change.name), IS_THE_CHANGE
        for attribute in change.names:
            yield SymbolId(path, f"{change.name}.{attribute}"), IS_THE_CHANGE
    elif path.endswith(".py"):
        yield from _seeds_of_module(index, change)
    elif change.at_import:
        yield from _seeds_of_data_file(index, path)
    else:
        yield from _seeds_of_document(index, path)


def _seeds_of_module(index: UseIndex, change: Change) -> Iterator[tuple[SymbolId, str]]:
    path, outline = change.path, index.resolver.outline(change.path)
    for name in change.names:
        yield SymbolId(path, name), IS_THE_CHANGE
        if name in outline.imports:  # an imported name resolves to another file, so its users here are added directly
            for user in outline.words.get(name, ()):
                yield SymbolId(path, user), "call"
    yield SymbolId(path, MODULE), "on import"
    if MAIN_BLOCK in outline.symbols:
        yield SymbolId(path, MAIN_BLOCK), "implicit"


def _seeds_of_data_file(index: UseIndex, path: str) -> Iterator[tuple[SymbolId, str]]:
    for reader in _readers_of_data_file(index, path):
        yield reader, "string"
    if package := next(filter(index.layout.is_package, ancestors(path)), None):
        yield SymbolId(join(package, "__init__.py"), MODULE), "on import"


def _readers_of_data_file(index: UseIndex, path: str) -> list[SymbolId]:
    """The symbols that spell the file's name; failing that its stem; failing that its folder."""
    for word in _words_for_file(path):
        pattern, files = path_part_pattern(word), index.search.files_with([word])[word][:_MOST_READERS]
        if readers := [key for file in files for key in index.links.strings.symbols_matching(file, pattern)]:
            return readers
    return []


def _seeds_of_document(index: UseIndex, path: str) -> Iterator[tuple[SymbolId, str]]:
    """The code that reads a document. Words such as "index" and "docs" are common, so it has to name the very file."""
    words = [word for word in (basename(path), basename(dirname(path))) if word]
    pattern = path_part_pattern(*words)
    files = {file for files in index.search.files_with(words).values() for file in files[:_MOST_READERS]}
    for file in sorted(files):
        if names_file(index.layout.tree.skim(file).decode(errors="replace"), path):
            for reader in index.links.strings.symbols_matching(file, pattern):
                yield reader, "string"


def _words_for_file(path: str) -> list[str]:
    """`rates.csv`, `rates` and `data` for `shop/data/rates.csv`."""
    name = basename(path)
    return [word for word in (name, splitext(name)[0], basename(dirname(path))) if word]
