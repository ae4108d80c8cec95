"""A copy of some code in which each name says what it stands for, with the base's names turned into the head's.

    def fee(n):                             def fee(n@1):
        return len(n) * RATE + tax.due(n)       return len(n@1) * shop/fee.py::RATE + shop/tax.py::due(n@1)

The number after a local variable is the depth of its scope. So equal copies also agree on which names are local.
"""

import ast
import builtins
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from redproof.languages.python.changes.origins import Origin, Origins, source_of
from redproof.languages.python.changes.routine.check_renames import PLAIN_DECORATORS
from redproof.languages.python.changes.routine.guess_renames import Renames
from redproof.languages.python.changes.scopes import GLOBAL, MEMBER, variable_depths, variable_of, variables_bound
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.module import DefinitionNode, Function, Import, Module, decorator_names, last_name

_MODULE_LOGGER = re.compile(r"^(\w+) = (?:\w+\.)?get_?[Ll]ogger\(__name__\)$", re.MULTILINE)


class Naming(NamedTuple):
    """How the names of one side are put. The head's side has no renames."""

    origins: Origins
    follows_imports: bool  # only if something moved or was renamed, since that reads more files
    renamed_places: Collection[SymbolId]  # this side's top-level definitions that have another name or place
    renames: Renames
    keywords: Mapping[str, Mapping[str, str]]  # by callee


def word_of(node: ast.AST) -> str:
    """Like `last_name`, for a node of a canonical copy: `due` for `shop/tax.py::due`, and `n` for `n@1`."""
    return re.split("[:.]", last_name(node))[-1].partition("@")[0]


def module_loggers(module: Module) -> list[str]:
    """`log` for `log = logging.getLogger(__name__)`. Code that moves takes its new module's logger."""
    return _MODULE_LOGGER.findall(module.text)


def identity_of(naming: Naming, path: str, name: str) -> str:
    """What a global name of the file stands for, as text that is equal on both sides for one thing."""
    origins, names = naming.origins, naming.origins.globals_of(path)
    if naming.follows_imports:
        return _identity(naming, origins.of_name(path, name), is_live=name in names.defined)
    if name in names.defined:
        return SymbolId(path, name).id
    if sources := names.imported.get(name):
        return "|".join(sorted(sources))
    return name if hasattr(builtins, name) and "*" not in names.imported else f"unknown:{name}"


def _identity(naming: Naming, origin: Origin, is_live: bool) -> str:
    """`is_live` says that the use sees later assignments, which `from config import DEBUG` does not."""
    path, name = origin.key
    if origin.kind == "outside":
        return name
    if origin.kind == "missing":
        return name if hasattr(builtins, name) and not name.startswith("__") else f"missing:{origin.key.id}"
    module = naming.origins.module(path) if name else None
    if module and "ogger(__name__)" in module.text and name in module_loggers(module):
        return "module:logger"
    is_a_stale_copy = not is_live and name and name in naming.origins.globals_of(path).rebound
    return f"{'copy:' if is_a_stale_copy else ''}{naming.renames.in_head(origin.key).id}"


def canonical(naming: Naming, path: str, scope: str, code: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Copies of statements that stand in a scope of the file. The names of the outermost definitions are left out."""
    module = naming.origins.module(path)
    assert module
    members = None
    if scope and code:
        members = variables_bound(node for node in module.scopes[scope] if node.lineno < code[0].lineno)
    copies: list[ast.stmt] = _Copier(naming, path, variable_depths(code, members)).copy(list(code))
    for statement in copies:
        if isinstance(statement, DefinitionNode):
            statement.name = ""
    return copies


class _Copier:
    def __init__(self, naming: Naming, path: str, depths: dict[ast.AST, int]) -> None:
        self.naming, self.path, self.depths = naming, path, depths

    def copy(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.copy(part) for part in node]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.Name | ast.Attribute) and (identity := self._identity_of(node)):
            return ast.Name(identity, node.ctx)
        if isinstance(node, Import):
            return ast.Import([self._alias(node, alias) for alias in node.names])
        if isinstance(node, ast.Global | ast.Nonlocal):  # the variables themselves now say so
            return ast.Pass()
        result = type(node)(**{name: self.copy(value) for name, value in ast.iter_fields(node)})
        self._respell(node, result)
        return result

    def _respell(self, node: ast.AST, result: Any) -> None:
        if isinstance(node, ast.Attribute) and not self._is_from_a_library(node.value):
            result.attr = self.naming.renames.members.get(node.attr, node.attr)
        elif isinstance(node, ast.Call):
            self._respell_call(node, result)
        elif isinstance(node, ast.arg):
            result.arg = self._variable(node)
        elif (isinstance(node, ast.ExceptHandler) and node.name) or (
            isinstance(node, Function) and decorator_names(node) <= PLAIN_DECORATORS and self.depths[node] > GLOBAL
        ):
            result.name = self._variable(node)

    def _respell_call(self, node: ast.Call, result: ast.Call) -> None:
        callee = last_name(node)
        renamed = self.naming.keywords.get(callee, {})
        for keyword in result.keywords:
            keyword.arg = renamed.get(keyword.arg or "", keyword.arg)
        if callee in ("getLogger", "get_logger") and list(map(last_name, node.args)) == ["__name__"]:
            result.args = [ast.Name("__name__", ast.Load())]

    def _variable(self, node: ast.AST) -> str:
        name, depth = variable_of(node) or "", self.depths.get(node, GLOBAL)
        if depth == MEMBER:
            return f"member:{self.naming.renames.members.get(name, name)}"
        return f"{name}@{depth}" if depth else identity_of(self.naming, self.path, name)

    def _identity_of(self, node: ast.Name | ast.Attribute) -> str | None:
        if isinstance(node, ast.Name):
            return self._variable(node)
        if not self.naming.follows_imports or not isinstance(node.ctx, ast.Load):
            return None
        origin = self.naming.origins.of_expression(self.path, node, self.depths)
        if origin is None or self._is_a_value_left_in_place(origin):
            return None
        return _identity(self.naming, origin, is_live=True)

    def _is_a_value_left_in_place(self, origin: Origin) -> bool:
        """`config.DEBUG` stays an attribute, since other modules may assign it. Then a bare `DEBUG` is not the same."""
        path, name = origin.key
        module = self.naming.origins.module(path) if origin.kind == "definition" else None
        if module is None or name in module.functions or name in module.classes:
            return False
        return origin.key not in self.naming.renamed_places

    def _is_from_a_library(self, node: ast.AST) -> bool:
        """Whether it is such as `os.path` or `requests.get(url)`, whose attributes are not the project's to rename."""
        if not self.naming.renames.members:
            return False
        while isinstance(node, ast.Attribute | ast.Call):
            node = node.value if isinstance(node, ast.Attribute) else node.func
        origin = self.naming.origins.of_expression(self.path, node, self.depths)
        return origin is not None and origin.kind == "outside"

    def _alias(self, statement: Import, alias: ast.alias) -> ast.alias:
        source = source_of(statement, alias)
        if self.naming.follows_imports:
            source = _identity(self.naming, self.naming.origins.of_import(self.path, source), is_live=True)
        binds_the_package = isinstance(statement, ast.Import) and "." in alias.name and not alias.asname
        return ast.alias(f"package of {source}" if binds_the_package else source, self._variable(alias))
