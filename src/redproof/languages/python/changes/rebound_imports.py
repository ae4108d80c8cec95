"""Whether an edit of a module's imports makes a name stand for other code."""

from collections.abc import Hashable
from functools import cached_property

from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import Key, Resolver
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Definition
from redproof.languages.python.trees import PythonTrees
from redproof.storage.cache import Cache


class Bindings:
    """Follows imports to their definitions on both sides, so that another route to the same code is no change."""

    def __init__(self, trees: PythonTrees) -> None:
        self.trees = trees

    @cached_property
    def _resolvers(self) -> tuple[Resolver, Resolver]:
        folder = self.trees.head.repository.private / "bindings"  # too few files to need a lasting cache
        cache = Cache(folder).prepared(folder)
        return Resolver(self.trees.base_layout, cache), Resolver(self.trees.layout, cache)

    def is_switched(self, path: str, name: str, old: set[str], new: set[str]) -> bool:
        """`old` and `new` are the name's import sources; none where the module defines it, or a star brings it."""
        before, after = (_definitions(resolver, path, name) for resolver in self._resolvers)
        if before is None or after is None:
            return _last_parts(name, old) != _last_parts(name, new) if old or new else before != after
        lost, gained = before - after, after - before
        if not lost or not gained:
            return bool(lost or gained)
        return not all(any(self._has_moved(source, target) for source in lost) for target in gained)

    def _has_moved(self, old: Key, new: Key) -> bool:
        """To a new place, which is judged as a change of its own; or it was a copy of what was there already."""
        base, head = self._resolvers
        if (old.name or module_word(old.path)) != (new.name or module_word(new.path)):
            return False
        if not _exists(base, new):
            return True
        code = self._code(base, old)
        return bool(code) and not _exists(head, old) and code == self._code(base, new)

    def _code(self, resolver: Resolver, key: Key) -> Hashable:
        module = self.trees.module(resolver.layout.tree, key.path) if key.name else None
        nodes: list[Definition] = []
        if module:
            nodes += [*module.functions.get(key.name, ()), *module.classes.get(key.name, ())]
        return fingerprint(nodes, typed=False)


def _exists(resolver: Resolver, key: Key) -> bool:
    if not key.name:
        return key.path in resolver.layout.tree or bool(resolver.layout.python_files_in(key.path))
    symbol = resolver.symbol(key)
    return symbol is not None and symbol.kind != "alias"


def _definitions(resolver: Resolver, path: str, name: str) -> set[Key] | None:
    """The definitions or modules behind a name; None unless all of them are found in the repository."""
    if name == "*":
        meanings = [
            own for star in resolver.outline(path).imports.get("*", ()) for own in resolver.imported(path, star)
        ]
    else:
        meanings = resolver.global_name(path, name)
    keys = {meaning.key for meaning in meanings}
    keys -= {key for key in keys if key.name and (symbol := resolver.symbol(key)) and symbol.kind == "alias"}
    return keys if keys and all(key.path and _exists(resolver, key) for key in keys) else None


def _last_parts(name: str, sources: set[str]) -> set[str]:
    """A library is the same under another parent, as `mock` is; and `import a.b` binds what `import a.c` does."""
    return {f":{name}" if source.startswith(f":{name}.") else source.rpartition(".")[2] for source in sources}
