"""Collecting the chains and strings in a piece of code."""

import ast
from collections.abc import Iterable

from redproof.languages.python.reach.outline import Symbol
from redproof.languages.python.syntax.module import (
    Definition,
    Import,
    imported_name,
    is_docstring,
    last_name,
)

LONGEST_STRING = 2000
_SKIPPED_FIELDS = frozenset({"ctx", "annotation", "returns", "type_params", "op", "ops", "type_comment"})
_LITERALS = ast.Constant | ast.JoinedStr | ast.List | ast.Dict | ast.Set | ast.Tuple | ast.ListComp | ast.DictComp


class References:
    """Collects the chains and strings in some code."""

    def __init__(self, imports: dict[str, list[str]]) -> None:
        self.imports = imports
        self.chains: set[str] = set()
        self.strings: list[str] = []
        self.keywords: set[str] = set()
        self.variables: dict[str, set[str]] = {}
        self.results: list[str] = []

    def visit_all(self, nodes: Iterable[object]) -> None:
        for node in nodes:
            if isinstance(node, ast.AST):
                self.visit(node)

    def visit(self, node: ast.AST) -> str:
        """Notes the node's references, and returns its own chain."""
        chain = self._chain(node)
        if chain not in ("?", ""):
            self.chains.add(chain)
        return chain

    def _chain(self, node: ast.AST) -> str:
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Store:
                self.variables.setdefault(node.id, set()).add("?")
                return ""
            return node.id
        if type(node) is ast.Constant:
            if type(node.value) is str and len(node.value) <= LONGEST_STRING:
                self.strings.append(node.value)
            return ""
        if type(node) is ast.Attribute:
            receiver = self._chain(node.value)
            return receiver and f"{receiver}.{node.attr}"
        if type(node) is ast.Call:
            return self._call(node)
        if type(node) is ast.Await:
            return self._chain(node.value)
        if not isinstance(node, ast.stmt | ast.arg | ast.withitem | ast.Yield) or not self._statement(node):
            for field in node._fields:
                if field not in _SKIPPED_FIELDS:
                    value = getattr(node, field, None)
                    self.visit_all(value if type(value) is list else (value,))
        return "" if isinstance(node, _LITERALS) else "?"

    def _call(self, node: ast.Call) -> str:
        callee = self._chain(node.func)
        self.visit_all(node.args)
        self.visit_all(keyword.value for keyword in node.keywords)
        self.keywords.update(keyword.arg or "" for keyword in node.keywords)
        if callee == "getattr" and len(node.args) > 1:
            texts = (part.value for part in ast.walk(node.args[1]) if isinstance(part, ast.Constant))
            start = next((str(text) for text in texts), "").partition("%")[0].partition("{")[0]
            name = (start if start.isidentifier() else "") + "*" * (not isinstance(node.args[1], ast.Constant))
            return f"{self._chain(node.args[0]) or '?'}.{name}"
        return f"{callee}()" if callee else "?"

    def _statement(self, node: ast.AST) -> bool:
        """Notes what a statement says of variables. True if nothing in it is left to visit."""
        if isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
            self.variables.setdefault(node.targets[0].id, set()).add(self.visit(node.value))
        elif isinstance(node, ast.Return | ast.Yield) and node.value:
            self.results.append(self.visit(node.value))
        elif isinstance(node, ast.arg):
            self.variables.setdefault(node.arg, set()).add(instance_of(node.annotation) or "?")
        elif isinstance(node, Import):
            _add_import(self.imports, node)
        elif isinstance(node, Definition):
            self.variables.setdefault(node.name, set()).add("?")
            return False
        else:
            return is_docstring(node)
        return True

    def expanded(self, chain: str, depth: int = 0) -> str:
        """The chain with its variable, if it starts with one, replaced by what that was given."""
        head = chain.partition(".")[0].partition("(")[0]
        values = self.variables.get(head)
        if values is None:
            return chain
        value = next(iter(values)) if len(values) == 1 and depth < 3 else "?"
        if value not in ("self", "?", "") and not value.startswith("@"):
            value = self.expanded(value, depth + 1)
        return value and value + chain[len(head) :]

    def fill(self, symbol: Symbol, local: bool) -> None:
        chains = {self.expanded(chain) for chain in self.chains} if local else self.chains
        symbol.refs = sorted({*symbol.refs, *chains} - {"", "?", "?()", "self"})
        symbol.keywords += " ".join(sorted(self.keywords))
        symbol.strings += "".join(f"\0{text}" for text in dict.fromkeys(self.strings))


def instance_of(annotation: ast.expr | None) -> str:
    """The chain of an instance of the one class that an annotation names, else ""."""
    if isinstance(annotation, ast.BinOp) and isinstance(annotation.right, ast.Constant):
        annotation = annotation.left
    if isinstance(annotation, ast.Subscript) and last_name(annotation) == "Optional":
        annotation = annotation.slice
    if isinstance(annotation, ast.Constant) and str(annotation.value).isidentifier() and annotation.value:
        return f"{annotation.value!s}()"
    return f"{ast.unparse(annotation)}()" if isinstance(annotation, ast.Name | ast.Attribute) else ""


def _add_import(imports: dict[str, list[str]], node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            entries = {imported_name(alias): module if alias.name == "*" else f"{module}:{alias.name}"}
        else:  # `import a.b` binds `a`, and loads `a.b`
            entries = {
                f"({alias.name})": alias.name,
                imported_name(alias): alias.name if alias.asname else imported_name(alias),
            }
        for name, target in entries.items():
            if target not in imports.setdefault(name, []):
                imports[name].append(target)
