"""A rewritten file as replacements in the head's, so that only the definitions that differ lose their comments."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher

from redproof.languages.python.syntax.module import DefinitionNode, Module, first_line, parse
from redproof.languages.python.syntax.source_file import (
    PythonFile,
    end_of,
    indentation,
    reindented,
    start_of,
    starts_its_line,
)
from redproof.model.variant import Replacement


def spliced(path: str, content: bytes, head: Module | None, rewritten: bytes) -> list[Replacement]:
    """The replacements that make `content`, parsed as `head`, do what `rewritten` does."""
    target = parse(rewritten)
    if head and target and _is_regular(head, head.tree.body) and target.tree.body:
        return list(_Splicer(PythonFile(path, content, head), target).block(head.tree.body, target.tree.body))
    return [Replacement(path, 0, len(content), rewritten)]


def _is_regular(module: Module, block: list[ast.stmt]) -> bool:
    """Whether it has statements, and each starts a line, unlike those of `class Empty: pass`."""
    return bool(block) and all(starts_its_line(module, statement) for statement in block)


def _outline(statement: ast.stmt) -> str:
    """All of a statement but, for a definition, its body."""
    if not isinstance(statement, DefinitionNode):
        return ast.dump(statement)
    values = (value for name, value in ast.iter_fields(statement) if name != "body")
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return type(statement).__name__ + repr([ast.dump(part) if isinstance(part, ast.AST) else part for part in parts])


class _Splicer:
    def __init__(self, file: PythonFile, target: Module) -> None:
        self._file, self._target = file, target

    def block(self, head: list[ast.stmt], target: list[ast.stmt]) -> Iterator[Replacement]:
        indent = indentation(self._file.module, first_line(head[0]))
        matcher = SequenceMatcher(None, list(map(_outline, head)), list(map(_outline, target)), autojunk=False)
        for tag, start, end, target_start, target_end in matcher.get_opcodes():
            old, new = head[start:end], target[target_start:target_end]
            if tag == "equal":
                for pair in zip(old, new, strict=True):
                    yield from self._inside(*pair, indent)
            else:
                yield self._replace(head, start, end, reindented(self._target, new, indent), indent)

    def _inside(self, head: ast.stmt, target: ast.stmt, indent: str) -> Iterator[Replacement]:
        if not isinstance(head, DefinitionNode) or not isinstance(target, DefinitionNode):
            return
        if _is_regular(self._file.module, head.body):
            yield from self.block(head.body, target.body)
        elif ast.dump(head) != ast.dump(target):
            yield self._file.replace(head, reindented(self._target, [target], indent))

    def _replace(self, block: list[ast.stmt], start: int, end: int, text: str, indent: str) -> Replacement:
        if start < end:
            return self._file.replace_between(start_of(block[start]), end_of(block[end - 1]), text or "pass")
        if start < len(block):
            return self._file.replace_between(start_of(block[start]), start_of(block[start]), f"{text}\n{indent}")
        return self._file.replace_between(end_of(block[-1]), end_of(block[-1]), f"\n{indent}{text}")
