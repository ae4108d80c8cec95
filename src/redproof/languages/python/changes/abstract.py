"""Methods that only declare an interface, so that no test can run them.

For example:

    class Store(ABC):
        @abstractmethod
        def load(self): ...            abstract in any class

        def save(self):
            raise NotImplementedError  abstract only if `Store` is new
"""

import ast

from redproof.languages.python.syntax.module import Function, decorator_names, last_name
from redproof.languages.python.syntax.steps import steps
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import Change


def is_abstract(trees: PythonTrees, change: Change) -> bool:
    """Whether the changed function is only there to be overridden, in the base as in the head."""
    modules = trees.modules(change.path) if change.kind == "function" else None
    if not modules:
        return False
    old, new = modules
    owner = change.name.rpartition(".")[0]
    in_a_new_class = bool(owner) and owner not in old.classes  # in an old one, it could hide an inherited method
    versions = [*old.functions.get(change.name, ()), *new.functions.get(change.name, ())]
    return all(_only_declares(function, in_a_new_class) for function in versions)


def _only_declares(function: Function, in_a_new_class: bool) -> bool:
    other_statements = [statement for statement in function.body if not _raises_not_implemented(statement)]
    if steps(other_statements):
        return False
    is_marked = any(name.startswith("abstract") for name in decorator_names(function))
    return is_marked or (in_a_new_class and any(map(_raises_not_implemented, function.body)))


def _raises_not_implemented(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Raise) or statement.exc is None:
        return False
    return last_name(statement.exc) == "NotImplementedError"
