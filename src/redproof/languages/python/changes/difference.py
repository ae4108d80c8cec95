"""Every change to the product: what needs a test, and what is not judged."""

import contextlib
from typing import Literal

from redproof.git.tree import SUBMODULE
from redproof.languages.python.changes.abstract import is_abstract
from redproof.languages.python.changes.module_difference import ModuleComparison
from redproof.languages.python.changes.rebound_imports import ImportComparison
from redproof.languages.python.changes.removals import add_removals
from redproof.languages.python.changes.routine.comparison import find_routine
from redproof.languages.python.changes.runtime_annotations import AnnotationReaders
from redproof.languages.python.changes.scripts import read_by_the_product, scripts_among
from redproof.languages.python.changes.uncheckable import find_uncheckable
from redproof.languages.python.changes.usage import BothUsages, Usage
from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.syntax.module import Module
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE, Change, Difference
from redproof.model.trace import NotJudged, WhyNotJudged
from redproof.project.data_formats import is_comparable, same_data
from redproof.project.paths import matches_any, may_be_data


def find_difference(trees: PythonTrees) -> Difference:
    """Sort each changed product file, or each definition in it, into what needs a test and what does not."""
    difference = Difference()
    readers, bindings, moved = AnnotationReaders(trees), ImportComparison(trees), _newly_defined(trees)
    kinds = _routine_kinds(trees)
    for path in trees.product_paths:
        why = kinds.get(path) or _why_not_judged(trees, path)
        modules = trees.modules(path)
        if why:
            difference.not_judged.append(NotJudged(path, why))
            if modules and why == WhyNotJudged.REMOVED:
                _add_removed_module(difference, path, modules[0])
        elif modules:
            try:
                ModuleComparison(path, *modules, readers.reads, bindings, moved, difference).run()
            except RecursionError:  # an expression too deep to compare
                difference.changes.append(_whole_file(trees, path))
        else:
            difference.changes.append(_whole_file(trees, path))
    _weigh_changes(trees, difference, [path for path in trees.product_paths if not kinds.get(path)], readers)
    return difference


def _weigh_changes(trees: PythonTrees, difference: Difference, paths: list[str], readers: AnnotationReaders) -> None:
    """Adds the removals in these files that need a test, and notes the changes that need no witness."""
    usages = BothUsages(Usage(trees, trees.base), Usage(trees, trees.head))
    sources = [path for path in paths if trees.modules(path)]
    removals: set[str] = set()
    with contextlib.suppress(RecursionError):  # an expression too deep to follow
        removals = add_removals(difference, usages, sources)
    changes = difference.changes
    changes.sort(key=lambda change: (change.path, change.line or 0))
    difference.scripts = scripts_among(trees.layout, {change.path for change in changes})
    difference.abstract = {change.id for change in changes if is_abstract(trees, change)}
    edits = [change for change in changes if change.id not in removals]
    difference.routine = find_routine(usages, sources, edits, readers.reads)
    other_files = {change.path for change in changes if not change.is_source} - difference.scripts
    difference.uncheckable = find_uncheckable(usages.head, other_files)


def _add_removed_module(difference: Difference, path: str, module: Module) -> None:
    difference.rewired.append(Change(path=path, name=MODULE, kind="values", edit="modified"))
    difference.removed += [Change(path=path, name=name, kind="function", edit="modified") for name in module.functions]


def _whole_file(trees: PythonTrees, path: str) -> Change:
    edit: Literal["added", "modified"] = "modified" if path in trees.base else "added"
    return Change(path=path, kind="file", edit=edit, at_import=True, is_source=path.endswith(".py"))


def _routine_kinds(trees: PythonTrees) -> dict[str, WhyNotJudged | None]:
    """Why each file is not judged, where its path tells."""
    paths = trees.product_paths
    kinds = {path: routine_kind(path, trees.layout_with(path).in_package(path)) for path in paths}
    kinds |= {path: WhyNotJudged.IGNORED for path in paths if matches_any(path, trees.settings.ignore_paths)}
    doubtful = [path for path in paths if kinds[path] == WhyNotJudged.DOCS and may_be_data(path)]
    return kinds | dict.fromkeys(read_by_the_product(trees.layout, doubtful))


def _why_not_judged(trees: PythonTrees, path: str) -> WhyNotJudged | None:
    if path not in trees.head:
        return WhyNotJudged.REMOVED
    old, new = trees.base.entries.get(path), trees.head.entries[path]
    if new.mode == SUBMODULE:
        return WhyNotJudged.SUBMODULE
    if old and old.oid == new.oid and path.endswith(".py"):
        return WhyNotJudged.FILE_MODE
    if old and old.mode == new.mode and is_comparable(path):
        return WhyNotJudged.FORMATTING if same_data(path, trees.base.skim(path), trees.head.skim(path)) else None
    return None


def _newly_defined(trees: PythonTrees) -> set[str]:
    """The functions and classes that some file gains. An import of one of them only follows a move."""
    names: set[str] = set()
    for path in trees.product_paths:
        if modules := trees.modules(path):
            old, new = modules
            names |= (new.functions.keys() | new.classes.keys()) - old.functions.keys() - old.classes.keys()
    return names
