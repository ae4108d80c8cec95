"""Collects the chains and strings in a piece of code. `outline` explains chains.

    cart = Cart()
    cart.add("pear", count=2)

This code has the chains `Cart()` and `cart.add()`, the string "pear" and the keyword `count`. In a function, a variable
gives way to its value, so the second chain is stored as `Cart().add()`.
"""

import ast
from collections.abc import Iterable

from redproof.languages.python.reach.outline import Symbol, words_in
from redproof.languages.python.syntax.module import DefinitionNode, Import, imported_name, is_docstring, last_name
from redproof.languages.python.syntax.parser import unparse

_LONGEST_STRING = 2000
_MOST_EXPANSIONS = 3  # how far a variable is followed through other variables
_SKIPPED_FIELDS = frozenset({"ctx", "annotation", "returns", "type_params", "op", "ops", "type_comment"})
_LITERALS = ast.Constant | ast.JoinedStr | ast.List | ast.Dict | ast.Set | ast.Tuple | ast.ListComp | ast.DictComp
_TYPE_ARGUMENTS = {"isinstance": 1, "issubclass": 1, "cast": 0, "typing.cast": 0}  # by position
_MATCHES_BY_TYPE = ast.ExceptHandler | ast.MatchClass
_MAY_BIND_OR_RETURN = ast.stmt | ast.arg | ast.withitem | ast.Yield


class ReferenceCollector:
    """Visits code and notes what it refers to. Imports that it meets are added to `imports`, the outline's table."""

    def __init__(self, imports: dict[str, list[str]]) -> None:
        self.imports = imports
        self.chains: set[str] = set()
        self.types: set[str] = set()  # the chains that stand where a type is asked for, and is not called
        self.annotations: set[str] = set()
        self.strings: list[str] = []
        self.keywords: set[str] = set()
        self.variables: dict[str, set[str]] = {}  # the chains that each variable is given
        self.results: list[str] = []  # the chains that are returned or yielded

    def visit_all(self, nodes: Iterable[object]) -> None:
        for node in nodes:
            if isinstance(node, ast.AST):
                self.visit(node)

    def visit(self, node: ast.AST) -> str:
        """Notes the node's references, and returns its own chain: "" for a literal, "?" for a value of unknown type."""
        chain = self._chain(node)
        if chain not in ("?", ""):
            self.chains.add(chain)
        return chain

    def _chain(self, node: ast.AST) -> str:
        """Like `visit`, but does not note the node's own chain, which may be only the start of a longer one."""
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Store:
                self.variables.setdefault(node.id, set()).add("?")
                return ""
            return node.id
        if type(node) is ast.Constant:
            if type(node.value) is str and len(node.value) <= _LONGEST_STRING:
                self.strings.append(node.value)
            return ""
        if type(node) is ast.Attribute:
            receiver = self._chain(node.value)
            return f"{receiver}.{node.attr}" if receiver else ""
        if type(node) is ast.Call:
            return self._chain_of_call(node)
        if type(node) is ast.Await:
            return self._chain(node.value)
        if isinstance(node, _MATCHES_BY_TYPE):
            self._visit_type_match(node)
        elif not (isinstance(node, _MAY_BIND_OR_RETURN) and self._note_statement(node)):
            self.visit_all(_children(node))
        return "" if isinstance(node, _LITERALS) else "?"

    def _chain_of_call(self, node: ast.Call) -> str:
        callee = self._chain(node.func)
        type_position = _TYPE_ARGUMENTS.get(callee)
        for position, argument in enumerate(node.args):
            if position == type_position:
                self._visit_type(argument)
            else:
                self.visit(argument)
        self.visit_all(keyword.value for keyword in node.keywords)
        self.keywords.update(keyword.arg or "" for keyword in node.keywords)
        if callee == "getattr" and len(node.args) > 1:
            receiver = self._chain(node.args[0]) or "?"
            return f"{receiver}.{_looked_up_name(node.args[1])}"
        return f"{callee}()" if callee else "?"

    def _visit_type(self, node: ast.expr | None) -> None:
        """Like `visit`, for code that stands for a type. Whatever it calls to get that type is an ordinary use."""
        outer_chains, self.chains = self.chains, set()
        self.visit_all([node])
        calls = {chain for chain in self.chains if "()" in chain}
        self.types |= self.chains - calls
        self.chains = outer_chains
        self.chains |= calls

    def _visit_type_match(self, node: ast.ExceptHandler | ast.MatchClass) -> None:
        matched = node.type if isinstance(node, ast.ExceptHandler) else node.cls
        self._visit_type(matched)
        self.visit_all(child for child in _children(node) if child is not matched)

    def annotated(self, annotation: ast.expr | None) -> str:
        """Notes a parameter's annotation, and returns the chain for the parameter's value, or ""."""
        if chain := instance_of(annotation):
            self.annotations.add(chain)
        return chain

    def _note_statement(self, node: ast.AST) -> bool:
        """Notes what a statement binds or returns. True if nothing in it is left to visit."""
        if isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
            self.variables.setdefault(node.targets[0].id, set()).add(self.visit(node.value))
        elif isinstance(node, ast.Return | ast.Yield) and node.value:
            self.results.append(self.visit(node.value))
        elif isinstance(node, ast.arg):
            self.variables.setdefault(node.arg, set()).add(self.annotated(node.annotation) or "?")
        elif isinstance(node, Import):
            _add_import(self.imports, node)
        elif isinstance(node, DefinitionNode):
            self.variables.setdefault(node.name, set()).add("?")
            return False
        else:
            return is_docstring(node)
        return True

    def expanded(self, chain: str, depth: int = 0) -> str:
        """The chain with its leading variable replaced by its value, or by `?` if the variable has several."""
        head = chain.partition(".")[0].partition("(")[0]
        values = self.variables.get(head)
        if values is None:
            return chain
        value = next(iter(values)) if len(values) == 1 and depth < _MOST_EXPANSIONS else "?"
        if value not in ("self", "?", "") and not value.startswith("@"):
            value = self.expanded(value, depth + 1)
        return value + chain[len(head) :] if value else ""

    def add_to(self, symbol: Symbol, expand_variables: bool = False) -> None:
        """Adds what has been collected to a symbol. Only a function's variables are expanded; others are symbols."""
        if self.types or self.annotations or symbol.types:
            used = words_in(self.chains) | words_in(symbol.refs).difference(symbol.types)
            symbol.types = sorted(words_in([*symbol.types, *self.types, *self.annotations]) - used)
        chains = self.chains | self.types
        if expand_variables:
            chains = {self.expanded(chain) for chain in chains}
        symbol.refs = sorted({*symbol.refs, *chains} - {"", "?", "?()", "self"})
        symbol.keywords += " ".join(sorted(self.keywords))
        symbol.strings += "".join(f"\0{text}" for text in dict.fromkeys(self.strings))


def _children(node: ast.AST) -> list[object]:
    """The values of a node's fields, without annotations: those name types, and run none of their code."""
    children: list[object] = []
    for field in node._fields:
        if field not in _SKIPPED_FIELDS:
            value = getattr(node, field, None)
            if type(value) is list:
                children += value
            else:
                children.append(value)
    return children


def _looked_up_name(argument: ast.expr) -> str:
    """The name that `getattr` is asked for: `total` for "total", `visit_*` for "visit_%s" % kind, `*` for `name`."""
    texts = (str(part.value) for part in ast.walk(argument) if isinstance(part, ast.Constant))
    prefix = next(texts, "").partition("%")[0].partition("{")[0]
    if not prefix.isidentifier():
        prefix = ""
    return prefix if isinstance(argument, ast.Constant) else f"{prefix}*"


def instance_of(annotation: ast.expr | None) -> str:
    """The chain `Cart()` for the annotation `Cart`, `"Cart"`, `Cart | None` or `Optional[Cart]`; else ""."""
    if isinstance(annotation, ast.BinOp) and isinstance(annotation.right, ast.Constant):
        annotation = annotation.left
    if isinstance(annotation, ast.Subscript) and last_name(annotation) == "Optional":
        annotation = annotation.slice
    if isinstance(annotation, ast.Constant) and str(annotation.value).isidentifier() and annotation.value:
        return f"{annotation.value!s}()"
    return f"{unparse(annotation)}()" if isinstance(annotation, ast.Name | ast.Attribute) else ""


def _add_import(imports: dict[str, list[str]], node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = node.level * "." + (node.module or "")
            entries = {imported_name(alias): module if alias.name == "*" else f"{module}:{alias.name}"}
        else:  # `import a.b` binds `a`. It also loads `a.b`, which is noted under "(a.b)", a name that no code can use.
            entries = {
                f"({alias.name})": alias.name,
                imported_name(alias): alias.name if alias.asname else imported_name(alias),
            }
        for name, target in entries.items():
            if target not in imports.setdefault(name, []):
                imports[name].append(target)
