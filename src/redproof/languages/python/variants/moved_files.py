"""Treating a removed Python file as the base's version of the added file that continues it.

    path        base              head              aligned base
    wire.py     def poll(): ...   (removed)         forwards to `radio`
    radio.py    (absent)          def poll(): ...   the base's `wire.py`

Old code that imports `wire` and a test that patches `radio.poll` then deal with one module.
"""

import ast
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath, relpath
from typing import NamedTuple

from redproof.languages.python.syntax.module import Import, Module, bound_names, parse
from redproof.languages.python.syntax.unparse import edited, expression
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.module_pair import ModulePair, PairsByPath

_LEAST_SHARE_OF_NAMES = 0.5
_MOST_COMPARISONS = 250_000
_FORWARDING_MODULE = """
import importlib, sys
try:
    sys.modules[__name__] = importlib.import_module({relative!r}, __package__)
except (ImportError, TypeError):
    sys.modules[__name__] = importlib.import_module({relative!r}.lstrip("."))
"""


class _PossibleMove(NamedTuple):
    """A removed and an added file. Of two such moves, the likelier one compares as greater."""

    share_of_names: float
    same_file_name: bool
    same_text: bool
    source: str
    target: str


def with_moved_files(trees: PythonTrees, pairs: PairsByPath) -> PairsByPath:
    """The pairs, with the base's version of each moved file at its new path. The old path forwards to it."""
    aligned = dict(pairs)
    for source, target in find_moved_files(trees, pairs):
        old, new = pairs[source].old, pairs[target].new
        relocator = _Relocator(
            source,
            target,
            adapt_imports=bool(trees.layout.python_files_in(dirname(source))),  # else its neighbours moved with it
            adapt_file_variable=_lines_with_file_variable(old) != _lines_with_file_variable(new),  # as the head had to
        )
        aligned[target] = ModulePair(edited(old, relocator.visit), new)
        forwarding = parse(_FORWARDING_MODULE.format(relative=relative_module(source, target)))
        if forwarding and basename(source) != "__init__.py":
            aligned[source] = ModulePair(forwarding, pairs[source].new)
    return aligned


def relative_module(importer: str, path: str) -> str:
    """The module at `path` as a relative import in `importer` spells it: `..errors` for `a/errors.py` in `a/b/c.py`."""
    module_path = path.removesuffix(".py").removesuffix("__init__")
    steps = relpath(module_path or ".", dirname(importer) or ".").split("/")
    return "." * (steps.count("..") + 1) + ".".join(step for step in steps if step.strip("."))


def find_moved_files(trees: PythonTrees, pairs: PairsByPath) -> Iterator[tuple[str, str]]:
    """The old and new path of each moved file. The likeliest moves go first, and each file takes part in one."""
    removed = {path: _defined_names(pair.old) for path, pair in pairs.items() if path not in trees.head}
    added = {path: _defined_names(pair.new) for path, pair in pairs.items() if path not in trees.base}
    if len(removed) * len(added) > _MOST_COMPARISONS:
        return
    for move in sorted(_possible_moves(pairs, removed, added), reverse=True):
        if move.source in removed and move.target in added:
            del removed[move.source], added[move.target]
            yield move.source, move.target


def _possible_moves(
    pairs: PairsByPath, removed: dict[str, set[str]], added: dict[str, set[str]]
) -> Iterator[_PossibleMove]:
    """Each removed and added file that define mostly the same names."""
    for source, old_names in removed.items():
        if not old_names:
            continue
        for target, new_names in added.items():
            share = len(old_names & new_names) / len(old_names | new_names)
            if share >= _LEAST_SHARE_OF_NAMES:
                same_text = pairs[source].old.text == pairs[target].new.text
                yield _PossibleMove(share, basename(source) == basename(target), same_text, source, target)


def _defined_names(module: Module) -> set[str]:
    return bound_names(statement for statement in module.tree.body if not isinstance(statement, Import))


def _lines_with_file_variable(module: Module) -> list[str]:
    return [line for line in module.lines if "__file__" in line]


class _Relocator(ast.NodeTransformer):
    """Rewrites relative imports and `__file__`, so that at `target` they mean what they meant at `source`."""

    def __init__(self, source: str, target: str, adapt_imports: bool, adapt_file_variable: bool) -> None:
        self.source, self.target = source, target
        self.adapt_imports, self.adapt_file_variable = adapt_imports, adapt_file_variable

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.level and self.adapt_imports:
            upwards = [".."] * (node.level - 1)
            imported_path = normpath(join(dirname(self.source), *upwards, *(node.module or "").split(".")))
            relative = relative_module(self.target, imported_path)
            module = relative.lstrip(".")
            node.level, node.module = len(relative) - len(module), module or None
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id != "__file__" or not self.adapt_file_variable:
            return node
        way_back = "/" + relpath(self.source, self.target)
        return expression(f"__import__('os').path.normpath(__file__ + {way_back!r})")
