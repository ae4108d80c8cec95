"""Ways to get at a symbol that nothing names. They give no link, only a reason not to call it unreached."""

import re
import sys

from redproof.languages.python.reach.callers import Users
from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import OUTSIDE, Key, Meaning
from redproof.model.change import MODULE

MOST_FILES = 200
_ITSELF = "sys.modules[__name__]"
_SUBJECT = rf"({re.escape(_ITSELF)}|\w[\w.]*)"
_LOOK_UP = re.compile(
    rf"""\b(?:getattr\({_SUBJECT},\s*[^"'\s]|(?:vars|getmembers)\({_SUBJECT}[,)]|{_SUBJECT}\.__dict__)"""
)


class Introspection:
    def __init__(self, users: Users) -> None:
        self.users, self.resolver = users, users.resolver
        self._searched: dict[str, bool] = {}

    def doubt(self, seeds: list[Key]) -> str | None:
        """Looks at the seeds, at all that uses them, and at the classes of the methods that are called."""
        found, seen = list(seeds), set(seeds)
        for key in found:
            uses, owner = self.users.uses.get(key, ()), key.name.rpartition(".")[0]
            if key.name == MODULE or self.users.layout.is_test_side(key.path):
                continue
            if not owner and self._is_searched(key.path):
                return "code looks through its module, or a caller's, for names that it computes"
            if key in self.users.uses and not uses and self._derives_from_a_library(key):
                return "nothing names its class, which the library that it derives from may find by itself"
            more = {use.user for use in uses} | ({Key(key.path, owner)} if owner and uses else set())
            found += sorted(more - seen)
            seen |= more
        return None

    def _derives_from_a_library(self, cls: Key) -> bool:
        """Frameworks load such classes by convention, as Django does a `Command`. The standard library does not."""
        symbol, imports = self.resolver.symbol(cls), self.resolver.outline(cls.path).imports
        bases = (base for base in (symbol.bases if symbol else ()) if OUTSIDE in self.resolver.meanings(cls, base))
        sources = (source for base in bases for source in imports.get(base.partition(".")[0], ()))
        return any(re.split("[.:]", source)[0] not in sys.stdlib_module_names for source in sources)

    def _is_searched(self, path: str) -> bool:
        """Whether the module is handed to `getattr` with a computed name, to `vars` or the like."""
        if path not in self._searched:
            word = module_word(path)
            files = self.users.search.files_with([word])[word][:MOST_FILES]
            self._searched[path] = any(self._searches(file, path) for file in dict.fromkeys([path, *files]))
        return self._searched[path]

    def _searches(self, file: str, path: str) -> bool:
        text = self.users.layout.tree.skim(file).decode(errors="replace")
        subjects = {"".join(groups) for groups in _LOOK_UP.findall(text)}
        if _ITSELF in subjects and file == path:
            return True
        # A local variable with the module's name is not among a symbol's references.
        symbols = self.resolver.outline(file).symbols.values() if subjects else ()
        return any(
            Meaning("module", Key(path, "")) in self.resolver.meanings(Key(file, symbol.name), subject)
            for symbol in symbols
            for subject in sorted(subjects & {chain.partition(".__dict__")[0] for chain in symbol.refs})
        )
