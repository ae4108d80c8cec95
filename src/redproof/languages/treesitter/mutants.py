"""The small faults that can be put into one statement, the most telling first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import parents, parts, source_of, text_of, walk
from redproof.languages.treesitter.put_back import other_literal
from redproof.languages.treesitter.statements import header_nodes, is_wording

_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "+=": "-=", "-=": "+=", "<<": ">>", ">>": "<<"}
_CONDITIONS = frozenset({*_BOUNDARIES, "==", "!=", "===", "!==", "!", "in", "instanceof"})
_TUNING_NAME = re.compile(r"(?i).*(time_?out|delay|interval|backoff|(buf(fer)?|chunk|batch|cache|pool)_?size|capacity)")
_NORMALISER = re.compile(
    r".*\.(trim(Start|End)?|to(Lower|Upper)Case)|(strings|bytes)\.(TrimSpace|ToLower|ToUpper)", re.S
)
_LONGEST_QUOTE = 50


class Mutant(NamedTuple):
    """Other text for one node, with the words of its `Variant`."""

    node: Node
    text: bytes
    description: str
    advice: str


def mutants_of(grammar: Grammar, statement: Node, is_result: bool = False) -> Iterator[Mutant]:
    """`is_result` says that the statement is the expression which makes up a function's body."""
    nodes = [node for node in header_nodes(grammar, statement) if not _only_informs_or_tunes(grammar, node, statement)]
    results = [grammar.unwrapped(value) for value in ([statement] if is_result else grammar.returned(statement))]
    for node in nodes:
        yield from _moved_boundary(node)
    for node in nodes:
        if node.type in grammar.conditionals and (condition := node.child_by_field_name("condition")):
            yield from _forced(grammar, grammar.unwrapped(condition))
    for value in results:
        if not grammar.is_incidental(value):
            yield from _other_results(grammar, value)
    if statement.type in grammar.droppable and (text := grammar.dropped(statement)) is not None:
        yield Mutant(statement, text, f"without {quoted(statement)}", "Check the effect of this statement.")
    for mutate in (_dropped_operands, _other_operator, _without_normalising):
        yield from (mutant for node in nodes for mutant in mutate(grammar, node))
    for node in nodes:
        if node.type not in grammar.strings or node in results or statement.type not in grammar.statements:
            yield from _other_constant(grammar, node)


def may_do_harm(grammar: Grammar, statement: Node) -> bool:
    """Whether the statement makes or guards a call that deletes files, starts a process or sends data.

    A statement also counts if such a call follows it in its function, since it may prepare that call or skip it.
    """
    bodies = [node for node in parents(statement) if node.type in grammar.blocks]
    later = (node for node in walk(bodies[-1] if bodies else statement) if node.end_byte > statement.start_byte)
    return any(grammar.harmful_call.fullmatch(callee) for node in later if (callee := grammar.callee(node)))


def is_tuning_name(name: str) -> bool:
    return bool(_TUNING_NAME.match(name))


def quoted(code: Node | bytes) -> str:
    """Code as a description shows it: on one line, and cut if it is long."""
    text = " ".join((code.decode(errors="replace") if isinstance(code, bytes) else text_of(code)).split())
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 1]}…`"


def operator_of(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))


def is_condition(grammar: Grammar, node: Node) -> bool:
    """Whether the expression is sure to be true or false."""
    node = grammar.unwrapped(node)
    if operator_of(node) in ("&&", "||"):
        return any(is_condition(grammar, operand) for operand in _operands(node))
    return operator_of(node) in _CONDITIONS


def _operands(node: Node) -> list[Node]:
    return [operand for side in ("left", "right") if (operand := node.child_by_field_name(side))]


def _only_informs_or_tunes(grammar: Grammar, node: Node, statement: Node) -> bool:
    """Whether the node is part of a message, a time-out or a size that only tunes speed."""
    if is_wording(grammar, node) or grammar.is_incidental(node):
        return True
    for around in parents(node) if node != statement else ():
        callee = grammar.callee(around)
        patterns = (grammar.logging_call, grammar.message_call, grammar.tuning_call)
        if grammar.is_incidental(around) or (callee and any(pattern.fullmatch(callee) for pattern in patterns)):
            return True
        target = next(filter(None, map(around.child_by_field_name, ("key", "name", "left"))), None)
        if node.type in grammar.numbers and around.type != "binary_expression" and is_tuning_name(text_of(target)):
            return True
        if around == statement:
            break
    return False


def _moved_boundary(node: Node) -> Iterator[Mutant]:
    operator, symbol = node.child_by_field_name("operator"), operator_of(node)
    if operator and symbol in _BOUNDARIES and len(operands := _operands(node)) == 2:
        advice = f"Test the case where {quoted(operands[0])} is exactly {quoted(operands[1])}."
        other = _BOUNDARIES[symbol]
        yield Mutant(operator, other.encode(), f"with `{other}` in place of `{symbol}`", advice)


def _forced(grammar: Grammar, condition: Node) -> Iterator[Mutant]:
    for value, opposite in (("false", "true"), ("true", "false")):
        if condition.type not in ("true", "false"):
            text, shown = grammar.in_place_of(condition, value.encode()), quoted(condition)
            yield Mutant(condition, text, f"if {shown} is always {value}", f"Test a case where {shown} is {opposite}.")


def _other_results(grammar: Grammar, value: Node) -> Iterator[Mutant]:
    if is_condition(grammar, value):
        yield from _forced(grammar, value)
    elif not grammar.is_literal(value):
        for text in grammar.other_results(value):
            description = f"if it returns {quoted(text)} in place of {quoted(value)}"
            yield Mutant(value, grammar.in_place_of(value, text), description, "Check the value that is returned here.")


def _dropped_operands(grammar: Grammar, node: Node) -> Iterator[Mutant]:
    if operator_of(node) in ("&&", "||", "??") and len(operands := _operands(node)) == 2:
        for kept, dropped in (operands, operands[::-1]):
            advice = f"Test a case that {quoted(dropped)} alone decides."
            yield Mutant(node, grammar.in_place_of(node, source_of(kept)), f"without {quoted(dropped)}", advice)


def _other_operator(grammar: Grammar, node: Node) -> Iterator[Mutant]:
    operator, symbol, operands = node.child_by_field_name("operator"), operator_of(node), _operands(node)
    if not operator or symbol not in _ARITHMETIC or len(operands) != 2:
        return
    joins_text = any(part.type in grammar.strings for part in walk(node))
    has_no_effect = source_of(operands[1]) == (b"1" if symbol in "*/" else b"0")
    if not joins_text and not has_no_effect:
        other, advice = _ARITHMETIC[symbol], f"Check a result that depends on {quoted(node)}."
        yield Mutant(operator, other.encode(), f"with `{other}` in place of `{symbol}`", advice)


def _without_normalising(grammar: Grammar, node: Node) -> Iterator[Mutant]:
    """`name` in place of `name.trim()`, or of `strings.TrimSpace(name)`."""
    function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function and arguments and _NORMALISER.fullmatch(text_of(function)):
        if value := next(iter(parts(arguments)), None) or function.child_by_field_name("object"):
            name = text_of(function).rpartition(".")[2]
            text = grammar.in_place_of(node, source_of(value))
            yield Mutant(node, text, f"without `{name}`", f"Test a value that `{name}` alters.")


def _other_constant(grammar: Grammar, node: Node) -> Iterator[Mutant]:
    is_compared = bool(node.parent and operator_of(node.parent) in _BOUNDARIES)  # the moved boundary covers that
    if not is_compared and (text := other_literal(grammar, node)) is not None:
        advice = f"Check a result that depends on {quoted(node)}."
        yield Mutant(node, text, f"with {quoted(text)} in place of {quoted(node)}", advice)
