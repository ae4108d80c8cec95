"""The statements of a function that a change adds or edits, each with what the base has in its place."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from tree_sitter import Node

from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import first_line, last_line, parts, walk
from redproof.languages.treesitter.outline import Declaration


class StatementEdit(NamedTuple):
    """A changed statement of the head."""

    node: Node
    old: Node | None = None  # its counterpart
    lost: tuple[Node, ...] = ()  # the statements that the base had in front of it, if that is all that changed


def statements_of(grammar: Grammar, function: Declaration) -> list[Node]:
    """All statements of a function, also nested ones. A body that is only an expression counts as one."""
    if function.body is None:
        return []
    nested = [node for node in walk(function.body) if grammar.is_statement(node)]
    return nested if function.body.type in grammar.blocks else [function.body, *nested]


def header_nodes(grammar: Grammar, statement: Node) -> Iterator[Node]:
    """The parts of a statement that are not in one of its bodies."""
    return walk(statement, skip=lambda node: grammar.is_body(node) or grammar.is_ignored(node))


def first_body(grammar: Grammar, statement: Node) -> Node | None:
    return next((node for node in walk(statement) if node != statement and grammar.is_body(node)), None)


def header_lines(grammar: Grammar, statement: Node) -> tuple[int, int]:
    """The first and the last line of a statement, up to its first body."""
    body = first_body(grammar, statement)
    if body is None:
        return first_line(statement), last_line(statement)
    opens_with_a_brace = body.type in grammar.blocks
    end = first_line(body) if opens_with_a_brace else first_line(body) - 1
    return first_line(statement), max(first_line(statement), end)


def header_tokens(grammar: Grammar, statement: Node) -> tuple[bytes, ...]:
    """What tells one statement from another. How many bodies it has does not: an `if` may gain an `else`."""
    tokens = grammar.tokens(statement, mask=lambda node: grammar.is_body(node) or node.type == "else_clause")
    return tuple(token for token in tokens if token not in (b"?", b"'else"))


def changed_statements(grammar: Grammar, old: Declaration | None, new: Declaration) -> list[StatementEdit]:
    after = statements_of(grammar, new)
    before = statements_of(grammar, old) if old else []
    old_headers, headers = ([header_tokens(grammar, node) for node in nodes] for nodes in (before, after))
    matcher = SequenceMatcher(None, old_headers, headers, autojunk=False)
    edits: list[StatementEdit] = []
    for tag, old_start, old_end, start, end in matcher.get_opcodes():
        gone = before[old_start:old_end]
        if tag == "delete" and start < len(after):
            if lost := _siblings_before(before[old_end] if old_end < len(before) else None, gone):
                edits.append(StatementEdit(after[start], lost=lost))
        elif tag != "equal":
            edits += _with_counterparts(grammar, gone, after[start:end])
    return edits


def _siblings_before(follower: Node | None, gone: list[Node]) -> tuple[Node, ...]:
    """Those of the statements that stood in one block with the one that followed them."""
    return tuple(node for node in gone if follower and node.parent == follower.parent)


def _with_counterparts(grammar: Grammar, gone: list[Node], added: list[Node]) -> list[StatementEdit]:
    """Give each old statement to the new one of its kind that is most like it."""
    counterparts: dict[Node, Node] = {}
    words = {node: set(header_tokens(grammar, node)) for node in (*gone, *added)}
    for old in gone:
        is_only_pair = len(gone) == len(added) == 1 and not first_body(grammar, old)
        free = [node for node in added if node not in counterparts and (node.type == old.type or is_only_pair)]
        likeness = {node: len(words[node] & words[old]) / len(words[node] | words[old]) for node in free}
        if likeness:
            counterparts[max(likeness, key=likeness.__getitem__)] = old
    return [StatementEdit(node, counterparts.get(node)) for node in added]


def is_logging(grammar: Grammar, statement: Node) -> bool:
    """Whether the statement only writes to a log, or only decides whether to."""
    if statement.type == "expression_statement":
        return any(grammar.logging_call.fullmatch(grammar.callee(part)) for part in parts(statement))
    if statement.type not in grammar.conditionals or statement.child_by_field_name("initializer"):
        return False
    inner = [node for node in walk(statement) if node != statement and grammar.is_statement(node)]
    return bool(inner) and all(is_logging(grammar, node) for node in inner)


def is_wording(grammar: Grammar, node: Node) -> bool:
    """Whether the node is the text of an error or of a line in a log."""
    if node.type not in grammar.strings:
        return False
    holder = node.parent
    while holder and holder.type == "binary_expression":
        holder = holder.parent
    callee = grammar.callee(holder.parent) if holder and holder.parent else ""
    return bool(callee and (grammar.message_call.fullmatch(callee) or grammar.logging_call.fullmatch(callee)))


def differ_only_in_wording(grammar: Grammar, old: Node, new: Node) -> bool:
    before, after = (grammar.fingerprint(node, mask=lambda part: is_wording(grammar, part)) for node in (old, new))
    return before == after
