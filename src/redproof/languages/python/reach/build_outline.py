"""Makes a file's outline: sorts its code into symbols, and notes what each refers to.

    RATE = load_rate()              the value `RATE`
    register(RATE)                  `<module>`, which holds the statements that define nothing
    class Cart(Base):               the class `Cart`
        def total(self): ...        the function `Cart.total`
    if __name__ == "__main__":      `__main__`, which an import does not run
        main()

Functions and classes inside a function are part of that function.
"""

import ast
from typing import Literal

from redproof.languages.python.reach.outline import MAIN_BLOCK, ModuleOutline, Symbol, words_in
from redproof.languages.python.reach.references import ReferenceCollector, instance_of
from redproof.languages.python.syntax.fingerprint import is_typing_only
from redproof.languages.python.syntax.module import (
    DefinitionNode,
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
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.syntax.statements import affected_names, is_export_list
from redproof.model.change import MODULE

_WINDOWS_MODULES = frozenset({"msvcrt", "winreg", "_winapi", "win32api", "winsound", "windll"})


def outline_of(module: Module | None, size: int) -> ModuleOutline:
    """A module's outline. One that could not be parsed, or is nested too deeply, gets an empty one that says so."""
    builder = _OutlineBuilder(size)
    try:
        if module:
            builder.add_scope("", module.tree.body)
            builder.outline.for_windows = any(map(_needs_windows, module.tree.body))
            builder.add_aliases()
            builder.index_words()
            return builder.outline
    except RecursionError:
        pass
    return ModuleOutline(size, parsed=False, symbols={MODULE: Symbol(MODULE, "module")})


class _OutlineBuilder:
    def __init__(self, size: int) -> None:
        self.outline = ModuleOutline(size, symbols={MODULE: Symbol(MODULE, "module")})

    def _symbol(self, name: str, kind: Literal["function", "class", "value", "alias"]) -> Symbol:
        return self.outline.symbols.setdefault(name, Symbol(name, kind))

    def _collector(self) -> ReferenceCollector:
        return ReferenceCollector(self.outline.imports)

    def add_scope(self, scope: str, body: list[ast.stmt]) -> None:
        """Adds the body of a class, or of the module if `scope` is ""."""
        scope_symbol = self.outline.symbols[scope or MODULE]
        scope_symbol.has_doctest = _has_doctest(body)
        in_main_block = set(flatten(filter(_is_main_guard, body)))
        for statement in flatten(body):
            if isinstance(statement, Function):
                if not is_typing_only(statement):
                    self._add_function(scope, statement)
            elif isinstance(statement, ast.ClassDef):
                self._add_class(scope, statement)
            elif not is_export_list(statement):
                holder = self._symbol(MAIN_BLOCK, "value") if statement in in_main_block else scope_symbol
                self._add_statement(scope, statement, holder)

    def _add_statement(self, scope: str, statement: ast.stmt, holder: Symbol) -> None:
        """Adds a statement to the variables that it sets or alters. Unless it only assigns, `holder` gets it too."""
        collector = self._collector()
        if any(blocks(statement)):  # only the header of an `if` or a loop; the statements inside come one by one
            children = ast.iter_child_nodes(statement)
            collector.visit_all(child for child in children if isinstance(child, ast.expr | ast.withitem))
            collector.add_to(holder)
            return
        collector.visit(statement)
        names = set() if isinstance(statement, Import) or holder.name == MAIN_BLOCK else affected_names([statement])
        for name in names:
            if name in collector.variables or qualify(scope, name) in self.outline.symbols:
                variable = self._symbol(qualify(scope, name), "value")
                variable.value = "?" if variable.value else next(iter(collector.variables.get(name, "?")))
                collector.add_to(variable)
        only_assigns = bool(names) and names <= collector.variables.keys()
        if not only_assigns:
            collector.add_to(holder)

    def _add_definition(self, name: str, kind: Literal["function", "class"], node: DefinitionNode) -> Symbol:
        """Adds what functions and classes have in common: a symbol with its decorators."""
        symbol, collector = self._symbol(name, kind), self._collector()
        symbol.kind = kind
        symbol.decorators += [collector.visit(decorator) for decorator in node.decorator_list]
        collector.add_to(symbol)
        return symbol

    def _add_class(self, scope: str, node: ast.ClassDef) -> None:
        symbol, collector = self._add_definition(qualify(scope, node.name), "class", node), self._collector()
        without_type_arguments = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
        symbol.bases = [collector.visit(base) for base in without_type_arguments]
        collector.visit_all(node.keywords)
        symbol.has_metaclass = any(
            keyword.arg == "metaclass" and last_name(keyword.value) != "ABCMeta" for keyword in node.keywords
        )
        collector.add_to(symbol)
        self.add_scope(symbol.name, node.body)

    def _add_function(self, scope: str, node: Function) -> None:
        symbol = self._add_definition(qualify(scope, node.name), "function", node)
        defaults = self._collector()
        defaults.visit_all([*node.args.defaults, *node.args.kw_defaults])
        defaults.add_to(symbol)
        body = self._collector()
        _bind_parameters(body, node, takes_self=bool(scope) and "staticmethod" not in symbol.decorators)
        body.visit_all(node.body)
        body.add_to(symbol, expand_variables=True)
        results = {body.expanded(chain) for chain in body.results} - {""}
        symbol.value = instance_of(node.returns) or (results.pop() if len(results) == 1 else "?")
        symbol.has_doctest = _has_doctest(node.body)
        symbol.is_abstract = bool(scope) and _is_abstract(node)
        _note_if_fixture(symbol, node)

    def add_aliases(self) -> None:
        """Makes a symbol of each `from a import b as c`, because the users of `b` then spell only `c`."""
        for name, targets in self.outline.imports.items():
            originals = {target.partition(":")[2] for target in targets} - {name, ""}
            if originals and name not in self.outline.symbols:
                refs = [f"={original}" for original in sorted(originals)]
                self.outline.symbols[name] = Symbol(name, "alias", refs=refs)

    def index_words(self) -> None:
        for symbol in self.outline.symbols.values():
            for word in words_in(symbol.refs):
                self.outline.words.setdefault(word, []).append(symbol.name)


def _bind_parameters(collector: ReferenceCollector, node: Function, takes_self: bool) -> None:
    """Says what each parameter stands for: `self`, an instance of its annotation, or a possible fixture."""
    parametrized = _parametrized(node)
    for position, parameter in enumerate(parameters(node.args)):
        if takes_self and position == 0:
            collector.variables[parameter.arg] = {"self"}
            continue
        chain = "?" if parameter.arg in parametrized else f"@{parameter.arg}"
        collector.chains.add(chain)
        collector.variables[parameter.arg] = {collector.annotated(parameter.annotation) or chain}


def _parametrized(node: Function) -> set[str]:
    """The parameters that `parametrize` gives directly, which are therefore no fixtures."""
    marks = (part for part in node.decorator_list if isinstance(part, ast.Call) and last_name(part) == "parametrize")
    direct = (mark.args[0] for mark in marks if mark.args and not any(word.arg == "indirect" for word in mark.keywords))
    texts = (str(part.value) for names in direct for part in ast.walk(names) if isinstance(part, ast.Constant))
    return {name.strip() for text in texts for name in text.split(",")}


def _note_if_fixture(symbol: Symbol, node: Function) -> None:
    for decorator in node.decorator_list:
        if last_name(decorator) in ("fixture", "yield_fixture"):
            keywords = getattr(decorator, "keywords", ())
            options = {keyword.arg: getattr(keyword.value, "value", None) for keyword in keywords}
            symbol.fixture = str(options.get("name") or node.name)
            symbol.autouse = bool(options.get("autouse"))


def _is_abstract(node: Function) -> bool:
    """Whether it is marked as abstract, or does nothing but raise `NotImplementedError`."""
    last = node.body[-1]
    refuses = isinstance(last, ast.Raise) and last.exc is not None and last_name(last.exc) == "NotImplementedError"
    is_marked = any(last_name(decorator) == "abstractmethod" for decorator in node.decorator_list)
    return is_marked or (refuses and all(map(is_docstring, node.body[:-1])))


def _has_doctest(body: list[ast.stmt]) -> bool:
    return bool(body) and is_docstring(body[0]) and ">>>" in getattr(body[0].value, "value", "")


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and isinstance(node.test, ast.Compare) and last_name(node.test.left) == "__name__"


def _needs_windows(node: ast.stmt) -> bool:
    """Whether this top-level statement fails on any other platform."""
    if isinstance(node, Import):
        names = {alias.name for alias in node.names} | {getattr(node, "module", None)}
        return not names.isdisjoint(_WINDOWS_MODULES)
    return isinstance(node, ast.Assert) and unparse(node.test) in ("sys.platform == 'win32'", "os.name == 'nt'")
