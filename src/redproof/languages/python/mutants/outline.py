"""A body as a flat list of its statements and clauses, each of which can change on its own.

if total > 100:         a part: the header alone
    total -= 5          a part, whose parent is that header
try:                    a part with nothing to vary
    ...
except KeyError:        a part
"""

import ast
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from redproof.languages.python.syntax.fingerprint import fingerprint, is_typing_only
from redproof.languages.python.syntax.module import DefinitionNode, Function, blocks, is_filler, parameter_names
from redproof.languages.python.syntax.source_file import Position, end_of, start_of

Clause = ast.ExceptHandler | ast.match_case
PartNode = ast.stmt | Clause


@dataclass(eq=False)
class Part:
    """A simple statement, or the header of a compound statement or of a clause."""

    node: PartNode
    parent: "Part | None"
    block: list[ast.stmt]  # the statements around it; empty for a clause
    children: list["Part"] = field(default_factory=list)

    @property
    def is_simple(self) -> bool:
        return not hasattr(self.node, "body") and not isinstance(self.node, ast.Match)

    @cached_property
    def own_nodes(self) -> list[ast.AST]:
        """A simple statement itself, or what stands in a header."""
        if self.is_simple:
            return [self.node]
        inner = (child for child in ast.iter_child_nodes(self.node) if not isinstance(child, PartNode))
        return [part for child in inner for part in _positioned(child)]

    @cached_property
    def fingerprint(self) -> Hashable:
        if self.is_simple:
            return fingerprint(self.node, typed=False)
        nodes = [node for node in self.own_nodes if node is not getattr(self.node, "returns", None)]
        return type(self.node).__name__, getattr(self.node, "name", None), fingerprint(nodes, typed=False)

    @property
    def start(self) -> Position:
        return start_of(self.node.pattern if isinstance(self.node, ast.match_case) else self.node)

    @property
    def end(self) -> Position:
        return max(map(end_of, self.own_nodes), default=self.start)

    def descendants(self) -> Iterator["Part"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def ancestors(self) -> Iterator["Part"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def walk(self) -> Iterator[ast.AST]:
        return (inner for node in self.own_nodes for inner in ast.walk(node))

    @cached_property
    def reads(self) -> set[str]:
        return {node.id for node in self.walk() if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

    @cached_property
    def binds(self) -> set[str]:
        names = {node.id for node in self.walk() if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        names |= {(node.asname or node.name).partition(".")[0] for node in self.walk() if isinstance(node, ast.alias)}
        if isinstance(self.node, Function):
            names |= parameter_names(self.node.args)
        if isinstance(self.node, DefinitionNode | ast.ExceptHandler) and self.node.name:
            names.add(self.node.name)
        return set() if isinstance(self.node, ast.AugAssign) else names


def _positioned(node: ast.AST) -> Iterator[ast.AST]:
    """The node or, for one without a position such as an item of `with`, those inside it."""
    if hasattr(node, "lineno"):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _positioned(child)


def outline(body: list[ast.stmt], with_definitions: bool = True) -> list[Part]:
    """The parts in the order of the source. Docstrings, `pass` and typing are none."""
    parts: list[Part] = []

    def add(node: PartNode, parent: Part | None, block: list[ast.stmt]) -> None:
        parts.append(part := Part(node, parent, block))
        if parent:
            parent.children.append(part)
        clauses = {id(clause.body): clause for name in ("handlers", "cases") for clause in getattr(node, name, ())}
        for inner in blocks(node):
            if id(inner) in clauses:
                add(clauses[id(inner)], part, [])
            else:
                add_block(inner, part)

    def add_block(block: list[ast.stmt], parent: Part | None) -> None:
        for statement in block:
            is_idle = (
                is_filler(statement) or is_typing_only(statement) or isinstance(statement, ast.Global | ast.Nonlocal)
            )
            if not is_idle and (with_definitions or not isinstance(statement, DefinitionNode)):
                add(statement, parent, block)

    add_block(body, None)
    return parts
