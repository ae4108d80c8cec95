"""Which renames and moves are consistent: each use followed, and nothing depends on the old or the new spelling.

    not consistent                          why
    `total` is still imported somewhere     a use was left behind
    the base already called `sum_up`        the rename repairs that call
    "shop.cart:total" in a string or file   it is loaded by name
    `run` in a subclass of `Thread`         the library calls it by name
    a field of a dataclass                  its name shows in `asdict` and the like

Every test is made on both sides: of the old name in the head, and of the new name in the base.
"""

import ast
import builtins
import io
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from redproof.languages.python.changes.routine.guess_renames import Renames, members_of, top_level_definitions
from redproof.languages.python.changes.usage import BothUsages, Usage, word_for
from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.reach.callers import UseIndex
from redproof.languages.python.reach.dynamic_lookups import DynamicLookups
from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.module import DefinitionNode, Function, decorator_names, identifiers, last_name
from redproof.languages.python.variants.module_pair import PairsByPath
from redproof.model.trace import WhyNotJudged

PLAIN_DECORATORS = frozenset(
    (
        "abstractmethod asynccontextmanager cache cached_property classmethod contextmanager deleter final lru_cache "
        "overload property setter staticmethod total_ordering wraps"
    ).split()
)
"""These are known to make no use of the names of what they decorate."""
_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen", "runtime_checkable", "unique"})
_RECORD_BASES = frozenset("BaseModel Enum Flag IntEnum IntFlag NamedTuple Protocol StrEnum Struct TypedDict".split())
# Libraries use these on any object that they are given.
_PROTOCOL_MEMBERS = frozenset(
    name for kind in (bytes, dict, list, set, str, OSError, io.TextIOWrapper, io.BytesIO) for name in dir(kind)
) | {"aclose", "fit", "predict", "send", "throw", "transform"}
_LISTS_MEMBERS = re.compile(
    r"""__dict__|__getattr|\b(vars|dir|getmembers|pickle)\b|\b[gs]etattr\([^,]+,\s*(?!["']\w+["']\s*[,)])\S"""
)
_READS_CLASS_NAMES = frozenset({"__name__", "__qualname__", "__module__", "__subclasses__"})


def consistent_renames(guesses: Renames, usages: BothUsages, pairs: PairsByPath) -> Renames:
    """Those of the guessed renames and moves that cannot alter what the product does."""
    modules = {SymbolId(old, ""): SymbolId(new, "") for old, new in guesses.files.items()}
    places = modules | guesses.definitions
    if not places and not guesses.members:
        return guesses
    owners = list(_owners(pairs, guesses.members))
    words = {word for key in (*places, *places.values(), *owners) for word in (word_for(key), module_word(key.path))}
    base, head = (NameChecks(usage, {*words, *guesses.members, *guesses.members.values()}) for usage in usages)
    unfollowed = {
        *usages.head.dangling(places.keys(), usages.base),
        *usages.base.dangling(set(places.values()), usages.head),
        *_mixed_up(usages, pairs, guesses),
    }
    renames = Renames(members=_consistent_members(guesses.members, owners, pairs, base, head))
    for old, new in places.items():
        if unfollowed.isdisjoint((old, new)) and base.may_rename(old, new, head) and head.may_rename(new, old, base):
            renames.add(old, new)
    return renames


def _consistent_members(
    guesses: dict[str, str], owners: list[SymbolId], pairs: PairsByPath, base: "NameChecks", head: "NameChecks"
) -> dict[str, str]:
    fixed = {name for owner in owners if not base.may_rename_members(owner) for name in _members(pairs, owner)}
    return {
        old: new
        for old, new in guesses.items()
        if old not in fixed and head.lacks_member(old) and base.lacks_member(new)
    }


def _members(pairs: PairsByPath, owner: SymbolId) -> set[str]:
    return members_of(pairs[owner.path].old, owner.name)


def _owners(pairs: PairsByPath, members: Collection[str]) -> Iterator[SymbolId]:
    """The base's changed classes that have one of these members."""
    classes = (SymbolId(path, name) for path, (old, _) in pairs.items() for name in old.classes)
    return (owner for owner in classes if any(name in members for name in _members(pairs, owner)))


def _mixed_up(usages: BothUsages, pairs: PairsByPath, guesses: Renames) -> Iterator[SymbolId]:
    """What a global name stands for on each side, where a module keeps the name and it now means another thing."""
    for path in pairs:
        old, new = (usage.origins.globals_of(path) for usage in usages)
        for name in {*old.defined, *old.imported} & {*new.defined, *new.imported}:
            before, after = (usage.origins.of_name(path, name).key for usage in usages)
            if guesses.in_head(before) != after:
                yield from (before, after)


class NameChecks:
    """Looks in one tree for what depends on the spelling of a name. `words` are all that will be asked about."""

    def __init__(self, usage: Usage, words: Collection[str]) -> None:
        self._usage, self._words = usage, words
        usage.look_up(words)
        self._lookups = DynamicLookups(UseIndex(usage.resolver, usage.search))

    def may_rename(self, key: SymbolId, counterpart: SymbolId, other_side: "NameChecks") -> bool:
        """Whether this tree's module or definition can go by the other side's name and place.

        What nothing refers to may be found by a convention, as a framework finds `urlpatterns` or a migration.
        """
        if not self._usage.is_used(key) or other_side.is_loaded_by_name(key, word_for(key) != word_for(counterpart)):
            return False
        if not key.name:
            return True
        module = self._usage.origins.module(key.path)
        if not module or key.name.endswith("__") or hasattr(builtins, key.name):
            return False
        if "globals()" in module.text or self._lookups.is_looked_through(key.path):
            return False
        node = top_level_definitions(module)[key.name]
        if isinstance(node, ast.ClassDef):
            return self._may_rename_class(key)
        return not isinstance(node, Function) or decorator_names(node) <= PLAIN_DECORATORS

    def is_loaded_by_name(self, key: SymbolId, is_respelled: bool) -> bool:
        """Whether a string or a file that is not Python names the other tree's module or definition."""
        usage, word, module = self._usage, word_for(key), module_word(key.path)
        if not key.name and not is_respelled:  # only its package changed
            return self._spells_path(key.path)
        for path in usage.files_with(word) & (usage.files_with(module) | {key.path}):
            if not usage.layout.is_test_side(path):
                words = usage.vocabulary(path)
                if (word in words.strings and is_respelled) or {word, module} <= words.dotted:
                    return True
        pattern = (
            rf"\b{re.escape(module)}[.:]{word}\b"
            if key.name
            else rf"[.\"']{re.escape(word)}\b|\b{re.escape(word)}[.:]\w"
        )
        return self._is_in_other_files(word, pattern) or (is_respelled and self._is_in_a_dotted_string(word))

    def _spells_path(self, path: str) -> bool:
        """Whether a string or another file has `shop.cart` or `shop/cart`, for `src/shop/cart.py`."""
        *folders, word = path.removesuffix(".py").removesuffix("/__init__").split("/")
        pattern = r"\b" + "[./]".join(map(re.escape, [*folders[-1:], word])) + r"\b"
        texts = map(self._usage.text, self._usage.product_files_with(word))
        return self._is_in_other_files(word, pattern) or any(
            re.search(rf"[\"'][\w./]*{pattern}", text) for text in texts
        )

    def _is_in_a_dotted_string(self, word: str) -> bool:
        return any(word in self._usage.vocabulary(path).dotted for path in self._usage.product_files_with(word))

    def lacks_member(self, name: str) -> bool:
        """Whether nothing in this tree's product could mean a method or an attribute by the name."""
        if name in _PROTOCOL_MEMBERS or (name.startswith("_") and name.endswith("_")):
            return False
        vocabularies = map(self._usage.vocabulary, self._usage.product_files_with(name))
        is_in_code = any(name in words for vocabulary in vocabularies for words in vocabulary)
        return not is_in_code and not self._is_in_other_files(name, rf"\.{name}\b")

    def may_rename_members(self, owner: SymbolId) -> bool:
        """Whether it is a plain class, whose members no library or loop looks up by name."""
        family = [*self._usage.resolver.lineage(owner).classes, *self._heirs(owner)]
        for key in family:
            if self._usage.resolver.lineage(key).foreign_bases or not all(map(_is_plain, self._nodes(key))):
                return False
        paths = {*self._usage.product_files_with(owner.short_name), *(key.path for key in family)}
        return not any(_LISTS_MEMBERS.search(self._usage.text(path)) for path in paths)

    def _may_rename_class(self, key: SymbolId) -> bool:
        """Not if it may be registered under its name, as a model is for its table."""
        lineage = self._usage.resolver.lineage(key)
        if not all(name in _RECORD_BASES or hasattr(builtins, name) for name in lineage.foreign_bases):
            return False
        return not any(_may_use_its_name(node) for ancestor in lineage.classes for node in self._nodes(ancestor))

    def _nodes(self, key: SymbolId) -> list[ast.ClassDef]:
        module = self._usage.origins.module(key.path)
        return module.classes.get(key.name, []) if module else []

    def _heirs(self, owner: SymbolId) -> Iterator[SymbolId]:
        """The product's classes that name it as a base."""
        for path in self._usage.product_files_with(owner.short_name):
            if module := self._usage.origins.module(path):
                for name, nodes in module.classes.items():
                    if owner.short_name in map(last_name, nodes[-1].bases):
                        yield SymbolId(path, name)

    def _is_in_other_files(self, word: str, pattern: str) -> bool:
        return any(re.search(pattern, self._usage.text(path)) for path in self._other_files.get(word, ()))

    @cached_property
    def _other_files(self) -> dict[str, list[str]]:
        """By word, the templates, manifests and the like that hold it."""
        layout = self._usage.layout
        files: dict[str, list[str]] = {}
        for path, words in self._usage.tree.mentions(self._words, (":(exclude)*.py", ":(exclude)*.pyi")).items():
            if routine_kind(path, layout.in_package(path)) != WhyNotJudged.DOCS and not layout.is_test_side(path):
                for word in words:
                    files.setdefault(word, []).append(path)
        return files


def _is_plain(node: ast.ClassDef) -> bool:
    if node.keywords or not _RECORD_BASES.isdisjoint(map(last_name, node.bases)):
        return False
    definitions = [node, *(member for member in node.body if isinstance(member, DefinitionNode))]
    return all(decorator_names(definition) <= PLAIN_DECORATORS for definition in definitions)


def _may_use_its_name(node: ast.ClassDef) -> bool:
    if node.keywords or not decorator_names(node) <= PLAIN_DECORATORS | _RECORD_DECORATORS:
        return True
    members = [member for member in node.body if getattr(member, "name", "") != "__repr__"]
    has_a_hook = any(getattr(member, "name", "") == "__init_subclass__" for member in members)
    return has_a_hook or not _READS_CLASS_NAMES.isdisjoint(identifiers(members))
