"""Who uses a symbol. git says which files mention its name, and only those are read.

    index.find_uses([total], budget_share=1, sparingly=False)
    index.uses[total]           [SymbolUse(checkout, "call"), SymbolUse(test_total, "import")]

This is one step back. `Suite.explore` repeats it for the users, and for theirs.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from posixpath import basename, commonpath, dirname

from redproof.languages.python.reach.code_links import SUBCLASSES, LinkFinder
from redproof.languages.python.reach.grep import WordSearch
from redproof.languages.python.reach.implicit_calls import implicit_uses
from redproof.languages.python.reach.links import COSTS, SymbolUse, module_word
from redproof.languages.python.reach.namesakes import Namesakes
from redproof.languages.python.reach.outline import MAIN_BLOCK
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.model.change import MODULE
from redproof.project.paths import in_script_folder

_LOOK_AHEAD = 60  # further symbols whose names join a search
_COMMON_NAME = 6  # a name is common if more unread files than this mention it
_FILES_FOR_A_COMMON_NAME = 2
_MANY_NAMESAKES = 20


class UseIndex:
    """The uses of each symbol that has been asked about so far."""

    def __init__(self, resolver: Resolver, search: WordSearch) -> None:
        self.resolver, self.layout, self.search = resolver, resolver.layout, search
        self.links = LinkFinder(resolver)
        self.uses: dict[SymbolId, list[SymbolUse]] = {}
        self.incomplete: set[SymbolId] = set()  # these may have more uses, in files that were not read or do not parse

    def words_for(self, key: SymbolId) -> set[str]:
        """The words of which code has to mention one in order to use the symbol."""
        if key.name in (MODULE, MAIN_BLOCK):
            return {module_word(key.path)}
        symbol, name = self.resolver.symbol(key), key.short_name
        if key.is_member and name.startswith("__") and name.endswith("__"):
            return set()  # `__init__` is in nearly every file, and its class's users tell as much
        if symbol is None:
            return {name}
        words = {name, symbol.fixture or name}
        if not self.layout.is_test_side(key.path):
            words |= _prefixes(name)
            if symbol.bases:
                words.add(SUBCLASSES)
        return words

    def search_ahead(self, keys: list[SymbolId]) -> None:
        """Searches for these symbols and for those that are likely to be next, all at once, as each search is slow."""
        keys_ahead = self._with_users_in_same_file(keys)
        fixtures = (symbol.fixture for key in keys if (symbol := self.resolver.symbol(key)) and symbol.fixture)
        self.search.files_with(fixtures, everywhere=True)  # a test can use one without importing anything
        self.search.files_with(word for key in keys_ahead for word in self.words_for(key))

    def _with_users_in_same_file(self, keys: list[SymbolId]) -> list[SymbolId]:
        """The symbols, their classes, the symbols of their files that spell their names, and so on, up to a limit."""
        queue = list(keys)
        for key in queue:
            if len(queue) < len(keys) + _LOOK_AHEAD and not self.layout.is_test_side(key.path):
                names = [*self.resolver.outline(key.path).words.get(key.short_name, []), key.owner.name]
                neighbours, recent = [SymbolId(key.path, name) for name in names if name], queue[-_LOOK_AHEAD:]
                queue += [neighbour for neighbour in neighbours if neighbour not in recent]
        return queue

    def find_uses(self, keys: list[SymbolId], budget_share: float, sparingly: bool) -> None:
        """Fills in `uses` for these symbols, reading at most that share of what is left of the resolver's budget.

        With `sparingly`, a common name is followed only into the test files that are named after its module.
        """
        keys_by_words: dict[frozenset[str], list[SymbolId]] = defaultdict(list)
        for key in keys:
            keys_by_words[frozenset(self.words_for(key))].append(key)
        files = self.search.files_with(word for words in keys_by_words for word in words)
        paths = {words: sorted({path for word in words for path in files[word]}) for words in keys_by_words}
        candidates = {key: paths[words] for words, group in keys_by_words.items() for key in group[:_MANY_NAMESAKES]}
        self._read_within_budget(candidates, budget_share, sparingly)
        for words, group in keys_by_words.items():
            self._record_group(group, words, paths[words])

    def _record_group(self, keys: list[SymbolId], words: frozenset[str], paths: list[str]) -> None:
        """Records the uses of symbols that are searched for by the same words."""
        read = [path for path in paths if path in self.resolver.outlines]
        if len(read) < len(paths) or not all(self.resolver.outline(path).parsed for path in read):
            self.incomplete.update(keys)
        name = keys[0].short_name
        namesakes = Namesakes(self.resolver, name, read) if len(keys) > _MANY_NAMESAKES and name in words else None
        files = {word: self._files_to_ask(word, read) for word in words}
        for key in keys:
            if namesakes and self._is_found_by_name(key, name):
                self._record_uses(key, files | {name: namesakes.files_for(key)})
            else:
                self._record_uses(key, files)

    def _is_found_by_name(self, key: SymbolId, name: str) -> bool:
        symbol = self.resolver.symbol(key)
        return symbol is not None and not symbol.fixture and key.short_name == name

    def _files_to_ask(self, word: str, paths: list[str]) -> list[str]:
        with_word = set(self.search.files_with([word])[word])
        return [path for path in paths if path in with_word]

    def _record_uses(self, key: SymbolId, files_by_word: dict[str, list[str]]) -> None:
        places = sorted((path, word) for word, paths in files_by_word.items() for path in paths)
        uses = [use for path, word in places for use in self.links.uses_in(path, word, key)]
        if in_script_folder(key.path):
            uses = _without_distant_guesses(uses, dirname(key.path))
        uses += implicit_uses(self.resolver, key)
        self.uses[key] = [use for use in _cheapest_for_each_user(uses) if use.user != key]

    def _read_within_budget(self, candidates: dict[SymbolId, list[str]], budget_share: float, sparingly: bool) -> None:
        """Reads each symbol's likeliest file, then each one's second, and so on until the share is spent."""
        reserve = self.resolver.budget * (1 - budget_share) if budget_share < 1 else 0
        if self.resolver.budget <= reserve:
            return
        queue = []
        for key, paths in candidates.items():
            unread = self._unread_likeliest_first(key, paths, sparingly)
            queue += [(rank, len(paths), path) for rank, path in enumerate(unread)]
        for _, _, path in sorted(queue):
            if self.resolver.budget <= reserve:
                break
            self.resolver.outline(path)

    def _unread_likeliest_first(self, key: SymbolId, paths: list[str], sparingly: bool) -> list[str]:
        unread = [path for path in paths if path not in self.resolver.outlines]
        unread.sort(key=partial(self._closeness, key.path), reverse=True)
        if sparingly and len(unread) > _COMMON_NAME:  # it could use up the budget, and still not be followed whole
            tests = [path for path in unread if is_named_after(path, key.path) and self.layout.is_test_side(path)]
            return tests[:_FILES_FOR_A_COMMON_NAME]
        return unread

    def _closeness(self, module: str, other: str) -> float:
        """How likely `other` is to use the module: a point for each folder that they share, and more for a test."""
        shared = commonpath([dirname(module), dirname(other)])
        shared_folders = shared.count("/") + 1 if shared else 0
        if not self.layout.is_test_side(other):
            return shared_folders
        return shared_folders + (3.5 if is_named_after(other, module) else 1.5)


def is_named_after(path: str, module: str) -> bool:
    """As `tests/test_cart.py` is named after `shop/_cart.py`."""
    return module_word(module).strip("_") in basename(path)


def _prefixes(name: str) -> set[str]:
    """The parts from which code could compute the name: `ship_` and `ship_by_` for `ship_by_air`."""
    return {name[: end + 1] for end in range(2, len(name) - 1) if name[end] == "_"}


def _without_distant_guesses(uses: list[SymbolUse], folder: str) -> list[SymbolUse]:
    """For a script or an example: code in other folders is not handed its objects, whatever names it spells."""
    return [use for use in uses if use.method != "name" or dirname(use.user.path) == folder]


def _cheapest_for_each_user(uses: list[SymbolUse]) -> Iterable[SymbolUse]:
    dearest_first = sorted(uses, key=lambda use: (-COSTS[use.method], use.method))
    return {use.user: use for use in dearest_first}.values()
