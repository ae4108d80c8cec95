"""Telling a function that was moved or renamed from one that is new."""

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import TypeVar

from redproof.languages.python.reach.resolver import Key
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Function, Module, is_docstring, parameters

SIMILAR = 0.7
MOST_COMPARISONS = 20_000
MOST_NAMESAKES = 20
Name = TypeVar("Name")


def tokens(code: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", code)


def most_similar(own: list[str], others: Mapping[Name, list[str]]) -> Name | None:
    best, best_ratio, matcher = None, SIMILAR, SequenceMatcher(None, b=own, autojunk=False)
    for name, other in others.items():
        matcher.set_seq1(other)
        if matcher.real_quick_ratio() > best_ratio and matcher.quick_ratio() > best_ratio:
            if (ratio := matcher.ratio()) > best_ratio:
                best, best_ratio = name, ratio
    return best


def substitutions(
    old: Iterable[ast.AST], new: Iterable[ast.AST], before: set[str], after: set[str]
) -> Iterator[tuple[str, str]]:
    """From the lines that are the same in both, but for one of `before` where one of `after` stands."""
    olds, news = _lines_by_shape(old, before), _lines_by_shape(new, after)
    for shape, lines in olds.items():
        if len(lines) == len(news.get(shape, ())):
            for one, other in zip(lines, news[shape], strict=True):
                yield from zip(one, other, strict=False)


def _lines_by_shape(code: Iterable[ast.AST], names: set[str]) -> dict[str, dict[tuple[str, ...], None]]:
    found: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    for words in (tokens(line) for node in code for line in ast.unparse(node).splitlines()):
        if names.intersection(words) and {"def", "class", "import"}.isdisjoint(words):
            shape = " ".join("?" if word in names else word for word in words)
            found[shape][tuple(word for word in words if word in names)] = None
    return found


def _body_tokens(module: Module, name: str) -> list[str]:
    return tokens(module.source(part for part in module.functions[name][-1].body if not is_docstring(part)))


def _shape(function: Function) -> Hashable:
    """The body, whatever the function calls its parameters and variables."""
    body = copy.deepcopy(function.body)
    names = [node for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)]
    stored = (node.id for node in names if isinstance(node.ctx, ast.Store))
    own = list(dict.fromkeys([*(part.arg for part in parameters(function.args)), *stored]))
    for node in names:
        node.id = str(own.index(node.id)) if node.id in own else node.id
    return fingerprint(body, typed=False)


def find_origins(modules: Mapping[str, tuple[Module, Module]]) -> dict[Key, Key]:
    """For each function that is new under its name, the base's function that it continues, if there is one."""
    added = [
        Key(path, name) for path, (old, new) in modules.items() for name in new.functions if name not in old.functions
    ]
    removed = [
        Key(path, name) for path, (old, new) in modules.items() for name in old.functions if name not in new.functions
    ]
    if not added:
        return {}
    by_body: dict[Hashable, list[Key]] = defaultdict(list)
    for path, (old, new) in modules.items():
        for name, nodes in old.functions.items():
            # The old name may live on as a wrapper around the new one.
            if old.source(nodes) != new.source(new.functions.get(name, ())):
                by_body[fingerprint(nodes[-1].body, typed=False)].append(Key(path, name))
    candidates = {key: _body_tokens(modules[key.path][0], key.name) for key in removed}
    by_shape = {_shape(modules[key.path][0].functions[key.name][-1]): key for key in removed}
    bodies = {key: fingerprint(modules[key.path][1].functions[key.name][-1].body, typed=False) for key in added}
    # A function that arrived unchanged under its name is nobody else's origin.
    origins = {key: old for key in added for old in by_body.get(bodies[key], ()) if old.name == key.name}
    by_name = defaultdict(list)
    for key in sorted(set(removed) - set(origins.values())):
        for name in {key.name, key.name.rpartition(".")[2]} if "__" not in key.name else [key.name]:
            by_name[name].append(key)
    for key in (key for key in added if key not in origins):
        new = modules[key.path][1]
        options = by_name[key.name] or by_body.get(bodies[key]) or by_name[key.name.rpartition(".")[2]]
        own = _body_tokens(new, key.name)
        origin = most_similar(own, {old: candidates[old] for old in options[:MOST_NAMESAKES] if old in candidates})
        origin = origin or next(iter(options), None)
        if not origin and by_shape:
            origin = by_shape.get(_shape(new.functions[key.name][-1]))
        if not origin and len(added) * len(removed) <= MOST_COMPARISONS:
            origin = most_similar(own, candidates)
        if origin:
            origins[key] = origin
    return origins
