"""Whether a runner would collect a class or a function, as far as its own file tells."""

import ast
from collections import Counter
from collections.abc import Iterator

from redproof.interfaces.records import WhyUnlocated
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    Module,
    bound_names,
    flatten,
    last_name,
    qualify,
    targets,
)
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.tests.pytest_config import PytestConfig

_PLAIN_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "Exception", "dict", "list"})


def unlocated(why: str) -> WhyUnlocated:
    return WhyUnlocated("unlocated", why)


def is_fixture(node: Function) -> bool:
    return any(last_name(decorator).endswith("fixture") for decorator in node.decorator_list)


def unreached_on_import(statement: ast.stmt) -> list[ast.stmt]:
    """The branch of an `if` that does not run when a runner imports the file."""
    if not isinstance(statement, ast.If):
        return []
    test = statement.test
    if isinstance(test, ast.Constant):
        return statement.orelse if test.value else statement.body
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotEq) and last_name(test.left) == "__name__":
        return statement.orelse
    is_guard = any(last_name(node) == "__name__" for node in ast.walk(test)) or last_name(test) == "TYPE_CHECKING"
    return statement.body if is_guard else []


class CollectionRules:
    """pytest's rules of collection, applied to one file. Names are qualified with dots: `TestCart.test_total`."""

    def __init__(self, module: Module, config: PytestConfig) -> None:
        self.module, self.config = module, config
        self._bindings: Counter[str] = Counter()
        self._test_flags: dict[str, bool] = {}  # the value of `__test__`, by the name that has it
        self._removed: set[str] = set()
        self._unreached: set[ast.stmt] = set()
        for scope, body in module.scopes.items():
            for statement in flatten(body):
                self._note(scope, statement)

    def _note(self, scope: str, statement: ast.stmt) -> None:
        self._unreached.update(flatten(unreached_on_import(statement)))
        is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
        if is_assignment or isinstance(statement, DefinitionNode | ast.Import | ast.ImportFrom):
            self._bindings.update(qualify(scope, name) for name in bound_names([statement]))
        if isinstance(statement, ast.Delete):
            self._removed.update(qualify(scope, unparse(target)) for target in statement.targets)
        for target in targets(statement):
            if last_name(target) == "__test__":
                owner = qualify(scope, unparse(target)).removesuffix("__test__").rstrip(".")
                self._test_flags[owner] = bool(getattr(getattr(statement, "value", None), "value", False))

    def _lineage(self, cls: str, visited: frozenset[str] = frozenset()) -> Iterator[str]:
        """The class and its bases: those of this file by their names, the others as `?Name`."""
        yield cls
        for name in map(last_name, self.module.classes[cls][-1].bases):
            if name in self.module.classes and name not in visited and name != cls:
                yield from self._lineage(name, visited | {cls})
            elif name not in _PLAIN_BASES:
                yield f"?{name}"

    def _may_be_unittest(self, cls: str) -> bool:
        foreign = [name for name in self._lineage(cls) if name.startswith("?")]
        by_name = self.config.names_a_test_class(cls.rpartition(".")[2])
        return any("Test" in name for name in foreign) if by_name else bool(foreign)

    def is_named_as_test(self, name: str) -> bool:
        owner, _, short = name.rpartition(".")
        if owner and short.startswith("test") and self._may_be_unittest(owner):
            return True
        return self.config.names_a_test(short) or self._test_flags.get(name, False)

    def why_function_is_no_test(self, name: str) -> WhyUnlocated | None:
        """None if pytest would collect the function."""
        node = self.module.functions[name][-1]
        if reason := self._why_hidden(name, node):
            return reason
        if is_fixture(node):
            return unlocated("it is a fixture")
        return None if self.is_named_as_test(name) else unlocated("by this project's naming rules it is no test")

    def why_class_is_no_test(self, name: str) -> WhyUnlocated | None:
        """None if pytest would look for tests in the class."""
        node, lineage = self.module.classes[name][-1], list(self._lineage(name))
        if reason := self._why_hidden(name, node):
            return reason
        flag = next((self._test_flags[cls] for cls in lineage if cls in self._test_flags), None)
        if flag is False:
            return unlocated(f"{name} inherits __test__ = False")
        if not (flag or self.config.names_a_test_class(node.name) or self._may_be_unittest(name)):
            return unlocated(f"{name} is neither named as a test class nor derived from one")
        is_test_case = any(cls.startswith("?") and cls.endswith("TestCase") for cls in lineage)
        if self._has_constructor(node, lineage) and not is_test_case:
            return unlocated(f"{name} has a constructor (__init__), so pytest passes it over")
        return None

    def _has_constructor(self, node: ast.ClassDef, lineage: list[str]) -> bool:
        if "dataclass" in map(last_name, node.decorator_list):
            return True
        return any(f"{cls}.{method}" in self._bindings for cls in lineage for method in ("__init__", "__new__"))

    def _why_hidden(self, name: str, node: ast.stmt) -> WhyUnlocated | None:
        """What keeps pytest from seeing a function or a class, whatever it is called."""
        owner = name.rpartition(".")[0]
        if owner and (reason := self.why_class_is_no_test(owner)):
            return reason
        if self._bindings[name] > 1:
            return WhyUnlocated("ambiguous", f"the file defines {name} more than once")
        if node in self._unreached:
            return unlocated(f"{name} is under an `if` that does not hold on import")
        if name in self._removed:
            return unlocated(f"the file deletes {name}")
        if self._test_flags.get(name) is False or self._test_flags.get("") is False:
            return unlocated("__test__ = False hides it")
        return None
