"""What the shared code has to be told of a language's syntax. The defaults suit the languages that look like C."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from tree_sitter import Language, Node, Parser

from redproof.languages.treesitter.nodes import parts, source_of, text_of, walk
from redproof.languages.treesitter.outline import Declaration, Import, Outline
from redproof.model.observation import SideName


class Grammar(ABC):
    """A language's syntax. It holds no state. The sets hold types of nodes."""

    suffixes: tuple[str, ...]

    blocks: frozenset[str]  # lists of statements in braces
    statements: frozenset[str]  # all that can be a changed statement, with the clauses of a `switch`
    droppable: frozenset[str]  # the statements that a mutant may leave out: calls, assignments, `break`
    conditionals: frozenset[str]  # what decides by its field `condition` whether something runs
    loops: frozenset[str]
    exits: frozenset[str]  # `return`, `continue`, `break`
    names: frozenset[str]  # identifiers of any kind
    numbers: frozenset[str]
    strings: frozenset[str]
    calls: frozenset[str] = frozenset({"call_expression"})
    types: frozenset[str] = frozenset()  # what has no effect when the code runs, such as an annotation
    wrappers: frozenset[str] = frozenset({"parenthesized_expression"})  # they mean the same as their first part
    punctuation: frozenset[str] = frozenset({",", ";", "(", ")", '"', "'", "\n"})  # tokens that a formatter may alter

    # Each of these is matched against the whole of what a call calls, such as `console.log`.
    logging_call: re.Pattern[str]
    message_call: re.Pattern[str]  # its strings are wording: `errors.New`, `Error`
    harmful_call: re.Pattern[str]  # it deletes files, starts a process or sends data
    tuning_call: re.Pattern[str]  # its numbers only tune speed: `setTimeout`
    display_function: re.Pattern[str] = re.compile(r"(?!)")  # the name of one that only serves debugging
    pragma: re.Pattern[str] = re.compile(r"pragma: no (?:cover|mutate)")

    # Reading

    @abstractmethod
    def language_for(self, path: str) -> Language:
        """The tree-sitter grammar that parses this file."""

    def parse(self, path: str, content: bytes) -> Node:
        return Parser(self.language_for(path)).parse(content).root_node

    @abstractmethod
    def outline(self, path: str, root: Node, is_test_side: bool) -> Outline:
        """The parts of a file that parsed. Only a file on the test side has tests."""

    @abstractmethod
    def is_check(self, node: Node) -> bool:
        """Whether the node is a whole check in a test: `expect(a).toBe(1)`, or an `if` that reports a failure."""

    def claim_of(self, check: Node) -> Sequence[Node]:
        """The parts of a check that say what must hold, without its message."""
        return [check]

    def is_ignored(self, node: Node) -> bool:
        """Whether the node makes no difference to what the code does."""
        return node.is_extra or node.type in (self.types if node.is_named else self.punctuation)

    def leaf(self, node: Node) -> bytes:
        """The text of a token, as it is compared."""
        return source_of(node).replace(b"\r\n", b"\n")

    def is_body(self, node: Node) -> bool:
        """Whether the node is no part of the header of the statement around it."""
        return node.type in self.blocks or node.type in self.statements

    def is_statement(self, node: Node) -> bool:
        return node.type in self.statements

    def is_exit(self, node: Node) -> bool:
        """Whether the statement keeps those after it from running."""
        return node.type in self.exits

    def alters_behaviour(self, old: Declaration, new: Declaration) -> bool:
        """Whether an edit to a type or an export needs a test after all."""
        return False

    def callee(self, node: Node) -> str:
        """What a call calls, as in `console.log`. "" for any other node."""
        if node.type not in self.calls:
            return ""
        called = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        return "".join(text_of(called).split())

    def returned(self, statement: Node) -> Sequence[Node]:
        """The values that a statement returns."""
        return parts(statement) if statement.type == "return_statement" else []

    def is_incidental(self, node: Node) -> bool:
        """Whether no test should have to hold this expression, so that it gets no mutant."""
        return False

    # Writing

    @abstractmethod
    def empty_body(self, function: Declaration, side: SideName) -> bytes:
        """A body that does nothing, in the way that this kind of stubs asks for."""

    def put_back(self, old: Declaration, new: Declaration) -> bytes | None:
        """What takes the place of the new core, so that it does what the old one did. None leaves it as it is."""
        return source_of(old.core)

    def standalone(self, declaration: Declaration) -> bytes:
        """The declaration as it can be added to the end of a file, or of its class."""
        return source_of(declaration.node)

    def with_imports(self, imports: Sequence[Import]) -> bytes:
        """The text that adds these imports at `Outline.imports_at`."""
        return b"".join(each.statement + b"\n" for each in imports)

    def tidied(self, path: str, original: bytes, rewritten: bytes) -> bytes:
        """A rewritten file without what the compiler would now refuse, such as an unused import."""
        return rewritten

    def dropped(self, statement: Node) -> bytes | None:
        """What takes the place of a statement that is left out. None if the rest cannot do without it."""
        return b";"

    def in_place_of(self, expression: Node, value: bytes) -> bytes:
        """The text that gives `true`, `false` or a part of the expression in place of the whole."""
        return value

    def other_results(self, value: Node) -> Iterable[bytes]:
        """What a mutant may return in place of this value, which is neither a condition nor a plain literal."""
        return ()

    # What follows from the above

    def unwrapped(self, node: Node) -> Node:
        while node.type in self.wrappers and (inner := [part for part in parts(node) if not self.is_ignored(part)]):
            node = inner[0]
        return node

    def tokens(self, root: Node, mask: Callable[[Node], bool] | None = None) -> Iterator[bytes]:
        """The code's structure and words, without comments, formatting and types. A masked part is only a `?`."""
        stack: list[Node | None] = [root]
        while stack:
            node = stack.pop()
            if node is None:
                yield b")"
                continue
            node = self.unwrapped(node)
            if mask and node != root and mask(node):
                yield b"?"
            elif node.child_count:
                yield b"(" + node.type.encode()
                stack += [None, *(child for child in reversed(node.children) if not self.is_ignored(child))]
            else:
                yield b"'" + self.leaf(node)

    def fingerprint(self, node: Node | None, mask: Callable[[Node], bool] | None = None) -> str:
        """A digest that is equal for code which differs only in comments, formatting and types."""
        return hashlib.sha256(b"\0".join(self.tokens(node, mask) if node else ())).hexdigest()[:16]

    def words_in(self, node: Node) -> set[str]:
        return {text_of(part) for part in walk(node) if part.type in self.names}

    def is_literal(self, node: Node) -> bool:
        return node.type in self.numbers or node.type in self.strings or node.type in ("true", "false")
