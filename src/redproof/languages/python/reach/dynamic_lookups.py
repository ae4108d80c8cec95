"""Ways to get at a symbol that nothing names. They give no link, only a reason not to call it unreached.

For example:

    for _, step in inspect.getmembers(steps):       may run any function of the module `steps`
        step()

    class Command(django.BaseCommand): ...          Django finds the class by itself
"""

import re
import sys
from collections.abc import Iterator

from redproof.languages.python.reach.callers import UseIndex
from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import OUTSIDE, Meaning, SymbolId
from redproof.model.change import MODULE

_MOST_FILES = 200
_OWN_MODULE = "sys.modules[__name__]"
_SUBJECT = rf"({re.escape(_OWN_MODULE)}|\w[\w.]*)"
# `getattr(subject, computed_name)`, `vars(subject)`, `getmembers(subject)` or `subject.__dict__`
_LOOKUP = re.compile(
    rf"""\b(?:getattr\({_SUBJECT},\s*[^"'\s]|(?:vars|getmembers)\({_SUBJECT}[,)]|{_SUBJECT}\.__dict__)"""
)


class DynamicLookups:
    """Looks for code that may find a symbol without naming it."""

    def __init__(self, index: UseIndex) -> None:
        self.index, self.resolver, self.layout = index, index.resolver, index.layout
        self._looked_through: dict[str, bool] = {}
        self._subjects: dict[str, set[str]] = {}

    def doubt(self, seeds: list[SymbolId]) -> str | None:
        """Why the seeds may run although no test leads to them, or None.

        It looks at the seeds, at all that uses them, and at the classes of the methods that are called.
        """
        queue, queued = list(seeds), set(seeds)
        for key in queue:
            if key.name == MODULE or self.layout.is_test_side(key.path):
                continue
            if not key.is_member and self.is_looked_through(key.path):
                return "code looks through its module, or a caller's, for names that it computes"
            if self.index.uses.get(key) == [] and self._derives_from_a_library(key):
                return "nothing names its class, which the library that it derives from may find by itself"
            next_keys = {use.user for use in self.index.uses.get(key, ())}
            if next_keys and key.is_member:
                next_keys.add(key.owner)
            queue += sorted(next_keys - queued)
            queued |= next_keys
        return None

    def _derives_from_a_library(self, cls: SymbolId) -> bool:
        """Whether it is a class with a third-party base. The standard library loads no classes by convention."""
        symbol, imports = self.resolver.symbol(cls), self.resolver.outline(cls.path).imports
        if symbol is None:
            return False
        outside_bases = (base for base in symbol.bases if OUTSIDE in self.resolver.meanings(cls, base))
        sources = (source for base in outside_bases for source in imports.get(base.partition(".")[0], ()))
        return any(re.split("[.:]", source)[0] not in sys.stdlib_module_names for source in sources)

    def is_looked_through(self, module: str) -> bool:
        """Whether any file hands the module to `getattr` with a computed name, to `vars` or the like."""
        if module not in self._looked_through:
            word = module_word(module)
            if not self.index.search.has_searched([word]):  # one search for all the modules that may be asked about
                self.index.search.files_with({word, *(module_word(key.path) for key in self._product_symbols())})
            paths = dict.fromkeys([module, *self.index.search.files_with([word])[word][:_MOST_FILES]])
            self._looked_through[module] = any(self._looks_through(path, module) for path in paths)
        return self._looked_through[module]

    def _product_symbols(self) -> Iterator[SymbolId]:
        users = (use.user for uses in self.index.uses.values() for use in uses)
        return (
            key for key in {*self.index.uses, *self.index.incomplete, *users} if not self.layout.is_test_side(key.path)
        )

    def _subjects_in(self, path: str) -> set[str]:
        """What the file looks through."""
        if path not in self._subjects:
            text = self.layout.tree.skim(path).decode(errors="replace")
            self._subjects[path] = {"".join(groups) for groups in _LOOKUP.findall(text)}
        return self._subjects[path]

    def _looks_through(self, path: str, module: str) -> bool:
        subjects = self._subjects_in(path)
        if not subjects:
            return False
        if _OWN_MODULE in subjects and path == module:
            return True
        # Only a subject among a symbol's chains counts. That leaves out a local variable with the module's name.
        return any(
            Meaning("module", SymbolId(module, "")) in self.resolver.meanings(SymbolId(path, symbol.name), subject)
            for symbol in self.resolver.outline(path).symbols.values()
            for subject in sorted(subjects & {chain.partition(".__dict__")[0] for chain in symbol.refs})
        )
