"""Who uses a symbol. git says which files mention its name, and only those are read."""

from functools import partial
from posixpath import basename, commonpath, dirname

from redproof.languages.python.reach.grep import Search
from redproof.languages.python.reach.implicit_calls import implied_uses, is_special
from redproof.languages.python.reach.links import COSTS, SUBCLASSES, Links, Use, module_word
from redproof.languages.python.reach.resolver import Key, Resolver
from redproof.model.change import MODULE
from redproof.project.paths import in_script_folder

LOOK_AHEAD = 60
COMMON = 6  # unread files that mention a name, in a large repository


class Users:
    def __init__(self, resolver: Resolver, search: Search) -> None:
        self.resolver, self.layout, self.search = resolver, resolver.layout, search
        self.uses: dict[Key, list[Use]] = {}
        self.partial: set[Key] = set()  # a file that mentions these could not be read
        self.links = Links(resolver)

    def words(self, key: Key) -> set[str]:
        """What code that uses a symbol has to mention."""
        if key.name in (MODULE, "__main__"):
            return {module_word(key.path)}
        symbol, name = self.resolver.symbol(key), key.name.rpartition(".")[2]
        if "." in key.name and is_special(name):
            return set()  # `__init__` is in nearly every file, and its class's users tell as much
        if not symbol or self.layout.is_test_side(key.path):
            return {name, symbol.fixture or name} if symbol else {name}
        prefixes = {name[: end + 1] for end in range(2, len(name) - 1) if name[end] == "_"}
        return {name, symbol.fixture or name} | prefixes | ({SUBCLASSES} if symbol.bases else set())

    def prepare(self, keys: list[Key]) -> None:
        """Search for these symbols at once, and for those in their files that lead to them, as each search is slow."""
        ahead = list(keys)
        for key in ahead:
            if len(ahead) < len(keys) + LOOK_AHEAD and not self.layout.is_test_side(key.path):
                users = self.resolver.outline(key.path).words.get(key.name.rpartition(".")[2], [])
                owner = key.name.rpartition(".")[0]
                ahead += [
                    own for name in (*users, owner) if name and (own := Key(key.path, name)) not in ahead[-LOOK_AHEAD:]
                ]
        fixtures = (symbol.fixture for key in keys if (symbol := self.resolver.symbol(key)) and symbol.fixture)
        self.search.files_with(fixtures, everywhere=True)  # a test can use one without importing anything
        self.search.files_with(word for key in ahead for word in self.words(key))

    def find(self, keys: list[Key], share: float, sparingly: bool) -> None:
        """Fill in `uses` for these symbols, reading at most that share of what is left of the budget."""
        searched = {key: self.words(key) for key in keys}
        files = self.search.files_with(word for words in searched.values() for word in words)
        candidates = {key: sorted({path for word in words for path in files[word]}) for key, words in searched.items()}
        self._read(candidates, share, sparingly)
        for key, paths in candidates.items():
            read = [path for path in paths if path in self.resolver.outlines]
            if len(read) < len(paths) or not all(self.resolver.outline(path).parsed for path in read):
                self.partial.add(key)
            uses = [use for path in read for word in searched[key] for use in self.links.uses_in(path, word, key)]
            if in_script_folder(key.path):  # nobody is handed an example's objects by accident
                uses = [use for use in uses if use.method != "name" or dirname(use.user.path) == dirname(key.path)]
            dearest_first = sorted(
                [*uses, *implied_uses(self.resolver, key)], key=lambda use: (-COSTS[use.method], use.method)
            )
            self.uses[key] = [use for use in {use.user: use for use in dearest_first}.values() if use.user != key]

    def _read(self, candidates: dict[Key, list[str]], share: float, sparingly: bool) -> None:
        """Each symbol's likeliest file first, then each one's second, until the share is spent."""
        floor = self.resolver.budget * (1 - share) if share < 1 else 0
        queue = []
        for key, paths in candidates.items() if self.resolver.budget > floor else ():
            unread = [path for path in paths if path not in self.resolver.outlines]
            unread.sort(key=partial(self._closeness, key.path), reverse=True)
            if sparingly and len(unread) > COMMON:  # it could use up the budget, and still not be followed whole
                named = (path for path in unread if module_word(key.path).strip("_") in basename(path))
                unread = [path for path in named if self.layout.is_test_side(path)][:2]
            queue += [(rank, len(paths), path) for rank, path in enumerate(unread)]
        for _, _, path in sorted(queue):
            if self.resolver.budget <= floor:
                break
            self.resolver.outline(path)

    def _closeness(self, path: str, other: str) -> float:
        shared = commonpath([dirname(path), dirname(other)])
        is_test = self.layout.is_test_side(other)
        return (
            shared.count("/") + bool(shared) + is_test * (1.5 + 2 * (module_word(path).strip("_") in basename(other)))
        )
