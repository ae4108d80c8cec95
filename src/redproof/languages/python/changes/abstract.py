"""Methods that only declare an interface, so that no test can run them."""

import ast

from redproof.languages.python.syntax.fingerprint import steps
from redproof.languages.python.syntax.module import Function, last_name
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import Change


def is_abstract(trees: PythonTrees, change: Change) -> bool:
    """Whether it has no body to speak of, in the base or the head, and is there to be overridden."""
    modules = trees.modules(change.path) if change.kind == "function" else None
    if not modules:
        return False
    old, new = modules
    owner = change.name.rpartition(".")[0]
    in_a_new_class = bool(owner) and owner not in old.classes  # in an old one, it could hide an inherited method
    versions = [*old.functions.get(change.name, ()), *new.functions.get(change.name, ())]
    return all(_only_declares(node, in_a_new_class) for node in versions)


def _only_declares(function: Function, in_a_new_class: bool) -> bool:
    is_marked = any(last_name(decorator).startswith("abstract") for decorator in function.decorator_list)
    rest = [
        part
        for part in function.body
        if not (isinstance(part, ast.Raise) and part.exc and last_name(part.exc) == "NotImplementedError")
    ]
    return not steps(rest) and (is_marked or (in_a_new_class and rest != function.body))
