"""Every change to the product: what needs a test, and what is not judged."""

import ast
import re
from collections.abc import Iterable
from posixpath import dirname

from redproof.git.tree import SUBMODULE, Tree
from redproof.languages.python.changes.module_difference import ModuleComparison
from redproof.languages.python.changes.rebound_imports import Bindings
from redproof.languages.python.changes.runtime_annotations import AnnotationReaders
from redproof.languages.python.changes.scripts import read_by_the_product
from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.syntax.module import Function, Module, attributes_set, bound_names, parameters
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE, ApiNames, Change, Difference
from redproof.model.trace import NotJudged, WhyNotJudged
from redproof.project.data_formats import is_comparable, same_data
from redproof.project.paths import matches_any, may_be_data


def find_difference(trees: PythonTrees) -> Difference:
    found = Difference(added_api=added_api(trees), removed_api=_api(trees, trees.base, trees.head))
    found.removed_api.modules |= {
        _dotted(path) for path in trees.test_paths if path.endswith(".py") and path not in trees.head
    }
    readers, bindings, moved = AnnotationReaders(trees), Bindings(trees), _newly_defined(trees)
    kinds = _routine_kinds(trees)
    for path in trees.product_paths:
        why = kinds.get(path) or _why_not_judged(trees, path)
        modules = trees.modules(path)
        if why:
            found.not_judged.append(NotJudged(path, why))
            if modules and why == WhyNotJudged.REMOVED:
                found.rewired.append(Change(path=path, name=MODULE, kind="values", edit="modified"))
                names = modules[0].functions
                found.removed += [Change(path=path, name=name, kind="function", edit="modified") for name in names]
        elif modules:
            try:
                ModuleComparison(path, *modules, readers.reads, bindings, moved, found).run()
            except RecursionError:  # an expression too deep to compare
                found.changes.append(_whole_file(trees, path))
        else:
            found.changes.append(_whole_file(trees, path))
    found.changes.sort(key=lambda change: (change.path, change.line or 0))
    return found


def added_api(trees: PythonTrees) -> ApiNames:
    return _api(trees, trees.head, trees.base)


def _whole_file(trees: PythonTrees, path: str) -> Change:
    return Change(path=path, kind="file", edit="modified" if path in trees.base else "added", at_import=True)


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


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _newly_defined(trees: PythonTrees) -> set[str]:
    names: set[str] = set()
    for path in trees.product_paths:
        if modules := trees.modules(path):
            old, new = modules
            names |= (new.functions.keys() | new.classes.keys()) - old.functions.keys() - old.classes.keys()
    return names


def _api(trees: PythonTrees, having: Tree, lacking: Tree) -> ApiNames:
    api = ApiNames()
    lacking_layout = trees.layout if lacking is trees.head else trees.base_layout
    for path in trees.product_paths:
        if not path.endswith(".py") or path not in having:
            continue
        if path not in lacking:
            api.modules.add(_dotted(path))
            folder = dirname(path)
            while folder and not lacking_layout.python_files_in(folder):
                api.modules.add(folder.replace("/", "."))
                folder = dirname(folder)
        own, other = trees.module(having, path), trees.module(lacking, path)
        if own and other:
            _add_api(api, own, other)
        else:
            words = [set(re.findall(r"\w+", tree.skim(path).decode(errors="replace"))) for tree in (having, lacking)]
            api.names |= words[0] - words[1]
            api.parameters |= words[0] - words[1]
    return api


def _add_api(api: ApiNames, own: Module, other: Module) -> None:
    api.attributes |= attributes_set(own.text) - attributes_set(other.text)
    for scope, body in own.scopes.items():
        names = bound_names(body) - bound_names(other.scopes.get(scope, ()))
        api.names |= names | (_slots(body) - _slots(other.scopes.get(scope, ())))
        if scope in other.classes and names:
            api.parameters |= names  # a dataclass's fields are its parameters
            api.keywords |= names & bound_names(own.own_statements(scope))
            if names & bound_names(own.own_statements(scope)) or "__init__" in names:
                api.signatures.add(scope.rpartition(".")[2])
    for name in own.classes.keys() & other.classes.keys():
        if _is_generic(own.classes[name][-1]) and not _is_generic(other.classes[name][-1]):
            api.signatures.add(name.rpartition(".")[2])
    for name, nodes in own.functions.items():
        if name in other.functions:
            api.keywords |= _parameter_names(nodes[-1]) - _parameter_names(other.functions[name][-1])
        elif name.rpartition(".")[0] in other.classes:  # it may take the place of an inherited method
            api.keywords |= _parameter_names(nodes[-1])
        if name in other.functions and _signature(nodes[-1]) != _signature(other.functions[name][-1]):
            *owner, short = name.split(".")
            api.signatures |= {short, *owner[-1:]} if short in ("__init__", "__new__") else {short}
            api.parameters |= _parameter_names(nodes[-1])


def _parameter_names(node: Function) -> set[str]:
    return {part.arg for part in parameters(node.args)} - {"self", "cls"}


def _slots(body: Iterable[ast.stmt]) -> set[str]:
    assigned = (part for part in body if isinstance(part, ast.Assign) and "__slots__" in bound_names([part]))
    return {str(node.value) for part in assigned for node in ast.walk(part) if isinstance(node, ast.Constant)}


def _is_generic(node: ast.ClassDef) -> bool:
    return any(isinstance(base, ast.Subscript) for base in node.bases) or bool(getattr(node, "type_params", ()))


def _signature(node: Function) -> tuple[object, ...]:
    arguments = node.args
    required = len(arguments.defaults), [default is None for default in arguments.kw_defaults]
    return [part.arg for part in parameters(arguments)], len(arguments.posonlyargs), len(arguments.args), required
