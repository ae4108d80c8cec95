"""Which statements of the head continue which of the base."""

import ast
from collections.abc import Hashable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property

from redproof.languages.python.mutants.noise import is_noise, quiet_fingerprint
from redproof.languages.python.mutants.outline import Part
from redproof.languages.python.syntax.fingerprint import fingerprint

MOST_PAIRS_TO_COMPARE = 2500


class Alignment:
    """Two versions of a body. Statements that differ only in wording, tuning or the names of locals are the same."""

    def __init__(self, old: list[Part], new: list[Part], has_locals: bool) -> None:
        self.old = [part for part in old if not is_noise(part)]
        self.new = [part for part in new if not is_noise(part)]
        self.renames = _renamed_locals(self.old, self.new) if has_locals else {}
        self.successor: dict[Part, Part] = {}  # for the base's parts that are still there, edited or not
        self.edited: dict[Part, Part] = {}  # the base's version of each edited part
        self.added: list[Part] = []
        self.removed: dict[Part, list[Part]] = {}  # each with the head's parts that stand in its place
        old_keys = [_renamed(quiet_fingerprint(part), self.renames) for part in self.old] if self.new else []
        new_keys = [quiet_fingerprint(part) for part in self.new] if self.old else []
        self.key = dict(zip(self.old, old_keys, strict=False)) | dict(zip(self.new, new_keys, strict=False))
        if not self.old or not self.new:
            self._add_difference(self.old, self.new)
            return
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys, False).get_opcodes():
            if tag == "equal":
                self.successor |= zip(self.old[start:end], self.new[new_start:new_end], strict=True)
            else:
                self._add_difference(self.old[start:end], self.new[new_start:new_end])

    def _add_difference(self, old: list[Part], new: list[Part]) -> None:
        pairs = dict(_pairs(old, new))
        self.successor |= pairs
        self.edited |= {new_part: old_part for old_part, new_part in pairs.items()}
        self.added += [part for part in new if part not in self.edited]
        self.removed |= {part: new for part in old if part not in pairs}

    @property
    def shifted(self) -> list[Part]:
        """The parts that only moved into a block or out of one."""
        if self.edited or self.added or self.removed:
            return []
        return [new for old, new in self.successor.items() if _place(old) != _place(new)]

    @cached_property
    def respelled(self) -> set[Part]:
        """The edited parts of both versions that only put an expression into a variable, or took it out of one.

        The assignments of those variables are among them.
        """
        new_values, old_values = _assignments(self.added), _assignments(self.removed)
        parts: set[Part] = set()
        for new, old in self.edited.items():
            used = {new, old}
            if _inlined(new.fingerprint, new_values, used) == _inlined(old.fingerprint, old_values, used):
                parts |= used
        return parts


def _assignments(parts: Iterable[Part]) -> dict[Hashable, tuple[Part, ast.expr]]:
    """The first plain assignment to each variable, with its value, by the variable's fingerprint."""
    assignments: dict[Hashable, tuple[Part, ast.expr]] = {}
    for part in parts:
        match part.node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                if isinstance(target, ast.Name):
                    assignments.setdefault(fingerprint(target, typed=False), (part, value))
    return assignments


def _inlined(key: Hashable, assignments: Mapping[Hashable, tuple[Part, ast.expr]], used: set[Part]) -> Hashable:
    """A fingerprint with the variables' values in their place. The assignments are added to `used`."""
    if key in assignments:
        others = dict(assignments)
        part, value = others.pop(key)
        used.add(part)
        return _inlined(fingerprint(value, typed=False), others, used)
    return tuple(_inlined(part, assignments, used) for part in key) if isinstance(key, tuple) else key


def _place(part: Part) -> list[bool]:
    """For each statement around it, whether it is in that one's first block."""
    chain = (part, *part.ancestors())
    return [inner.block is getattr(inner.parent.node, "body", None) for inner in chain if inner.parent]


def _pairs(old: list[Part], new: list[Part]) -> Iterator[tuple[Part, Part]]:
    """The most alike pair of one kind, and then the same for what stands before it and after it."""
    if not old or not new or len(old) * len(new) > MOST_PAIRS_TO_COMPARE:
        return
    is_one_for_one = len(old) == len(new) == 1
    scores = {
        (at, new_at): _likeness(old_part, new_part)
        for at, old_part in enumerate(old)
        for new_at, new_part in enumerate(new)
        if _kind(old_part) is _kind(new_part) or (is_one_for_one and old_part.is_simple and new_part.is_simple)
    }
    if not scores:
        return
    at, new_at = max(scores, key=scores.__getitem__)
    if scores[at, new_at] >= 0.3 or len(scores) == 1:
        yield from _pairs(old[:at], new[:new_at])
        yield old[at], new[new_at]
        yield from _pairs(old[at + 1 :], new[new_at + 1 :])


def _kind(part: Part) -> type:
    return ast.Assign if isinstance(part.node, ast.AnnAssign) else type(part.node)


def _likeness(old: Part, new: Part) -> float:
    """The share of their words that they have in common. Assignments to one name belong together anyway."""
    old_words, new_words = set(_words(old.fingerprint)), set(_words(new.fingerprint))
    return len(old_words & new_words) / len(old_words | new_words) + bool(old.binds & new.binds)


def _words(key: Hashable) -> Iterator[Hashable]:
    if isinstance(key, tuple):
        for part in key:
            yield from _words(part)
    else:
        yield key


def _renamed_locals(old: list[Part], new: list[Part]) -> dict[str, str]:
    """The head's name for each local that is first bound in the same way under another name."""
    old_names, new_names = ({name for part in parts for name in part.binds} for parts in (old, new))
    gone = old_names - new_names - {name for part in new for name in part.reads}
    fresh = new_names - old_names - {name for part in old for name in part.reads}
    if not gone or not fresh:
        return {}

    def by_first_binding(parts: list[Part], names: set[str]) -> dict[Hashable, list[str]]:
        bindings: dict[Hashable, list[str]] = {}
        anonymous, waiting = dict.fromkeys(names, ""), set(names)
        for part in parts:
            if bound := [node.id for node in part.walk() if isinstance(node, ast.Name) and node.id in waiting]:
                bindings.setdefault(_renamed(part.fingerprint, anonymous), []).extend(dict.fromkeys(bound))
                waiting -= set(bound)
        return bindings

    before, after = by_first_binding(old, gone), by_first_binding(new, fresh)
    return {old: new for key in before.keys() & after.keys() for old, new in zip(before[key], after[key], strict=False)}


def _renamed(key: Hashable, renames: Mapping[str, str]) -> Hashable:
    if not renames or not isinstance(key, tuple):
        return key
    if len(key) == 2 and key[0] == "Name":
        name = str(key[1]).strip("'")
        return "Name", repr(renames.get(name, name))
    return tuple(_renamed(part, renames) for part in key)
