"""Telling a function that was moved or renamed from one that is new.

    base                         head
    def bulky(w, h, d):          def oversize(w, h, d):
        size = w * h * d             size = w * h * d
        return size > 100            return size >= 100

Here `bulky` is the *origin* of `oversize`. On the stubbed side `oversize` gets its origin's body. If it were emptied
like a new function, any test that calls it would seem to prove the change.
"""

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import TypeVar

from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Function, Module, is_docstring, parameters
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.variants.module_pair import PairsByPath

MOST_COMPARISONS = 20_000
"""With more pairs of a new and a removed function than this, they are not all compared for similarity."""
_MOST_NAMESAKES = 20
_LEAST_SIMILARITY = 0.7
_Label = TypeVar("_Label")


def tokens(code: str) -> list[str]:
    """The code's words and single marks: `a`, `+`, `=` and `10` for `a += 10`."""
    return re.findall(r"\w+|[^\w\s]", code)


def most_similar(wanted: list[str], others: Mapping[_Label, list[str]]) -> _Label | None:
    """The key of the list of tokens that is most like `wanted`, or None if none is similar enough."""
    best, best_ratio = None, _LEAST_SIMILARITY
    matcher = SequenceMatcher(None, b=wanted, autojunk=False)
    for label, other in others.items():
        matcher.set_seq1(other)
        if matcher.real_quick_ratio() > best_ratio and matcher.quick_ratio() > best_ratio:  # cheap upper bounds
            if (ratio := matcher.ratio()) > best_ratio:
                best, best_ratio = label, ratio
    return best


def substitutions(
    old: Iterable[ast.AST], new: Iterable[ast.AST], lost: set[str], gained: set[str]
) -> Iterator[tuple[str, str]]:
    """Each lost and gained name that stand in the same place of otherwise equal lines.

    `return n < CAP` and `return n < LIMIT` give ("CAP", "LIMIT"). A pair is repeated for each such kind of line.
    """
    old_lines, new_lines = _names_by_template(old, lost), _names_by_template(new, gained)
    for template, old_uses in old_lines.items():
        new_uses = new_lines.get(template, {})
        if len(old_uses) == len(new_uses):
            for old_names, new_names in zip(old_uses, new_uses, strict=True):
                yield from zip(old_names, new_names, strict=False)


def _names_by_template(code: Iterable[ast.AST], names: set[str]) -> dict[str, dict[tuple[str, ...], None]]:
    """The lines that use the names, as templates such as `return n < ?`, each with the names that fill its gaps.

    The inner dict is an ordered set. Lines that define or import a name are no evidence, and are left out.
    """
    by_template: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    for words in (tokens(line) for node in code for line in unparse(node).splitlines()):
        if names.intersection(words) and {"def", "class", "import"}.isdisjoint(words):
            template = " ".join("?" if word in names else word for word in words)
            by_template[template][tuple(word for word in words if word in names)] = None
    return by_template


def find_origins(pairs: PairsByPath) -> dict[SymbolId, SymbolId]:
    """For each function that is new under its name, the base's function that it continues, if there is one."""
    added: list[SymbolId] = []
    removed: list[SymbolId] = []
    for path, (old, new) in pairs.items():
        added += [SymbolId(path, name) for name in new.functions if name not in old.functions]
        removed += [SymbolId(path, name) for name in old.functions if name not in new.functions]
    if not added:
        return {}
    return _OriginFinder(pairs, added, removed).find_all()


def closest_heirs(origins: Mapping[SymbolId, SymbolId], pairs: PairsByPath) -> dict[SymbolId, SymbolId]:
    """The origins, each with only the function that is most like it. Any other is new code that began as a copy."""
    heirs: dict[SymbolId, dict[SymbolId, list[str]]] = defaultdict(dict)
    for key, origin in origins.items():
        heirs[origin][key] = _body_tokens(pairs[key.path].new, key.name)
    return {
        most_similar(_body_tokens(pairs[origin.path].old, origin.name), bodies) or next(iter(bodies)): origin
        for origin, bodies in heirs.items()
    }


class _OriginFinder:
    """Indexes the base's functions in several ways, and looks each added function up in them, surest way first."""

    def __init__(self, pairs: PairsByPath, added: list[SymbolId], removed: list[SymbolId]) -> None:
        self.pairs, self.added, self.removed = pairs, added, removed
        self.old_by_body = _edited_or_removed_by_body(pairs)
        self.removed_tokens = {key: _body_tokens(pairs[key.path].old, key.name) for key in removed}
        self.removed_by_shape = {_shape(pairs[key.path].old.functions[key.name][-1]): key for key in removed}

    def find_all(self) -> dict[SymbolId, SymbolId]:
        same_body = {key: self.old_by_body.get(_body_fingerprint(self._new_function(key)), []) for key in self.added}
        # A function that only moved to another file keeps its name and body, and is no other's namesake.
        origins = {key: old for key in self.added for old in same_body[key] if old.name == key.name}
        namesakes = _by_name(set(self.removed) - set(origins.values()))
        for key in self.added:
            if key not in origins:
                likely = namesakes[key.name] or same_body[key] or namesakes[_bare_name(key)]
                if origin := self._best_of(likely, key) or self._with_same_shape(key) or self._most_similar(key):
                    origins[key] = origin
        return origins

    def _best_of(self, candidates: list[SymbolId], key: SymbolId) -> SymbolId | None:
        """The candidate with the most similar body, or else the first."""
        if not candidates:
            return None
        bodies = {old: self.removed_tokens[old] for old in candidates[:_MOST_NAMESAKES] if old in self.removed_tokens}
        return most_similar(self._new_tokens(key), bodies) or candidates[0]

    def _with_same_shape(self, key: SymbolId) -> SymbolId | None:
        """The removed function that differs only in the names of its parameters and variables."""
        if not self.removed_by_shape:
            return None
        return self.removed_by_shape.get(_shape(self._new_function(key)))

    def _most_similar(self, key: SymbolId) -> SymbolId | None:
        if len(self.added) * len(self.removed) > MOST_COMPARISONS:
            return None
        return most_similar(self._new_tokens(key), self.removed_tokens)

    def _new_function(self, key: SymbolId) -> Function:
        return self.pairs[key.path].new.functions[key.name][-1]

    def _new_tokens(self, key: SymbolId) -> list[str]:
        return _body_tokens(self.pairs[key.path].new, key.name)


def _edited_or_removed_by_body(pairs: PairsByPath) -> dict[Hashable, list[SymbolId]]:
    """The base's functions by their body. Edited ones count, as an old name may live on as a wrapper of the new."""
    by_body: dict[Hashable, list[SymbolId]] = defaultdict(list)
    for path, (old, new) in pairs.items():
        for name, definitions in old.functions.items():
            if old.source(definitions) != new.source(new.functions.get(name, ())):
                by_body[_body_fingerprint(definitions[-1])].append(SymbolId(path, name))
    return by_body


def _by_name(keys: set[SymbolId]) -> defaultdict[str, list[SymbolId]]:
    """The functions by qualified name and by bare name. A bare `__init__` or the like says nothing, and is left out."""
    by_name = defaultdict(list)
    for key in sorted(keys):
        by_name[key.name].append(key)
        if "." in key.name and "__" not in key.name:
            by_name[_bare_name(key)].append(key)
    return by_name


def _bare_name(key: SymbolId) -> str:
    return key.name.rpartition(".")[2]


def _body_fingerprint(function: Function) -> Hashable:
    return fingerprint(function.body, typed=False)


def _body_tokens(module: Module, name: str) -> list[str]:
    body = module.functions[name][-1].body
    return tokens(module.source(statement for statement in body if not is_docstring(statement)))


def _shape(function: Function) -> Hashable:
    """The fingerprint of the body, with its parameters and variables numbered: `price * count` is `0 * 1`."""
    body = copy.deepcopy(function.body)
    names = [node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)]
    variables = (node.id for node in names if isinstance(node.ctx, ast.Store))
    local_names = list(dict.fromkeys([*(parameter.arg for parameter in parameters(function.args)), *variables]))
    for node in names:
        if node.id in local_names:
            node.id = str(local_names.index(node.id))
    return fingerprint(body, typed=False)
