"""Puts a call in front of each statement of a file, so that a run shows which of them ran. No line moves."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from redproof.languages.javascript import syntax
from redproof.languages.javascript.grammar import GRAMMAR
from redproof.languages.javascript.syntax import end_of, field, is_directive
from redproof.languages.treesitter.nodes import first_line, last_line, lines_of, parts, walk
from redproof.languages.treesitter.source_file import SourceFile

_LISTS = ("program", "statement_block", "switch_case", "switch_default")
_AT_THE_TOP = syntax.STATEMENTS | syntax.CLASSES | {"export_statement", "enum_declaration"}


class Probe(NamedTuple):
    """What one call stands for. The one at the end of a file has no lines, and only says that the file loaded."""

    lines: tuple[int, ...]
    in_function: bool


class Instrumented(NamedTuple):
    content: bytes
    probes: list[Probe]


class _Insertion(NamedTuple):
    """At one place, what closes comes first, the innermost first; then what opens, the outermost first."""

    place: int
    order: int
    text: str


def instrument(path: str, content: bytes, first_number: int = 0) -> Instrumented | None:
    """The file with its calls, which are numbered from `first_number`. None if it does not parse."""
    file = SourceFile(GRAMMAR, path, content)
    if file.error or path.endswith((".d.ts", ".d.mts", ".d.cts")):
        return None
    writer = _Writer(first_number)
    stack = [(node, False) for node in reversed(parts(file.root))]
    while stack:
        node, in_function = stack.pop()
        if node.type in syntax.TYPE_DECLARATIONS:
            continue
        if node.type in syntax.FUNCTIONS:
            writer.mark_function(node)
        elif GRAMMAR.is_statement(node) or (not in_function and node.type in _AT_THE_TOP):
            writer.mark_statement(node, in_function)
        stack += [(part, in_function or node.type in syntax.FUNCTIONS) for part in reversed(parts(node))]
    writer.add(Probe((), False), len(content), "\n;{};\n")
    return Instrumented(writer.written(content), writer.probes)


class _Writer:
    def __init__(self, first_number: int) -> None:
        self._first_number = first_number
        self._insertions: list[_Insertion] = []
        self.probes: list[Probe] = []

    def add(self, probe: Probe, place: int, template: str, closing: tuple[int, str] | None = None) -> None:
        """`template` has `{}` for the call. It is harmless where redproof does not listen, as in a worker's realm."""
        call = f"globalThis.__redproof&&globalThis.__redproof({self._first_number + len(self.probes)})"
        self.probes.append(probe)
        self._insertions.append(_Insertion(place, len(self.probes), template.replace("{}", call)))
        if closing:
            self._insertions.append(_Insertion(closing[0], -len(self.probes), closing[1]))

    def mark_function(self, function: Node) -> None:
        body = field(function, "body")
        if body is None:
            return
        probe = Probe((first_line(body),), in_function=True)
        if body.type != "statement_block":
            self.add(probe, body.start_byte, "({},", (end_of(body), ")"))
        elif not any(GRAMMAR.is_statement(each) and not is_directive(each) for each in parts(body)):
            self.add(probe, body.end_byte - 1, ";{};")

    def mark_statement(self, statement: Node, in_function: bool) -> None:
        holder = statement.parent.type if statement.parent else ""
        if is_directive(statement) or holder in ("labeled_statement", "export_statement"):
            return
        lines = (first_line(statement),) if in_function or holder != "program" else tuple(_lines_on_loading(statement))
        probe = Probe(lines, in_function)
        if statement.type in ("switch_case", "switch_default"):
            colon = next(child for child in statement.children if child.type == ":")
            self.add(probe, colon.end_byte, "{};")
        elif syntax.is_super_call(statement):  # a compiler may want it first
            self.add(probe, end_of(statement), ";{};")
        elif holder in _LISTS:
            if lines and not _only_declares_names(statement):
                self.add(probe, statement.start_byte, "{};")
        elif statement.type in syntax.STATEMENTS:
            self.add(probe, statement.start_byte, "{{};", (end_of(statement), "}"))

    def written(self, content: bytes) -> bytes:
        pieces, done = [], 0
        for place, _, text in sorted(self._insertions):
            pieces += [content[done:place], text.encode()]
            done = place
        return b"".join([*pieces, content[done:]])


def _only_declares_names(statement: Node) -> bool:
    """Whether it is an export of types, of names or of a function. Overloads must stay next to their function."""
    if statement.type != "export_statement":
        return False
    exported = field(statement, "declaration", "value")
    return exported is None or exported.type in syntax.TYPE_DECLARATIONS | syntax.FUNCTION_DECLARATIONS


def _lines_on_loading(statement: Node) -> Iterator[int]:
    """The lines of a statement at the top of a file, without those of the statements and functions inside it."""
    later: set[int] = set()
    for node in walk(statement, skip=lambda part: first_line(part) in later and last_line(part) in later):
        body = field(node, "body") if node.type in syntax.FUNCTIONS else None
        if body and body.type != "statement_block":
            later.update(lines_of(body))
        elif node != statement and node.parent != statement and GRAMMAR.is_statement(node):
            later.update(lines_of(node))
    return (line for line in lines_of(statement) if line not in later)
