"""Takes a removed Python file for the base's version of the added one that continues it."""

import ast
from collections.abc import Iterator
from functools import partial
from posixpath import basename, dirname, join, normpath, relpath

from redproof.languages.python.syntax.module import Import, Module, bound_names, parse
from redproof.languages.python.syntax.unparse import edited, expression
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.renames import Pairs

LEAST_SHARED = 0.5
MOST_COMPARISONS = 250_000
_FORWARD = """
import importlib, sys
try:
    sys.modules[__name__] = importlib.import_module({relative!r}, __package__)
except (ImportError, TypeError):
    sys.modules[__name__] = importlib.import_module({relative!r}.lstrip("."))
"""


def with_moved_files(trees: PythonTrees, pairs: Pairs) -> Pairs:
    """The old path then only forwards to the new one, so that both are one module."""
    result = dict(pairs)
    for source, target in _moved(trees, pairs):
        old, new = pairs[source][0], pairs[target][1]
        folder_stays = bool(trees.layout.python_files_in(dirname(source)))
        differs = [line for line in old.lines if "__file__" in line] != [
            line for line in new.lines if "__file__" in line
        ]
        result[target] = edited(old, partial(_carry, source, target, folder_stays, differs)), new
        forward = parse(_FORWARD.format(relative=relative_module(source, target)))
        if forward and basename(source) != "__init__.py":
            result[source] = forward, pairs[source][1]
    return result


def relative_module(importer: str, path: str) -> str:
    """As a relative import in `importer` would spell the module at `path`: `..errors`."""
    steps = relpath(path.removesuffix(".py").removesuffix("__init__") or ".", dirname(importer) or ".").split("/")
    return "." * (steps.count("..") + 1) + ".".join(step for step in steps if step.strip("."))


def _moved(trees: PythonTrees, pairs: Pairs) -> Iterator[tuple[str, str]]:
    """Files that define mostly the same names. Of several, those with the same file name go together first."""
    gone = {path: _defined(old) for path, (old, _) in pairs.items() if path not in trees.head}
    come = {path: _defined(new) for path, (_, new) in pairs.items() if path not in trees.base}
    candidates = [
        (shared, basename(source) == basename(target), pairs[source][0].text == pairs[target][1].text, source, target)
        for source, before in (gone.items() if len(gone) * len(come) <= MOST_COMPARISONS else ())
        for target, after in come.items()
        if before and (shared := len(before & after) / len(before | after)) >= LEAST_SHARED
    ]
    for *_, source, target in sorted(candidates, reverse=True):
        if source in gone and target in come:
            del gone[source], come[target]
            yield source, target


def _defined(module: Module) -> set[str]:
    return bound_names(part for part in module.tree.body if not isinstance(part, Import))


def _carry(source: str, target: str, folder_stays: bool, minds_its_place: bool, tree: ast.Module) -> None:
    """Keeps relative imports, and `__file__` where the head had to adapt to it, meaning what they did."""

    class Carrying(ast.NodeTransformer):
        def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
            if node.level and folder_stays:
                place = join(dirname(source), *[".."] * (node.level - 1), *(node.module or "").split("."))
                spelled = relative_module(target, normpath(place))
                node.level, node.module = len(spelled) - len(spelled.lstrip(".")), spelled.lstrip(".") or None
            return node

        def visit_Name(self, node: ast.Name) -> ast.AST:
            if node.id != "__file__" or not minds_its_place:
                return node
            return expression(f"__import__('os').path.normpath(__file__ + {'/' + relpath(source, target)!r})")

    Carrying().visit(tree)
