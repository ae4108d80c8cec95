"""Whether an edit of a module's imports makes a name stand for other code.

    before                     after
    from json import loads     from pickle import loads      rebound: the code that uses `loads` now does something else
    from .v1 import rate       from .v1.rates import rate    not rebound: another route to the same function

Most edits of imports only follow from other changes, and need no test of their own. A rebound import does.
"""

import ast
import re
from collections.abc import Collection, Hashable
from functools import cached_property

from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.languages.python.syntax.fingerprint import fingerprint, is_typing_only
from redproof.languages.python.syntax.module import Module, bound_names
from redproof.languages.python.syntax.statements import import_sources, is_version_name
from redproof.languages.python.trees import PythonTrees
from redproof.storage.cache import Cache

_TYPING_MODULES = ("typing", "typing_extensions", "collections.abc", "__future__")


class ImportComparison:
    """Follows imports to their definitions on both sides, so that another route to the same code is no change."""

    def __init__(self, trees: PythonTrees) -> None:
        self.trees = trees

    @cached_property
    def _resolvers(self) -> tuple[Resolver, Resolver]:
        """The base's resolver and the head's."""
        folder = self.trees.head.repository.private / "bindings"  # too few files to need a lasting cache
        cache = Cache(folder).prepared(folder)
        return Resolver(self.trees.base_layout, cache), Resolver(self.trees.layout, cache)

    def is_switched(self, path: str, name: str, old: set[str], new: set[str]) -> bool:
        """Whether a global name of the file stands for other code in the head than in the base.

        `old` and `new` are the name's `import_sources`. They are empty if the module defines it, or a star imports it.
        """
        before, after = (_definitions_behind(resolver, path, name) for resolver in self._resolvers)
        if before is None or after is None:  # it may come from a library, where only the spelling can tell
            if old or new:
                return _without_parent_packages(name, old) != _without_parent_packages(name, new)
            return before != after
        lost, gained = before - after, after - before
        if not lost or not gained:
            return bool(lost or gained)
        return not all(any(self._has_moved(source, target) for source in lost) for target in gained)

    def _has_moved(self, old: SymbolId, new: SymbolId) -> bool:
        """Whether the head's definition or module `new` is the base's `old` in another place."""
        base, head = self._resolvers
        if (old.name or module_word(old.path)) != (new.name or module_word(new.path)):
            return False
        if not _exists(base, new):
            return True  # the new place is judged as a change of its own
        # Or `old` was a copy of what was at `new` all along, and the copy is gone.
        old_code = self._fingerprint_of(base, old)
        return bool(old_code) and not _exists(head, old) and old_code == self._fingerprint_of(base, new)

    def _fingerprint_of(self, resolver: Resolver, key: SymbolId) -> Hashable:
        """The fingerprint of a function or class. It is empty for anything else."""
        module = self.trees.module(resolver.layout.tree, key.path) if key.name else None
        if module is None:
            return ()
        return fingerprint([*module.functions.get(key.name, ()), *module.classes.get(key.name, ())], typed=False)


def _exists(resolver: Resolver, key: SymbolId) -> bool:
    """Whether there is such a module or definition. An alias for another one does not count."""
    if not key.name:
        return key.path in resolver.layout.tree or bool(resolver.layout.python_files_in(key.path))
    symbol = resolver.symbol(key)
    return symbol is not None and symbol.kind != "alias"


def _is_alias(resolver: Resolver, key: SymbolId) -> bool:
    symbol = resolver.symbol(key) if key.name else None
    return symbol is not None and symbol.kind == "alias"


def _definitions_behind(resolver: Resolver, path: str, name: str) -> set[SymbolId] | None:
    """The definitions or modules behind a name; None unless all of them are found in the repository."""
    if name == "*":
        stars = resolver.outline(path).imports.get("*", ())
        meanings = [meaning for star in stars for meaning in resolver.imported(path, star)]
    else:
        meanings = resolver.global_name(path, name)
    keys = {meaning.key for meaning in meanings if not _is_alias(resolver, meaning.key)}
    return keys if keys and all(key.path and _exists(resolver, key) for key in keys) else None


def _without_parent_packages(name: str, sources: set[str]) -> set[str]:
    """The import sources, shortened so that two spellings of one library are equal.

    `from unittest.mock import patch` is `from mock import patch`, and `import a.b` binds what `import a.c` does.
    """
    return {f":{name}" if source.startswith(f":{name}.") else source.rpartition(".")[2] for source in sources}


def rebound_names(path: str, old: Module, new: Module, bindings: ImportComparison, moved: Collection[str]) -> set[str]:
    """The imported names that now give other code to the module's old code, or to those who import the module.

    `moved` holds the names that the change defines in a new place. They are judged there.
    """
    old_sources, new_sources = import_sources(old), import_sources(new)
    edited = [name for name in _edited_imports(old, old_sources, new_sources) if name not in moved]
    if not edited:
        return set()
    bound_in_base, used_in_base = bound_names(old.tree.body), _globals_used(old)
    bound_at_run_time = bound_names(statement for statement in old.tree.body if not is_typing_only(statement))
    used_in_head = {node.id for node in ast.walk(new.tree) if isinstance(node, ast.Name)}

    def is_rebound(name: str) -> bool:
        if name not in bound_at_run_time:
            return name in used_in_base and name not in bound_in_base  # the base forgot to import it
        before, after = old_sources.get(name, set()), new_sources[name]
        is_exported = name not in used_in_head and not _only_adds_or_drops_a_source(before, after)
        return (name in used_in_base or is_exported) and bindings.is_switched(path, name, before, after)

    return set(filter(is_rebound, edited))


def _edited_imports(old: Module, old_sources: dict[str, set[str]], new_sources: dict[str, set[str]]) -> list[str]:
    """The names that the head imports from another source, and that the base imported or mentioned."""
    return [
        name
        for name, sources in new_sources.items()
        if sources != old_sources.get(name)
        and not _is_routine_import(name, sources)
        and (name in old_sources or _mentions(old, name))
    ]


def _is_routine_import(name: str, sources: set[str]) -> bool:
    """Whether it imports the release's version, or something for typing."""
    return is_version_name(name) or all(source.partition(":")[0] in _TYPING_MODULES for source in sources)


def _only_adds_or_drops_a_source(before: set[str], after: set[str]) -> bool:
    """Whether the name merely gained or lost a source, such as a fallback under `except ImportError` or one star."""
    return bool(before) and (before < after or after < before)


def _mentions(module: Module, name: str) -> bool:
    """Whether the module's text has the name, other than as an attribute."""
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}\b", module.text))


def _globals_used(module: Module) -> set[str]:
    """The global names that the module's code looks up when it runs."""
    used: set[str] = set()
    for definitions in module.functions.values():
        for function in definitions:
            used |= _names_looked_up([function]) - bound_names(function.body)
    for scope in module.scopes:
        used |= _names_looked_up(module.own_statements(scope))
    return used


def _names_looked_up(statements: list[ast.stmt]) -> set[str]:
    """The names that the statements read outside annotations, except their own variables and parameters."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    in_annotations = _nodes_in_annotations(nodes)
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in in_annotations]
    variables = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {node.id for node in names} - variables - parameters


def _nodes_in_annotations(nodes: list[ast.AST]) -> set[ast.AST]:
    annotations = (getattr(node, field, None) for node in nodes for field in ("annotation", "returns"))
    return {node for annotation in annotations if annotation for node in ast.walk(annotation)}
