"""Taking back the edit of one statement, with the others that it only works together with.

base                 head                     with the first line undone
return n * 2         rate = rate_of(n)        pass
                     return n * rate          return n * 2          it reads `rate`, so it goes back too
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from redproof.languages.python.mutants.alignment import Alignment
from redproof.languages.python.mutants.equivalence import is_a_shortcut, only_fills_a_cache
from redproof.languages.python.mutants.noise import is_countable
from redproof.languages.python.mutants.outline import Part
from redproof.languages.python.syntax.module import DefinitionNode, Function, Import, Module, bound_names, first_line
from redproof.languages.python.syntax.source_file import (
    PythonFile,
    end_of,
    indentation,
    reindented,
    start_of,
    starts_its_line,
    text_between,
    text_of,
)
from redproof.model.variant import Replacement, Variant

_ADVICE = "Add a test that fails with the old version of this line."


@dataclass(eq=False)
class _Step:
    """One replacement, which takes the `new` parts away and brings the `old` ones back."""

    replacement: Replacement
    new: list[Part]
    old: list[Part]
    partners: list["_Step"] = field(default_factory=list)


class Undoing:
    """The undone variants of one body. `given` are the names that are bound before it runs, or None for a scope."""

    def __init__(self, file: PythonFile, base: Module, alignment: Alignment, given: set[str] | None) -> None:
        self._file, self._base, self._alignment, self._given = file, base, alignment, given
        self._added = set(alignment.added)
        self._steps: dict[Part, _Step] = {}  # by the head's edited or added part
        for part in alignment.new:
            if step := self._edit_undone(part) if part in alignment.edited else self._addition_undone(part):
                self._steps[part] = step
        self._removals: dict[Part, _Step] = {}  # by the head's part that stands beside the removed ones
        self._all_steps = list(self._steps.values())
        for run in self._removed_runs():
            self._add_removal(run)

    @property
    def beside_removals(self) -> Iterable[Part]:
        """The head's statements that stand in for one that was removed and not replaced."""
        return self._removals

    def variants(self, part: Part) -> Iterator[Variant]:
        step = self._steps.get(part)
        if step and not is_a_shortcut(part) and not only_fills_a_cache(part) and (group := self._telling_group(step)):
            alone = "this line as it was" if step.old else "this addition taken out"
            description = alone if len(group) == 1 else "this line, and those that go with it, as they were"
            advice = _ADVICE if step.old or len(group) > 1 else "Add a test that fails without it."
            yield self._variant(group, f"with {description}", advice)
        if (step := self._removals.get(part)) and (group := self._group_of(step)):
            yield self._variant(group, "with the removed code put back", "Add a test that fails with that code there.")

    # Single steps

    def _edit_undone(self, part: Part) -> _Step | None:
        old = self._alignment.edited[part]
        if isinstance(part.node, ast.stmt) and isinstance(old.node, ast.stmt) and part.is_simple:
            text = reindented(self._base, [old.node], indentation(self._file.module, part.start[0]))
            return _Step(self._file.replace(part.node, self._in_the_heads_names(text)), [part], [old])
        if isinstance(part.node, ast.If | ast.While) and isinstance(old.node, ast.If | ast.While):
            text = text_of(self._base, old.node.test)
            text = f"({text})" if "\n" in text else text
            return _Step(self._file.replace(part.node.test, self._in_the_heads_names(text)), [part], [old])
        if isinstance(part.node, DefinitionNode) or not part.own_nodes or not old.own_nodes:
            return None
        start, old_start = (min(map(start_of, header.own_nodes)) for header in (part, old))
        text = self._in_the_heads_names(text_between(self._base, old_start, old.end))
        return _Step(self._file.replace_between(start, part.end, text), [part], [old])

    def _addition_undone(self, part: Part) -> _Step | None:
        """Only the outermost of added statements is undone. To drop one inside it is a fault like any other."""
        if part not in self._added or (part.parent and self._is_all_new(part.parent)):
            return None
        node = part.node
        if isinstance(node, ast.ExceptHandler):
            return _Step(self._file.replace(node.type, "()"), [part], []) if node.type else None
        if self._given is None and part.binds:  # without a new constant, the code would only miss a name
            return None
        is_elif = isinstance(node, ast.If) and text_of(self._file.module, node).startswith("elif")
        if self._is_all_new(part) and not is_elif and isinstance(node, ast.stmt):
            return _Step(self._file.replace(node, "pass"), [part, *part.descendants()], [])
        if isinstance(node, ast.If):
            wraps_old_code = any(child.block is node.body and child not in self._added for child in part.children)
            return _Step(self._file.replace(node.test, str(wraps_old_code)), [part], [])
        return None

    def _is_all_new(self, part: Part) -> bool:
        inner = (inner for inner in part.descendants() if inner in self._alignment.key)
        return part in self._added and self._added.issuperset(inner)

    def _removed_runs(self) -> Iterator[list[Part]]:
        """The base's statements that are gone with all that they held, in runs of neighbours."""
        removed, run = self._alignment.removed, list[Part]()

        def is_gone(part: Part | None) -> bool:
            return part in removed and not any(inner in self._alignment.successor for inner in part.descendants())

        for part in (part for part in removed if is_gone(part) and part.block and not is_gone(part.parent)):
            if run and (run[-1].block is not part.block or removed[run[-1]] is not removed[part]):
                yield run
                run = []
            run.append(part)
        if run:
            yield run

    def _add_removal(self, run: list[Part]) -> None:
        """Put a run back beside a neighbour. It goes with whatever took its place, there or elsewhere."""
        alignment = self._alignment
        siblings = [part for part in alignment.old if part.block is run[0].block and part in alignment.successor]
        after = next((part for part in siblings if part.start > run[-1].start), None)
        neighbour = alignment.successor.get(after or siblings[-1]) if siblings else None
        if neighbour is None or not isinstance(neighbour.node, ast.stmt):
            return
        module = self._file.module
        if not starts_its_line(module, neighbour.node) or text_of(module, neighbour.node).startswith("elif"):
            return
        indent = indentation(module, neighbour.start[0])
        text = reindented(self._base, [part.node for part in run if isinstance(part.node, ast.stmt)], indent)
        place = start_of(neighbour.node) if after else end_of(neighbour.node)
        text = self._in_the_heads_names(f"{text}\n{indent}" if after else f"\n{indent}{text}")
        old = [inner for part in run for inner in (part, *part.descendants())]
        step = _Step(self._file.replace_between(place, place, text), [], old)
        self._all_steps.append(step)
        keys = {alignment.key.get(part) for part in run}
        heirs = [*alignment.removed[run[0]], *(part for part in alignment.added if alignment.key.get(part) in keys)]
        for heir in filter(None, map(self._steps.get, heirs)):
            if not heir.old:
                heir.partners.append(step)
                step.partners.append(heir)
        if not heirs and any(is_countable(part) and _has_an_effect(part) for part in old):
            self._removals[neighbour] = step

    def _in_the_heads_names(self, text: str) -> str:
        for old, new in self._alignment.renames.items():
            text = re.sub(rf"(?<![\w.'\"]){re.escape(old)}(?!\w)", new, text)
        return text

    # Groups

    def _telling_group(self, first: _Step) -> list[_Step] | None:
        """None too if all that it undoes is the same code, spelled in another way."""
        group = self._group_of(first) or []
        parts = (part for step in group for part in (*step.new, *step.old))
        return None if self._alignment.respelled.issuperset(parts) else group

    def _group_of(self, first: _Step) -> list[_Step] | None:
        """The smallest group around a step after which no local is read without being bound. None if there is none."""
        group = [first]
        for step in group:
            group += [partner for partner in step.partners if partner not in group]
        while unbound := self._unbound_after(group):
            others = [step for step in self._all_steps if step not in group]
            joining = [step for step in others if unbound & self._names(step.old, binds=True)]
            joining = joining or [step for step in others if any(part.reads & unbound for part in step.new)]
            if not joining:
                return None
            group += {joined: None for step in joining for joined in (step, *step.partners) if joined not in group}
        return group

    def _unbound_after(self, group: list[_Step]) -> set[str]:
        if self._given is None:
            return set()
        gone = {part for step in group for part in step.new}
        kept = [part for part in self._alignment.new if part not in gone]
        restored = [part for step in group for part in step.old]
        local = self._names(self._alignment.old, binds=True) | {name for part in gone for name in part.binds}
        reads = self._names(restored, binds=False) | {name for part in kept for name in part.reads}
        bound = self._names(restored, binds=True) | {name for part in kept for name in part.binds} | self._given
        return (reads & local) - bound

    def _names(self, old_parts: Iterable[Part], binds: bool) -> set[str]:
        """The names that parts of the base bind or read, as the head spells them."""
        renames = self._alignment.renames
        return {renames.get(name, name) for part in old_parts for name in (part.binds if binds else part.reads)}

    def _variant(self, group: list[_Step], description: str, advice: str) -> Variant:
        replacements = [step.replacement for step in group]
        outermost = [one for one in replacements if not any(_is_inside(one, other) for other in replacements)]
        needed = self._names((part for step in group for part in step.old), binds=False)
        line = min(part.start[0] for part in self._alignment.new)
        lost = lost_definitions(self._file, self._base, needed - (self._given or set()), line)
        return Variant(replacements=tuple(sorted([*outermost, *lost])), description=description, advice=advice)


def whole_body_undone(file: PythonFile, base: Module, old: Function, new: Function) -> Iterator[Variant]:
    """For an edit of the structure, which no single statement carries."""
    if starts_its_line(file.module, new.body[0]):
        text = reindented(base, old.body, indentation(file.module, first_line(new.body[0])))
        body = file.replace_between(start_of(new.body[0]), end_of(new.body[-1]), text)
        names = {node.id for node in ast.walk(old) if isinstance(node, ast.Name)}
        yield Variant(
            replacements=(*lost_definitions(file, base, names, new.lineno), body),
            description=f"with the body of `{new.name}` as it was",
            advice="Add a test that fails with the old version.",
        )


def lost_definitions(file: PythonFile, base: Module, names: set[str], line: int) -> list[Replacement]:
    """The base's imports and definitions of those names that the head lacks, put back above the code at `line`."""
    lost = (names & bound_names(base.tree.body)) - bound_names(file.module.tree.body)
    kinds = Import | DefinitionNode | ast.Assign | ast.AnnAssign
    statements = [node for node in base.tree.body if isinstance(node, kinds) and bound_names([node]) & lost]
    if not statements:
        return []
    top = start_of([node for node in file.module.tree.body if first_line(node) <= line][-1])
    return [file.replace_between(top, top, reindented(base, statements, "") + "\n")]


def _is_inside(inner: Replacement, outer: Replacement) -> bool:
    if inner.start == inner.end:
        return outer.start < inner.start < outer.end
    return inner != outer and outer.start <= inner.start and inner.end <= outer.end


def _has_an_effect(part: Part) -> bool:
    """To take out the assignment of a local that nothing reads any more is tidying."""
    is_a_plain_assignment = isinstance(part.node, ast.Assign | ast.AnnAssign) and bool(part.binds)
    return part.is_simple and not is_a_plain_assignment
