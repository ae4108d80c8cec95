"""What an edit did to the check that an old test fails at."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Node

from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import lines_of, parents, walk
from redproof.model.change import Weakening


class Check(NamedTuple):
    """One check of a test."""

    lines: range
    whole: str
    form: str  # without its inputs, and with only its expected values
    form_without_values: str
    conditions: frozenset[str]  # whatever can keep it from running
    in_loop: bool


def checks_of(grammar: Grammar, roots: Sequence[Node]) -> list[Check]:
    """The checks in a test and in its helpers."""
    checks = []
    for root in roots:
        exits = [node for node in walk(root, skip=grammar.is_check) if grammar.is_exit(node)]
        checks += [_describe(grammar, node, exits) for node in walk(root) if grammar.is_check(node)]
    return checks


def weakening_of(
    grammar: Grammar, old: Sequence[Node], new: Sequence[Node], failing_lines: Collection[int]
) -> Weakening | None:
    """How the new version weakens the check at which the old one fails. None if it still makes that check.

    Each version is the test, followed by the helpers and tables that it names.
    """
    before, after = checks_of(grammar, old), checks_of(grammar, new)
    failing = failing_checks(grammar, old, failing_lines)
    old_checks, new_checks = Counter(check.whole for check in before), Counter(check.whole for check in after)
    lost = old_checks - new_checks
    if new_checks < old_checks and any(check.whole in lost for check in failing or before):
        return "stripped"
    has_fewer_rows = _count_literals(grammar, new) < _count_literals(grammar, old)
    for check in failing or before:
        unclaimed = new_checks - Counter(other.whole for other in before if other.whole != check.whole)
        counterparts = [other for other in after if other.whole in unclaimed]
        if alike := [other for other in counterparts if other.form == check.form]:
            runs_less = not any(other.conditions <= check.conditions for other in alike)
            if runs_less or (failing and check.in_loop and has_fewer_rows):
                return "bypassed"
        elif failing:
            only_values_differ = any(other.form_without_values == check.form_without_values for other in counterparts)
            return "retuned" if only_values_differ else "replaced"
    return None


def failing_checks(grammar: Grammar, roots: Sequence[Node], lines: Collection[int]) -> list[Check]:
    """The innermost check at each of these lines."""
    checks = checks_of(grammar, roots)
    around = ([check for check in checks if line in check.lines] for line in lines)
    return [min(found, key=lambda check: len(check.lines)) for found in around if found]


def _count_literals(grammar: Grammar, roots: Sequence[Node]) -> int:
    return sum(grammar.is_literal(node) for root in roots for node in walk(root, skip=grammar.is_check))


def _describe(grammar: Grammar, check: Node, exits: list[Node]) -> Check:
    claim = grammar.claim_of(check)

    def is_input(node: Node) -> bool:
        """A call inside the claim, as opposed to the chain of calls that makes it up, runs the product."""
        is_chained = bool(node.parent and node.parent.child_by_field_name("object") == node)
        return node.type in grammar.calls and not is_chained

    def is_input_or_value(node: Node) -> bool:
        return is_input(node) or grammar.is_literal(node)

    earlier_exits = [node for node in exits if node.end_byte <= check.start_byte]
    around = [parent for node in (check, *earlier_exits) for parent in parents(node)]
    conditions = {
        grammar.fingerprint(node.child_by_field_name("condition"))
        for node in around
        if node.type in grammar.conditionals and not grammar.is_check(node)
    }
    conditions |= {"caught" for node in parents(check) if node.type == "try_statement"}
    conditions |= {"cut off" for node in earlier_exits if node.parent in list(parents(check))}
    return Check(
        lines_of(check),
        whole="".join(grammar.fingerprint(part) for part in claim),
        form="".join(grammar.fingerprint(part, is_input) for part in claim),
        form_without_values="".join(grammar.fingerprint(part, is_input_or_value) for part in claim),
        conditions=frozenset(conditions),
        in_loop=any(node.type in grammar.loops for node in parents(check)),
    )
