"""Where a global name or an import comes from, and whether it exists at all.

    from shop import total      the definition `shop/cart.py::total`, which the package re-exports
    from json import loads      outside the repository
    from shop import gone       missing: `shop/__init__.py::gone`

Reach's `Resolver` lists all that a name may mean. This gives one answer, which can be compared between two trees.
"""

import ast
import re
from collections.abc import Iterator
from posixpath import join
from typing import Literal, NamedTuple

from redproof.git.tree import Tree
from redproof.languages.python.changes.scopes import GLOBAL, variable_depths, variables_bound
from redproof.languages.python.reach.find_module import ModuleFinder
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import is_typing_only
from redproof.languages.python.syntax.module import Import, Module
from redproof.languages.python.syntax.statements import import_sources
from redproof.languages.python.trees import PythonTrees

_GLOBAL_STATEMENT = re.compile(r"^\s*global ([\w, ]+)", re.MULTILINE)


class Origin(NamedTuple):
    """For a module, `key.name` is empty. For something outside, `key.path` is, and the name spells the import."""

    kind: Literal["definition", "module", "outside", "missing"]
    key: SymbolId


class Globals(NamedTuple):
    """The global names of one module."""

    defined: set[str]
    rebound: set[str]  # by a function, with `global`
    imported: dict[str, set[str]]


class Origins:
    """Follows names in one of the two trees. A file that only the other tree has is a missing module."""

    def __init__(self, trees: PythonTrees, tree: Tree) -> None:
        self._trees, self._tree = trees, tree
        absent = [path for path in trees.changed_paths if path.endswith(".py") and path not in tree]
        self._present_modules = ModuleFinder(trees.layout_of(tree))
        self._all_modules = ModuleFinder(trees.layout_of(tree), absent)
        self._globals: dict[str, Globals] = {}
        self._origins: dict[SymbolId, Origin] = {}
        self._references: dict[str, set[Origin]] = {}

    def module(self, path: str) -> Module | None:
        return self._trees.module(self._tree, path)

    def globals_of(self, path: str) -> Globals:
        if path not in self._globals:
            self._globals[path] = _globals_of(self.module(path))
        return self._globals[path]

    def of_name(self, path: str, name: str) -> Origin:
        """What a global name of the file stands for. A builtin is missing."""
        key = SymbolId(path, name)
        if key not in self._origins:
            self._origins[key] = Origin("missing", key)  # imports can go in circles
            self._origins[key] = self._find_name(path, name) or Origin("missing", key)
        return self._origins[key]

    def _find_name(self, path: str, name: str) -> Origin | None:
        names = self.globals_of(path)
        if name in names.defined or self.module(path) is None:
            return Origin("definition", SymbolId(path, name))
        # `import shop.cart` binds `shop`.
        sources = {f":{name}" if source.startswith(f":{name}.") else source for source in names.imported.get(name, ())}
        if len(sources) > 1:  # as under `try` and `except ImportError`
            return _outside("|".join(sorted(sources)))
        return self.of_import(path, *sources) if sources else self._through_stars(path, name)

    def _through_stars(self, path: str, name: str) -> Origin | None:
        from_a_library = None
        for star in sorted(self.globals_of(path).imported.get("*", ())):
            module = self._of_module(path, star.removesuffix(":*"))
            if module.kind == "outside":
                from_a_library = _outside(star.replace("*", name))
            elif self._star_exports(module.key.path, name):
                if (origin := self.of_name(module.key.path, name)).kind != "missing":
                    return origin
        return from_a_library

    def _star_exports(self, path: str, name: str) -> bool:
        module = self.module(path)
        if module and "__all__" in self.globals_of(path).defined:
            return f'"{name}"' in module.text or f"'{name}'" in module.text or ".__all__" in module.text
        return not name.startswith("_")

    def of_import(self, path: str, source: str) -> Origin:
        """What the file gets from `source`, which is `module:name` or `:module`."""
        module_name, _, name = source.partition(":")
        if not module_name:
            return self._of_module(path, name)
        module = self._of_module(path, module_name)
        if module.kind == "outside":
            return _outside(source)
        return self._of_attribute(module.key.path, name) if module.kind == "module" and name != "*" else module

    def _of_module(self, importer: str, name: str) -> Origin:
        if path := self._present_modules.find(importer, name):
            return Origin("module", SymbolId(path, ""))
        absent = self._all_modules.find(importer, name)
        return Origin("missing", SymbolId(absent, "")) if absent else _outside(f":{name}")

    def _of_attribute(self, module: str, name: str) -> Origin:
        """What `module.name` stands for. `module` is a file, or the folder of a namespace package."""
        path = module if module.endswith(".py") else join(module, "__init__.py")
        origin = self.of_name(path, name)
        if origin.kind != "missing":
            return origin
        if path.endswith("__init__.py"):
            place = join(path.removesuffix("__init__.py"), name)
            if submodule := self._present_modules.module_at(place):
                return Origin("module", SymbolId(submodule, ""))
            if absent := self._all_modules.module_at(place):
                return Origin("missing", SymbolId(absent, ""))
        is_made_on_demand = "__getattr__" in self.globals_of(path).defined
        return Origin("definition", SymbolId(path, name)) if is_made_on_demand else origin

    def of_expression(self, path: str, node: ast.AST, depths: dict[ast.AST, int]) -> Origin | None:
        """The origin of a global name, or of an attribute of one of the repository's modules."""
        if isinstance(node, ast.Name):
            return self.of_name(path, node.id) if depths.get(node) == GLOBAL else None
        if isinstance(node, ast.Attribute):
            owner = self.of_expression(path, node.value, depths)
            if owner and owner.kind == "module":
                return self._of_attribute(owner.key.path, node.attr)
        return None

    def references(self, path: str) -> set[Origin]:
        """All that the file imports or uses when it runs."""
        if path not in self._references:
            module = self.module(path)
            self._references[path] = set(self._references_in(path, module)) if module else set()
        return self._references[path]

    def _references_in(self, path: str, module: Module) -> Iterator[Origin]:
        depths = variable_depths(module.tree.body)
        skips_annotations = "import annotations" in module.text or "TYPE_CHECKING" in module.text
        for node in _nodes_that_run(module.tree, skips_annotations):
            if isinstance(node, Import):
                for alias in node.names:
                    yield self.of_import(path, source_of(node, alias))
                if isinstance(node, ast.ImportFrom):
                    yield self._of_module(path, "." * node.level + (node.module or ""))
            elif not isinstance(getattr(node, "ctx", None), ast.Store) and (
                origin := self.of_expression(path, node, depths)
            ):
                yield origin


def source_of(statement: Import, alias: ast.alias) -> str:
    """`.cart:total` for `from .cart import total`, and `:shop.cart` for `import shop.cart`."""
    if isinstance(statement, ast.Import):
        return f":{alias.name}"
    return f"{'.' * statement.level}{statement.module or ''}:{alias.name}"


def _outside(spelling: str) -> Origin:
    return Origin("outside", SymbolId("", spelling))


def _globals_of(module: Module | None) -> Globals:
    if module is None:
        return Globals(set(), set(), {})
    rebound = set(re.findall(r"\w+", " ".join(_GLOBAL_STATEMENT.findall(module.text))))
    return Globals(variables_bound(module.tree.body, with_imports=False) | rebound, rebound, import_sources(module))


def _nodes_that_run(tree: ast.Module, skips_annotations: bool) -> Iterator[ast.AST]:
    queue: list[ast.AST] = [tree]
    for node in queue:
        if isinstance(node, ast.If) and is_typing_only(node):
            continue
        yield node
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        queue += [child for child in ast.iter_child_nodes(node) if not (skips_annotations and child is annotation)]
