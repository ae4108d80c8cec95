"""Removals that change what the remaining code does. Other removals need no test.

    removed                     why it is a change
    def late_fee(): ...         `checkout.py` still imports it
    shop/fees.py                the same
    Money.__iter__              Python looks for it, so `isinstance(money, Iterable)` is now false
    Trolley.total               `Cart.total`, which it overrode, now runs in its place

No line of the head shows such a change, so it belongs to the own statements of the module or class that lost the name.
"""

import builtins
import re
from collections.abc import Iterator
from posixpath import splitext

from msgspec.structs import replace

from redproof.languages.python.changes.origins import Origin
from redproof.languages.python.changes.usage import BothUsages, Usage
from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import fingerprint, is_typing_only
from redproof.languages.python.syntax.module import Module, bound_names, first_line, parameters, qualify
from redproof.languages.python.syntax.statements import is_version_name
from redproof.model.change import MODULE, Change, Difference
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import NATIVE_SOURCES

# Python 3 does not look for these.
_IDLE_SPECIAL_NAMES = frozenset(
    f"__{name}__" for name in "cmp coerce div doc getslice idiv long metaclass nonzero rdiv setslice unicode".split()
)


def is_special(name: str) -> bool:
    """Whether Python itself looks for a member of this name."""
    return name.startswith("__") and name.endswith("__") and name not in _IDLE_SPECIAL_NAMES


def add_removals(difference: Difference, usages: BothUsages, paths: list[str]) -> set[str]:
    """Turns the removals in these files that need a test into changes, and returns the ids of those changes."""
    changes = {change.id: change for change in difference.changes}
    dangling = _dangling_globals(usages, paths)
    difference.dangling = sorted(key.id if key.name else key.path for key in dangling)
    removed = [*dangling, *_missed_members(usages, paths)]
    ids = set()
    for key in sorted(removed):
        change = _change_for(usages.head, key)
        if earlier := changes.get(change.id):
            change = replace(earlier, edit="modified", names=tuple(sorted({*earlier.names, *change.names})))
        changes[change.id] = change
        ids.add(change.id)
    now_judged = ids | {key.id for key in removed}
    difference.changes = list(changes.values())
    difference.not_judged = [
        item for item in difference.not_judged if item.id not in now_judged or item.why == WhyNotJudged.VERSION
    ]
    return ids


def _change_for(head: Usage, key: SymbolId) -> Change:
    if key.path not in head.tree:
        return Change(path=key.path, kind="file", edit="modified", at_import=True)
    module, owner = head.origins.module(key.path), key.owner.name
    line = first_line(module.classes[owner][0]) if module and owner else 1
    names = (key.short_name,)
    return Change(
        path=key.path, name=owner or MODULE, kind="values", edit="modified", line=line, names=names, at_import=True
    )


# Modules and their names


def _dangling_globals(usages: BothUsages, paths: list[str]) -> set[SymbolId]:
    """The removed modules and global names that the head's product or tests still use."""
    base, head = usages
    dangling, to_search = set(), set()
    compiled = {splitext(path)[0] for path in head.trees.changed_paths if splitext(path)[1] in NATIVE_SOURCES}
    for path in paths:
        if path not in head.tree and not _is_now_built(path, compiled):
            to_search.add(SymbolId(path, ""))
        for key in _lost_globals(usages, path):
            if base.origins.of_name(*key).kind != "outside":
                to_search.add(key)
            elif _still_uses_import(head, key):  # others hardly import a library's name from here
                dangling.add(key)
    return dangling | head.dangling(to_search, base)


def _is_now_built(path: str, compiled: set[str]) -> bool:
    """Whether a build makes the removed module: from `fast.pyx` for `fast.py`, or from a tag for `_version.py`."""
    return path.removesuffix(".py") in compiled or module_word(path).strip("_") == "version"


def _lost_globals(usages: BothUsages, path: str) -> Iterator[SymbolId]:
    if path not in usages.head.tree and not path.endswith("/__init__.py"):  # without that, the folder still imports
        return
    old, new = (usage.origins.globals_of(path) for usage in usages)
    for name in {*old.defined, *old.imported} - {*new.defined, *new.imported, "*"}:
        if not is_version_name(name) and usages.head.origins.of_name(path, name).kind == "missing":
            yield SymbolId(path, name)


def _still_uses_import(head: Usage, key: SymbolId) -> bool:
    """Whether the module uses a name that it no longer imports. `from io import open` leaves a builtin behind."""
    module = head.origins.module(key.path)
    if not module or hasattr(builtins, key.name) or not re.search(rf"\b{key.name}\b", module.text):
        return False
    return Origin("missing", key) in head.origins.references(key.path)


# Members of classes


def _missed_members(usages: BothUsages, paths: list[str]) -> list[SymbolId]:
    """The members that a remaining class lost, and that Python, a base class or the product would have used."""
    trees = usages.head.trees
    lost = [key for path in paths if (modules := trees.modules(path)) for key in _lost_members(path, *modules)]
    ordinary = [key for key in lost if not is_special(key.short_name)]
    usages.head.look_up(word for key in ordinary for word in (key.short_name, key.owner.short_name))
    usages.base.look_up(key.short_name for key in ordinary)
    return [key for key in lost if _is_missed(usages, key)]


def _lost_members(path: str, old: Module, new: Module) -> Iterator[SymbolId]:
    for owner in old.classes.keys() & new.classes.keys():
        statements = [statement for statement in old.scopes[owner] if not is_typing_only(statement)]
        for name in bound_names(statements) - bound_names(new.scopes[owner]) - _IDLE_SPECIAL_NAMES:
            if not _only_calls_super(old, qualify(owner, name)):
                yield SymbolId(path, qualify(owner, name))


def _only_calls_super(module: Module, name: str) -> bool:
    """Whether the method is `def save(self, force): return super().save(force)`, which changes nothing."""
    for function in module.functions.get(name, ()):
        arguments = function.args
        if function.decorator_list or arguments.defaults or len(parameters(arguments)) != len(arguments.args):
            return False
        call = f"super().{function.name}({', '.join(parameter.arg for parameter in arguments.args[1:])})"
        spellings = (f"return {call}", call) if function.name == "__init__" else (f"return {call}",)
        # `__eq__` also takes the inherited `__hash__` away.
        return function.name != "__eq__" and module.source(function.body).strip() in spellings
    return False


def _is_missed(usages: BothUsages, key: SymbolId) -> bool:
    if inherited := usages.head.resolver.member(key.owner, key.short_name, inherited_only=True):
        return not _is_a_copy_of(usages, key, inherited)
    return is_special(key.short_name) or _overrode_a_library(usages.base, key) or _is_still_used(usages.head, key)


def _is_a_copy_of(usages: BothUsages, key: SymbolId, inherited: SymbolId) -> bool:
    """Whether the removed method has the same code as the one that is now inherited, from the same file."""
    old, new = usages.base.origins.module(key.path), usages.head.origins.module(key.path)
    if not old or not new or inherited.path != key.path or key.name not in old.functions:
        return False
    before, after = old.functions[key.name], new.functions.get(inherited.name, [])
    return "super(" not in old.source(before) and fingerprint(before) == fingerprint(after)


def _overrode_a_library(base: Usage, key: SymbolId) -> bool:
    """Whether it seems to override a member of a base class from outside the repository.

    That class cannot be read. A public name that nothing else in the repository mentions is taken for its hook.
    """
    module, name = base.origins.module(key.path), key.short_name
    if module and re.search(
        rf"@(\w+\.)?override\b|super\(.*\)\.{name}\b", module.source(module.functions.get(key.name, ()))
    ):
        return True
    library_bases = base.resolver.lineage(key.owner).foreign_bases
    if all(hasattr(builtins, library_base) for library_base in library_bases):
        return any(hasattr(getattr(builtins, library_base), name) for library_base in library_bases)
    is_mentioned = any(name in base.vocabulary(path).attributes for path in base.files_with(name))
    return not name.startswith("_") and not is_mentioned


def _is_still_used(head: Usage, key: SymbolId) -> bool:
    """Whether product code that knows the class uses an attribute of that name, which nothing there defines."""
    name = key.short_name
    nearby = head.files_with(name) & head.files_with(key.owner.short_name)
    words = [head.vocabulary(path) for path in nearby if not head.layout.is_test_side(path)]
    if any(name in vocabulary.members for vocabulary in words):
        return False
    if any(hasattr(builtin, name) for builtin in (dict, list, set, str)):  # `.get` may be anything's
        return bool(re.search(rf"\b(self|cls)\.{name}\b", head.text(key.path)))
    return any(name in vocabulary.attributes for vocabulary in words)
