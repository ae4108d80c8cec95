"""Every change to the product: what needs a test, and what is not judged."""

import ast
import contextlib
import json
import re
from posixpath import dirname

from redproof.git.tree import SUBMODULE, Tree
from redproof.model.change import MODULE, Api, Change, Difference
from redproof.model.trace import NotJudged
from redproof.source.annotations import AnnotationReaders
from redproof.source.layout import Layout
from redproof.source.module_difference import ModuleComparison
from redproof.source.paths import in_script_folder, matches_any, routine_kind
from redproof.source.syntax import Function, Module, bound_names, parameters
from redproof.source.trees import Trees

_SET_ON_SELF = re.compile(r"\bself\.(\w+)\s*(?::[^=\n]+)?=(?!=)")
_RUNS_AS_SCRIPT = re.compile(rb"""\A#!|^if __name__ == ["']__main__["']""", re.MULTILINE)


def find_difference(trees: Trees) -> Difference:
    found = Difference(added_api=added_api(trees), removed_api=_api(trees, trees.base, trees.head))
    readers = AnnotationReaders(trees)
    moved = _newly_defined(trees)
    for path in trees.product_paths:
        why = _why_not_judged(trees, path)
        modules = trees.modules(path)
        if why:
            found.not_judged.append(NotJudged(path, why))
            if modules and why == "removed":
                found.rewired.append(Change(path=path, name=MODULE, kind="values", edit="modified"))
                names = modules[0].functions
                found.removed += [Change(path=path, name=name, kind="function", edit="modified") for name in names]
        elif modules:
            try:
                ModuleComparison(path, *modules, readers.reads, moved, found).run()
            except RecursionError:  # an expression too deep to compare
                found.changes.append(_whole_file(trees, path))
        else:
            found.changes.append(_whole_file(trees, path))
    found.changes.sort(key=lambda change: (change.path, change.line or 0))
    return found


def added_api(trees: Trees) -> Api:
    return _api(trees, trees.head, trees.base)


def is_script(layout: Layout, path: str) -> bool:
    """Whether a file is a script or an example outside the packages, and so judged only if a test reaches it."""
    package = path
    while layout.is_package(dirname(package)):
        package = dirname(package)
    if in_script_folder(package) and not layout.in_package(package) and "src" not in path.split("/")[:1]:
        return True
    if layout.in_package(path) or not _RUNS_AS_SCRIPT.search(layout.tree.skim(path)):
        return path.partition("/")[0] in ("examples", "docs", "scripts", "benchmarks")
    return any(other.endswith("/__init__.py") and not layout.is_test_side(other) for other in layout.python_files)


def _whole_file(trees: Trees, path: str) -> Change:
    return Change(path=path, kind="file", edit="modified" if path in trees.base else "added", at_import=True)


def _why_not_judged(trees: Trees, path: str) -> str | None:
    if matches_any(path, trees.settings.ignore_paths):
        return "ignore-paths"
    if kind := routine_kind(path, trees.layout_with(path).in_package(path)):
        return kind
    if path not in trees.head:
        return "removed"
    old, new = trees.base.entries.get(path), trees.head.entries[path]
    if new.mode == SUBMODULE:
        return "submodule"
    if old and old.oid == new.oid and path.endswith(".py"):
        return "file mode"
    if old and old.mode == new.mode and path.endswith(".json"):
        return "formatting" if _same_data(trees.base.skim(path), trees.head.skim(path)) else None
    return None


def _same_data(old: bytes | None, new: bytes | None) -> bool:
    if old and new:
        with contextlib.suppress(ValueError, RecursionError):
            return json.dumps(json.loads(old)) == json.dumps(json.loads(new))
    return False


def _newly_defined(trees: Trees) -> set[str]:
    names: set[str] = set()
    for path in trees.product_paths:
        if modules := trees.modules(path):
            old, new = modules
            names |= (new.functions.keys() | new.classes.keys()) - old.functions.keys() - old.classes.keys()
    return names


def _api(trees: Trees, having: Tree, lacking: Tree) -> Api:
    api = Api()
    lacking_layout = trees.layout if lacking is trees.head else trees.base_layout
    for path in trees.product_paths:
        if not path.endswith(".py") or path not in having:
            continue
        if path not in lacking:
            api.modules.add(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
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


def _add_api(api: Api, own: Module, other: Module) -> None:
    api.attributes |= set(_SET_ON_SELF.findall(own.text)) - set(_SET_ON_SELF.findall(other.text))
    for scope, body in own.scopes.items():
        names = bound_names(body) - bound_names(other.scopes.get(scope, ()))
        api.names |= names
        if scope in other.classes and names:
            api.parameters |= names  # a dataclass's fields are its parameters
            if names & bound_names(own.own_statements(scope)) or "__init__" in names:
                api.signatures.add(scope.rpartition(".")[2])
    for name in own.classes.keys() & other.classes.keys():
        if _is_generic(own.classes[name][-1]) and not _is_generic(other.classes[name][-1]):
            api.signatures.add(name.rpartition(".")[2])
    for name, nodes in own.functions.items():
        if name in other.functions and _signature(nodes[-1]) != _signature(other.functions[name][-1]):
            *owner, short = name.split(".")
            api.signatures |= {short, *owner[-1:]} if short in ("__init__", "__new__") else {short}
            api.parameters |= {part.arg for part in parameters(nodes[-1].args)}
            api.parameters -= {"self", "cls"}


def _is_generic(node: ast.ClassDef) -> bool:
    return any(isinstance(base, ast.Subscript) for base in node.bases) or bool(getattr(node, "type_params", ()))


def _signature(node: Function) -> tuple[object, ...]:
    arguments = node.args
    required = len(arguments.defaults), [default is None for default in arguments.kw_defaults]
    return [part.arg for part in parameters(arguments)], len(arguments.posonlyargs), len(arguments.args), required
