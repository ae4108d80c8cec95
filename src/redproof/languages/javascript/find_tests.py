"""The tests that a test file's source shows, and the declarations and set-up between them.

One call in the source is one test function here, however many tests it defines when it runs: `it.each`, an `it` in a
loop, or a call of a helper that has `it` in its body.
"""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from redproof.languages.javascript.declarations import declarations_in
from redproof.languages.javascript.imports import imports_in
from redproof.languages.javascript.syntax import (
    FUNCTION_DECLARATIONS,
    FUNCTION_EXPRESSIONS,
    STRINGS,
    VARIABLES,
    arguments_of,
    bare,
    chain_of,
    field,
    string_value,
)
from redproof.languages.treesitter.nodes import parts, text_of, walk
from redproof.languages.treesitter.outline import Declaration, Outline, TestSpan

_TESTS = frozenset({"it", "test", "fit", "xit", "xtest"})
_GROUPS = frozenset({"describe", "suite", "fdescribe", "xdescribe"})
_MODIFIERS = frozenset("only skip todo fails failing each for concurrent sequential shuffle skipIf runIf prop".split())
_TABLES = frozenset({"each", "for"})
_MAY_DEFINE_TESTS = re.compile(r"(?i)test|spec|suite|case|behav|^run")
_RUNNER_OBJECTS = ("vi", "vitest", "jest", "expect")
_LONGEST_LABEL = 60


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with ` #2`, ` #3` and so on after those that came before."""
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} #{seen[name]}" in seen:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
        seen[result[-1]] += result[-1] != name
    return result


@dataclass(frozen=True)
class _Scope:
    """What surrounds a statement. `around` is the code that decides whether and how often its tests are defined."""

    titles: tuple[str, ...] = ()
    around: tuple[Node, ...] = ()
    modifiers: tuple[str, ...] = ()
    is_literal: bool = True


class TestFinder:
    __test__ = False  # test runners take a class called `Test…` for one of theirs

    def __init__(self, root: Node, fingerprint: Callable[[Node], str]) -> None:
        self._root, self._fingerprint = root, fingerprint
        self._helpers: set[str] = set()
        self._found: list[tuple[TestSpan, _Scope]] = []
        self._declarations: list[Declaration] = []

    def add_to(self, outline: Outline) -> None:
        self._read_block(self._root, _Scope())
        has_focus = any(_is_focused(scope) for _, scope in self._found)
        names = numbered(test.name for test, _ in self._found)
        for name, (test, scope) in zip(names, self._found, strict=True):
            is_muted = has_focus and not _is_focused(scope)
            facts = [*scope.modifiers, *map(self._fingerprint, scope.around), "muted" if is_muted else ""]
            outline.tests.append(dataclasses.replace(test, name=name, directives=" ".join(facts), around=scope.around))
        outline.declarations += self._declarations

    def _read_block(self, block: Node, scope: _Scope) -> None:
        self._note_helpers(block)
        for statement in parts(block):
            if block == self._root and imports_in(statement):
                continue
            is_a_declaration = statement.type in FUNCTION_DECLARATIONS | VARIABLES | {"export_statement"}
            if is_a_declaration or not self._read_tests(statement, scope):
                group = "::".join(scope.titles)
                self._declarations += [dataclasses.replace(each, group=group) for each in declarations_in(statement)]

    def _note_helpers(self, block: Node) -> None:
        """Find the functions of a block that define tests, themselves or through each other."""
        statements = (each for each in parts(block) if each.type in FUNCTION_DECLARATIONS | VARIABLES)
        functions = [each for statement in statements for each in declarations_in(statement) if each.kind == "function"]
        while new := [each.name for each in functions if each.name not in self._helpers and self._calls_in(each.core)]:
            self._helpers.update(new)

    def _read_tests(self, statement: Node, scope: _Scope) -> bool:
        """Add the tests that a statement defines. False if there are none."""
        expression = _expression_of(statement)
        if expression.type == "call_expression" and (self._defines_tests(expression) or _is_like_a_test(expression)):
            self._read_call(expression, scope)
        elif calls := self._calls_in(statement):
            inner = dataclasses.replace(scope, around=(*scope.around, *_without(statement, calls)), is_literal=False)
            for call in calls:
                self._read_call(call, inner)
        elif expression.type == "call_expression" and _may_define_tests(expression):
            self._add(expression, _label_of(expression), dataclasses.replace(scope, is_literal=False), None)
        else:
            return False
        return True

    def _read_call(self, call: Node, scope: _Scope) -> None:
        chain, arguments = chain_of(call), arguments_of(call)
        callback = next((each for each in map(bare, arguments[1:]) if each.type in FUNCTION_EXPRESSIONS), None)
        body = field(callback, "body")
        if chain[0] in self._helpers and not _is_like_a_test(call):
            self._add(call, _label_of(call), dataclasses.replace(scope, is_literal=False), None)
            return
        title = string_value(arguments[0])
        is_plain = title is not None and _TABLES.isdisjoint(chain) and chain[0] in _TESTS | _GROUPS
        modifiers = (*scope.modifiers, *(name for name in chain if name not in ("it", "test", "describe", "suite")))
        scope = dataclasses.replace(scope, modifiers=modifiers, is_literal=scope.is_literal and is_plain)
        title = " ".join(text_of(arguments[0]).strip("`").split()) if title is None else title
        is_a_group = chain[0] in _GROUPS or (chain[0] not in _TESTS and body is not None and self._calls_in(body))
        if not is_a_group or body is None:
            self._add(call, title, dataclasses.replace(scope, is_literal=scope.is_literal and not is_a_group), callback)
            return
        called = field(call, "function")
        heading = [each for each in (called, *arguments[1:]) if each and each.type != "identifier" and each != callback]
        inner = dataclasses.replace(scope, titles=(*scope.titles, title), around=(*scope.around, *heading))
        if body.type == "statement_block":
            self._read_block(body, inner)
        else:
            self._read_tests(body, inner)

    def _add(self, call: Node, title: str, scope: _Scope, body: Node | None) -> None:
        name = "::".join([*scope.titles, title])
        self._found.append((TestSpan(name, call, body, is_certain=scope.is_literal), scope))

    def _calls_in(self, root: Node) -> list[Node]:
        """The outermost calls below a node that define tests."""
        calls: list[Node] = []

        def take(node: Node) -> bool:
            if is_taken := node.type == "call_expression" and self._defines_tests(node):
                calls.append(node)
            return is_taken

        for _ in walk(root, skip=take):
            pass
        return sorted(calls, key=lambda call: call.start_byte)

    def _defines_tests(self, call: Node) -> bool:
        first, *rest = chain_of(call)
        is_known = first in _TESTS | _GROUPS and _MODIFIERS.issuperset(rest) and bool(arguments_of(call))
        return is_known or (first in self._helpers and not rest)


def _is_focused(scope: _Scope) -> bool:
    return not {"only", "fit", "fdescribe"}.isdisjoint(scope.modifiers)


def _expression_of(statement: Node) -> Node:
    node = bare(parts(statement)[0]) if statement.type == "expression_statement" else statement
    return bare(parts(node)[0]) if node.type == "await_expression" else node


def _is_like_a_test(call: Node) -> bool:
    """Whether it has a title and a function, as a call of `it` under another name has."""
    arguments = arguments_of(call)
    has_the_shape = len(arguments) > 1 and arguments[0].type in STRINGS
    has_a_function = any(argument.type in FUNCTION_EXPRESSIONS for argument in arguments)
    first, *rest = chain_of(call)
    is_named = first or re.search(r"\b(it|test|describe)\b", text_of(field(call, "function")))  # (a ? it : it.skip)
    return has_the_shape and has_a_function and bool(is_named) and _MODIFIERS.issuperset(rest)


def _may_define_tests(call: Node) -> bool:
    """Whether it looks like a call of an imported helper, such as `ruleTester.run("no-foo", rule, cases)`."""
    chain = chain_of(call)
    is_set_up = chain[0] in (*_RUNNER_OBJECTS, *_TESTS) or re.match(r"(?i)set|init|mock|use|configure", chain[-1])
    return not is_set_up and bool(arguments_of(call)) and any(map(_MAY_DEFINE_TESTS.search, chain))


def _label_of(call: Node) -> str:
    """A name for a call of a helper, such as `checkParser("dates")`."""
    first = next(iter(arguments_of(call)), None)
    is_short = first is not None and first.type in STRINGS | {"identifier"}
    return f"{'.'.join(chain_of(call))}({text_of(first)[:_LONGEST_LABEL] if is_short else ''})"


def _without(node: Node, calls: list[Node]) -> Iterator[Node]:
    """The largest parts of a node that hold none of the calls."""
    if not any(node.start_byte <= call.start_byte and call.end_byte <= node.end_byte for call in calls):
        yield node
    elif node not in calls:
        for part in parts(node):
            yield from _without(part, calls)
