"""Whether something reads a definition's annotations at run time, which makes a typing edit a real one."""

import ast
import re

from redproof.languages.python.syntax.module import Definition, Module, last_name
from redproof.languages.python.trees import PythonTrees

_READERS = frozenset(
    (
        "BaseModel BaseSettings DeclarativeBase MappedAsDataclass NamedTuple RootModel SQLModel Struct attrs beartype "
        "computed_field dataclass define frozen inject jaxtyped mutable s singledispatch singledispatchmethod "
        "typechecked validate_arguments validate_call"
    ).split()
)
_FRAMEWORKS = re.compile(
    r"^\s*(?:from|import) (?:fastapi|typer|ninja|litestar|strawberry|cyclopts|mcp|pydantic)\b", re.M
)
_READING = re.compile(r"get_type_hints|get_annotations|__annotations__|\.annotation\b")
_PLAIN = frozenset(("ABC Exception Generic Protocol classmethod object property staticmethod setter").split())


class AnnotationReaders:
    def __init__(self, trees: PythonTrees) -> None:
        self.trees = trees
        self._known: dict[str, bool] = {}

    def reads(self, module: Module, node: Definition) -> bool:
        if re.search(rf"(get_type_hints|get_annotations)\({node.name}\b|\b{node.name}\.__annotations__", module.text):
            return True
        appliers = [*node.decorator_list]
        if isinstance(node, ast.ClassDef):
            appliers += [*node.bases, *(keyword.value for keyword in node.keywords)]
            if "Mapped[" in module.source([node]):
                return True
        elif "Depends(" in module.source([node]) or f"Depends({node.name}" in module.text:
            return True
        elif any(isinstance(part, ast.Attribute) and part.attr == "register" for part in appliers):
            return True  # functools.singledispatch
        names = {last_name(part) for part in appliers} - _PLAIN
        names |= {original for name in names for original in re.findall(rf"(\w+) as {re.escape(name)}\b", module.text)}
        if not isinstance(node, ast.ClassDef) and names and _FRAMEWORKS.search(module.text):
            return True
        return any(map(self._is_reader, names))

    def _is_reader(self, name: str) -> bool:
        """A well-known reader, or a decorator or base class of the project's own that is or uses one."""
        if name not in self._known:
            self._known[name] = False  # for classes that derive from a namesake
            self._known[name] = name in _READERS or any(self._defines_reader(path, name) for path in self._files(name))
        return self._known[name]

    def _files(self, name: str) -> list[str]:
        return sorted(self.trees.head.mentions([f"class {name}", f"def {name}"]))[:5] if name else []

    def _defines_reader(self, path: str, name: str) -> bool:
        module = self.trees.module(self.trees.head, path)
        if module is None:
            return False
        nodes: list[Definition] = [*module.classes.get(name, ()), *module.functions.get(name, ())]
        derived = (node for node in nodes if isinstance(node, ast.ClassDef))
        return bool(_READING.search(module.source(nodes))) or any(self.reads(module, node) for node in derived)
