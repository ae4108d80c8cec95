"""One file's symbols and what each refers to: all that the search for callers needs, small enough to cache.

A reference is a dotted chain such as `shop.Cart().total`. It starts with a global name, or with `self`,
`super()`, `@name` (a parameter, which may be a fixture), or `?` (a value of unknown type).
"""

import ast
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from redproof.model.change import MODULE
from redproof.source.fingerprint import is_typing_only
from redproof.source.statements import affected_names, is_export_list
from redproof.source.syntax import (
    Definition,
    Function,
    Import,
    Module,
    blocks,
    flatten,
    imported_name,
    is_docstring,
    last_name,
    parameters,
    qualify,
)

FORMAT = "outline 3"
LONGEST_STRING = 2000
_SKIPPED_FIELDS = frozenset({"ctx", "annotation", "returns", "type_params", "op", "ops", "type_comment"})
_LITERALS = ast.Constant | ast.JoinedStr | ast.List | ast.Dict | ast.Set | ast.Tuple | ast.ListComp | ast.DictComp


class Symbol(Struct, array_like=True):
    """`value` is the chain that gives a value, or a function's result. An `alias` is `import a as b`."""

    name: str
    kind: Literal["function", "class", "value", "alias", "module"]
    refs: list[str] = []
    strings: str = ""
    keywords: str = ""  # the names of the keyword arguments that it passes
    decorators: list[str] = []
    bases: list[str] = []
    value: str = ""
    fixture: str = ""
    autouse: bool = False
    has_doctest: bool = False
    is_abstract: bool = False

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]


class Outline(Struct, array_like=True):
    """`imports` maps a name to `module` or `module:attribute`; `*` holds the modules of star imports."""

    size: int
    parsed: bool = True
    for_windows: bool = False  # it cannot be imported anywhere else
    symbols: dict[str, Symbol] = {}
    imports: dict[str, list[str]] = {}
    words: dict[str, list[str]] = {}  # for each name in a chain, the symbols that hold it


class _References:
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
            self.variables.setdefault(node.arg, set()).add(_instance(node.annotation) or "?")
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


def _instance(annotation: ast.expr | None) -> str:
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


class _Builder:
    def __init__(self, size: int) -> None:
        self.outline = Outline(size, symbols={MODULE: Symbol(MODULE, "module")})

    def _symbol(self, name: str, kind: Literal["function", "class", "value", "alias"]) -> Symbol:
        return self.outline.symbols.setdefault(name, Symbol(name, kind))

    def scope(self, scope: str, body: list[ast.stmt]) -> None:
        own = self.outline.symbols[scope or MODULE]
        own.has_doctest = _has_doctest(body)
        as_script = {id(part) for guard in body if _is_main_guard(guard) for part in flatten([guard])}
        for statement in flatten(body):
            if isinstance(statement, Function):
                if not is_typing_only(statement):
                    self._function(scope, statement)
            elif isinstance(statement, ast.ClassDef):
                symbol = self._definition(qualify(scope, statement.name), "class", statement)
                found = _References(self.outline.imports)
                generic = (base.value if isinstance(base, ast.Subscript) else base for base in statement.bases)
                symbol.bases = [found.visit(base) for base in generic]
                found.visit_all(statement.keywords)
                found.fill(symbol, local=False)
                self.scope(symbol.name, statement.body)
            elif not is_export_list(statement):
                self._statement(
                    scope, statement, self._symbol("__main__", "value") if id(statement) in as_script else own
                )

    def _statement(self, scope: str, statement: ast.stmt, own: Symbol) -> None:
        found = _References(self.outline.imports)
        inner = {id(part) for block in blocks(statement) for part in block}
        if inner:
            found.visit_all(
                part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr | ast.withitem)
            )
        else:
            found.visit(statement)
        names = (
            set() if inner or isinstance(statement, Import) or own.name == "__main__" else affected_names([statement])
        )
        for name in names:
            if name in found.variables or qualify(scope, name) in self.outline.symbols:
                symbol = self._symbol(qualify(scope, name), "value")
                symbol.value = "?" if symbol.value else next(iter(found.variables.get(name, "?")))
                found.fill(symbol, local=False)
        if not (names and names <= found.variables.keys()):
            found.fill(own, local=False)

    def _definition(self, name: str, kind: Literal["function", "class"], node: Definition) -> Symbol:
        symbol, found = self._symbol(name, kind), _References(self.outline.imports)
        symbol.kind = kind
        symbol.decorators += [found.visit(decorator) for decorator in node.decorator_list]
        found.fill(symbol, local=False)
        return symbol

    def _function(self, scope: str, node: Function) -> None:
        symbol, found = self._definition(qualify(scope, node.name), "function", node), _References(self.outline.imports)
        defaults = _References(self.outline.imports)
        defaults.visit_all([*node.args.defaults, *node.args.kw_defaults])
        defaults.fill(symbol, local=False)
        given = _parametrized(node)
        for position, parameter in enumerate(parameters(node.args)):
            if scope and position == 0 and "staticmethod" not in symbol.decorators:
                found.variables[parameter.arg] = {"self"}
                continue
            chain = "?" if parameter.arg in given else f"@{parameter.arg}"
            found.chains.add(chain)
            found.variables[parameter.arg] = {_instance(parameter.annotation) or chain}
        found.visit_all(node.body)
        found.fill(symbol, local=True)
        results = {found.expanded(chain) for chain in found.results} - {""}
        symbol.value = _instance(node.returns) or (results.pop() if len(results) == 1 else "?")
        symbol.has_doctest = _has_doctest(node.body)
        symbol.is_abstract = bool(scope) and _is_abstract(node)
        for decorator in node.decorator_list:
            if last_name(decorator) in ("fixture", "yield_fixture"):
                options = {word.arg: getattr(word.value, "value", None) for word in getattr(decorator, "keywords", ())}
                symbol.fixture, symbol.autouse = str(options.get("name") or node.name), bool(options.get("autouse"))

    def finish(self) -> Outline:
        outline = self.outline
        for name, targets in outline.imports.items():
            originals = {target.partition(":")[2] for target in targets} - {name, ""}
            if originals and name not in outline.symbols:
                outline.symbols[name] = Symbol(name, "alias", refs=[f"={original}" for original in sorted(originals)])
        for symbol in outline.symbols.values():
            for word in {step.strip("@=()") for chain in symbol.refs for step in chain.split(".")}:
                outline.words.setdefault(word, []).append(symbol.name)
        return outline


def _parametrized(node: Function) -> set[str]:
    """The parameters that `parametrize` gives directly, which are therefore no fixtures."""
    marks = (part for part in node.decorator_list if isinstance(part, ast.Call) and last_name(part) == "parametrize")
    direct = (mark.args[0] for mark in marks if mark.args and not any(word.arg == "indirect" for word in mark.keywords))
    texts = (str(part.value) for names in direct for part in ast.walk(names) if isinstance(part, ast.Constant))
    return {name.strip() for text in texts for name in text.split(",")}


def _is_abstract(node: Function) -> bool:
    last = node.body[-1]
    refuses = isinstance(last, ast.Raise) and last.exc is not None and last_name(last.exc) == "NotImplementedError"
    is_marked = any(last_name(decorator) == "abstractmethod" for decorator in node.decorator_list)
    return is_marked or (refuses and all(map(is_docstring, node.body[:-1])))


def _has_doctest(body: list[ast.stmt]) -> bool:
    return bool(body) and is_docstring(body[0]) and ">>>" in getattr(body[0].value, "value", "")


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and isinstance(node.test, ast.Compare) and last_name(node.test.left) == "__name__"


def _needs_windows(node: ast.stmt) -> bool:
    if isinstance(node, Import):
        names = {alias.name for alias in node.names} | {getattr(node, "module", None)}
        return not names.isdisjoint({"msvcrt", "winreg", "_winapi", "win32api", "winsound", "windll"})
    return isinstance(node, ast.Assert) and ast.unparse(node.test) in ("sys.platform == 'win32'", "os.name == 'nt'")


def outline_of(module: Module | None, size: int) -> Outline:
    builder = _Builder(size)
    try:
        if module:
            builder.scope("", module.tree.body)
            builder.outline.for_windows = any(map(_needs_windows, module.tree.body))
            return builder.finish()
    except RecursionError:
        pass
    return Outline(size, parsed=False, symbols={MODULE: Symbol(MODULE, "module")})
