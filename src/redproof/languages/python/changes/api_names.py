"""The modules, names and parameters that one tree has and the other lacks."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from posixpath import dirname

from redproof.git.tree import Tree
from redproof.languages.python.syntax.module import Function, Module, attributes_set, bound_names, parameters
from redproof.languages.python.trees import PythonTrees


@dataclass
class ApiNames:
    """Names without the module or class that holds them, as error messages give them."""

    modules: set[str] = field(default_factory=set)  # paths without their suffix, with dots
    names: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)  # set on instances: state, not definitions
    parameters: set[str] = field(default_factory=set)
    keywords: set[str] = field(default_factory=set)  # the parameters and fields that an old callable or class gains
    signatures: set[str] = field(default_factory=set)  # callables whose parameters differ

    def __bool__(self) -> bool:
        return bool(self.modules or self.names or self.parameters or self.signatures)


def added_api(trees: PythonTrees) -> ApiNames:
    """What only the head's product has."""
    return _only_in(trees, trees.head, trees.base)


def removed_api(trees: PythonTrees) -> ApiNames:
    """What only the base's product has, and the test-side modules that are gone."""
    api = _only_in(trees, trees.base, trees.head)
    api.modules |= {_dotted(path) for path in trees.test_paths if path.endswith(".py") and path not in trees.head}
    return api


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _only_in(trees: PythonTrees, having: Tree, lacking: Tree) -> ApiNames:
    api = ApiNames()
    for path in trees.product_paths:
        if not path.endswith(".py") or path not in having:
            continue
        if path not in lacking:
            api.modules.add(_dotted(path))
            folder = dirname(path)
            while folder and not trees.layout_of(lacking).python_files_in(folder):
                api.modules.add(folder.replace("/", "."))
                folder = dirname(folder)
        module, other = trees.module(having, path), trees.module(lacking, path)
        if module and other:
            _add_names(api, module, other)
            _add_signatures(api, module, other)
        else:  # without a parse, any new word may be a name
            words = _words(having, path) - _words(lacking, path)
            api.names |= words
            api.parameters |= words
    return api


def _words(tree: Tree, path: str) -> set[str]:
    return set(re.findall(r"\w+", tree.skim(path).decode(errors="replace")))


def _add_names(api: ApiNames, module: Module, other: Module) -> None:
    api.attributes |= attributes_set(module.text) - attributes_set(other.text)
    for scope, body in module.scopes.items():
        names = bound_names(body) - bound_names(other.scopes.get(scope, ()))
        api.names |= names | (_slots(body) - _slots(other.scopes.get(scope, ())))
        if scope in other.classes and names:
            fields = names & bound_names(module.own_statements(scope))
            api.parameters |= names  # a dataclass's fields are its parameters
            api.keywords |= fields
            if fields or "__init__" in names:
                api.signatures.add(scope.rpartition(".")[2])


def _add_signatures(api: ApiNames, module: Module, other: Module) -> None:
    for name in module.classes.keys() & other.classes.keys():
        if _is_generic(module.classes[name][-1]) and not _is_generic(other.classes[name][-1]):
            api.signatures.add(name.rpartition(".")[2])
    for name, (*_, function) in module.functions.items():
        if name not in other.functions:
            if name.rpartition(".")[0] in other.classes:  # it may take the place of an inherited method
                api.keywords |= _parameter_names(function)
            continue
        counterpart = other.functions[name][-1]
        api.keywords |= _parameter_names(function) - _parameter_names(counterpart)
        if _signature(function) != _signature(counterpart):
            *classes, short_name = name.split(".")
            api.signatures.add(short_name)
            if short_name in ("__init__", "__new__"):
                api.signatures.update(classes[-1:])
            api.parameters |= _parameter_names(function)


def _parameter_names(function: Function) -> set[str]:
    return {parameter.arg for parameter in parameters(function.args)} - {"self", "cls"}


def _slots(body: Iterable[ast.stmt]) -> set[str]:
    assignments = (part for part in body if isinstance(part, ast.Assign) and "__slots__" in bound_names([part]))
    return {str(node.value) for part in assignments for node in ast.walk(part) if isinstance(node, ast.Constant)}


def _is_generic(node: ast.ClassDef) -> bool:
    return any(isinstance(base, ast.Subscript) for base in node.bases) or bool(getattr(node, "type_params", ()))


def _signature(function: Function) -> tuple[object, ...]:
    """What decides whether a call fits: the names, their kinds, and which have defaults."""
    arguments = function.args
    required = len(arguments.defaults), [default is None for default in arguments.kw_defaults]
    return [part.arg for part in parameters(arguments)], len(arguments.posonlyargs), len(arguments.args), required
