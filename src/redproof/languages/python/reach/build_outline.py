"""Making a file's outline."""

import ast
from typing import Literal

from redproof.languages.python.reach.outline import Outline, Symbol
from redproof.languages.python.reach.references import References, instance_of
from redproof.languages.python.syntax.fingerprint import is_typing_only
from redproof.languages.python.syntax.module import (
    Definition,
    Function,
    Import,
    Module,
    blocks,
    flatten,
    is_docstring,
    last_name,
    parameters,
    qualify,
)
from redproof.languages.python.syntax.statements import affected_names, is_export_list
from redproof.model.change import MODULE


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
                found = References(self.outline.imports)
                generic = (base.value if isinstance(base, ast.Subscript) else base for base in statement.bases)
                symbol.bases = [found.visit(base) for base in generic]
                found.visit_all(statement.keywords)
                symbol.has_metaclass = any(
                    word.arg == "metaclass" and last_name(word.value) != "ABCMeta" for word in statement.keywords
                )
                found.fill(symbol, local=False)
                self.scope(symbol.name, statement.body)
            elif not is_export_list(statement):
                self._statement(
                    scope, statement, self._symbol("__main__", "value") if id(statement) in as_script else own
                )

    def _statement(self, scope: str, statement: ast.stmt, own: Symbol) -> None:
        found = References(self.outline.imports)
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
        symbol, found = self._symbol(name, kind), References(self.outline.imports)
        symbol.kind = kind
        symbol.decorators += [found.visit(decorator) for decorator in node.decorator_list]
        found.fill(symbol, local=False)
        return symbol

    def _function(self, scope: str, node: Function) -> None:
        symbol, found = self._definition(qualify(scope, node.name), "function", node), References(self.outline.imports)
        defaults = References(self.outline.imports)
        defaults.visit_all([*node.args.defaults, *node.args.kw_defaults])
        defaults.fill(symbol, local=False)
        given = _parametrized(node)
        for position, parameter in enumerate(parameters(node.args)):
            if scope and position == 0 and "staticmethod" not in symbol.decorators:
                found.variables[parameter.arg] = {"self"}
                continue
            chain = "?" if parameter.arg in given else f"@{parameter.arg}"
            found.chains.add(chain)
            found.variables[parameter.arg] = {instance_of(parameter.annotation) or chain}
        found.visit_all(node.body)
        found.fill(symbol, local=True)
        results = {found.expanded(chain) for chain in found.results} - {""}
        symbol.value = instance_of(node.returns) or (results.pop() if len(results) == 1 else "?")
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
