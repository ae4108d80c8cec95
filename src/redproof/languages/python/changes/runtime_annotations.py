"""Whether something reads a definition's annotations at run time, which makes a typing edit a real one.

before                      after
class Order:                class Order:
    count: int                  count: str      typing alone: needs no test

class Order(BaseModel):     class Order(BaseModel):
    count: int                  count: str      validates differently: needs a test
"""

import ast
import re

from redproof.languages.python.syntax.module import DefinitionNode, Function, Module, last_name
from redproof.languages.python.trees import PythonTrees

_KNOWN_READERS = frozenset(
    (
        "BaseModel BaseSettings DeclarativeBase MappedAsDataclass NamedTuple RootModel SQLModel Struct attrs beartype "
        "computed_field dataclass define frozen inject jaxtyped mutable s singledispatch singledispatchmethod "
        "typechecked validate_arguments validate_call"
    ).split()
)
_IMPORTS_A_READING_FRAMEWORK = re.compile(
    r"^\s*(?:from|import) (?:fastapi|typer|ninja|litestar|strawberry|cyclopts|mcp|pydantic)\b", re.M
)
_READS_ANNOTATIONS = re.compile(r"get_type_hints|get_annotations|__annotations__|\.annotation\b")
_KNOWN_NOT_TO_READ = frozenset(
    ("ABC Exception Generic Protocol classmethod object property staticmethod setter").split()
)
_DECORATORS_AND_BASES = re.compile(r"(?<=@)[\w.]+|(?<=class )\w+\([^)]*")
_MOST_FILES_PER_NAME = 5


class AnnotationReaders:
    """Finds the decorators, base classes and frameworks that read annotations, also among the project's own."""

    def __init__(self, trees: PythonTrees) -> None:
        self.trees = trees
        self._is_reader_by_name: dict[str, bool] = {}
        self._files_by_name: dict[str, list[str]] = {}
        self._files_ahead = [path for path in trees.product_paths if path.endswith(".py")]

    def reads(self, module: Module, node: DefinitionNode) -> bool:
        """Whether something reads the annotations of this function or class at run time."""
        if _is_inspected_by_name(module, node):
            return True
        if isinstance(node, ast.ClassDef):
            return self._reads_class(module, node)
        return self._reads_function(module, node)

    def _reads_class(self, module: Module, node: ast.ClassDef) -> bool:
        if "Mapped[" in module.source([node]):  # SQLAlchemy's columns
            return True
        builders = [*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)]
        return any(map(self._is_reader, _possible_readers(module, builders)))

    def _reads_function(self, module: Module, function: Function) -> bool:
        if _takes_part_in_injection(module, function) or _is_dispatched_by_type(function):
            return True
        decorators = _possible_readers(module, function.decorator_list)
        if decorators and _IMPORTS_A_READING_FRAMEWORK.search(module.text):  # as with FastAPI's `@app.get("/")`
            return True
        return any(map(self._is_reader, decorators))

    def _is_reader(self, name: str) -> bool:
        """Whether it is a well-known reader, or a decorator or base class of the project's own that uses one."""
        if name not in self._is_reader_by_name:
            self._is_reader_by_name[name] = False  # ends the recursion for `class Model(other.Model)`
            self._is_reader_by_name[name] = name in _KNOWN_READERS or any(
                self._defines_reader(path, name) for path in self._files_defining(name)
            )
        return self._is_reader_by_name[name]

    def _files_defining(self, name: str) -> list[str]:
        if not name:
            return []
        if name not in self._files_by_name:
            self._look_up({name, *self._names_ahead()} - self._files_by_name.keys())
        return self._files_by_name[name][:_MOST_FILES_PER_NAME]

    def _look_up(self, names: set[str]) -> None:
        self._files_by_name |= {name: [] for name in names}
        phrases = [f"{keyword} {name}" for name in names for keyword in ("class", "def")]
        for path, found in sorted(self.trees.head.mentions(phrases, ["*.py"]).items()):
            for name in {phrase.partition(" ")[2] for phrase in found}:
                self._files_by_name[name].append(path)
        self._files_ahead += {path for name in names for path in self._files_by_name[name][:_MOST_FILES_PER_NAME]}

    def _names_ahead(self) -> set[str]:
        """The decorators and bases that may be asked about next, so that one search of the tree serves them all."""
        names = set()
        while self._files_ahead:
            text = self.trees.head.skim(self._files_ahead.pop()).decode(errors="replace")
            names.update(re.findall(r"\w+", " ".join(_DECORATORS_AND_BASES.findall(text))))
        return names

    def _defines_reader(self, path: str, name: str) -> bool:
        """Whether the file's definition of `name` reads annotations itself, or is a class whose own are read."""
        module = self.trees.module(self.trees.head, path)
        if module is None:
            return False
        classes = module.classes.get(name, [])
        if _READS_ANNOTATIONS.search(module.source([*classes, *module.functions.get(name, ())])):
            return True
        return any(self.reads(module, node) for node in classes)


def _is_inspected_by_name(module: Module, node: DefinitionNode) -> bool:
    """Whether the module has `get_type_hints(name)`, `name.__annotations__` or the like."""
    pattern = rf"(get_type_hints|get_annotations)\({node.name}\b|\b{node.name}\.__annotations__"
    return bool(re.search(pattern, module.text))


def _takes_part_in_injection(module: Module, function: Function) -> bool:
    """Whether the function has a `Depends(...)` parameter, or is itself passed to `Depends`."""
    return "Depends(" in module.source([function]) or f"Depends({function.name}" in module.text


def _is_dispatched_by_type(function: Function) -> bool:
    """Whether it has a bare `@show.register`, for which `functools.singledispatch` reads the first annotation."""
    return any(
        isinstance(decorator, ast.Attribute) and decorator.attr == "register" for decorator in function.decorator_list
    )


def _possible_readers(module: Module, builders: list[ast.expr]) -> set[str]:
    """The names of these decorators or bases, and their original names if they were imported with `as`."""
    names = {last_name(builder) for builder in builders} - _KNOWN_NOT_TO_READ
    originals = {original for name in names for original in re.findall(rf"(\w+) as {re.escape(name)}\b", module.text)}
    return names | originals
