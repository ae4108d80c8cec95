"""Constants that serve only as documentation. Their text is wording, like a docstring's.

OPTIONS_DOC = "..."
__doc__ += OPTIONS_DOC
"""

import ast
from collections.abc import Sequence

from redproof.languages.python.changes.routine.format_strings import is_text
from redproof.languages.python.changes.usage import Usage
from redproof.languages.python.syntax.module import last_name, targets


def documentation_constants(usage: Usage, path: str, statements: Sequence[ast.stmt]) -> set[str]:
    """The names of the texts, defined by the statements or in their classes, that are only put into docstrings."""
    if "__doc__" not in usage.text(path):
        return set()
    members = (member for node in statements for member in (node.body if isinstance(node, ast.ClassDef) else [node]))
    names = {last_name(node.targets[0]) for node in members if isinstance(node, ast.Assign) and is_text(node.value)}
    return {name for name in names if name and _is_only_put_into_docstrings(usage, name)}


def _is_only_put_into_docstrings(usage: Usage, name: str) -> bool:
    reads: set[ast.AST] = set()
    in_docstrings: set[ast.AST] = set()
    for path in usage.product_files_with(name):
        module = usage.origins.module(path)
        if module is None:  # a template, for example
            return False
        for node in ast.walk(module.tree):
            if isinstance(node, ast.stmt) and list(map(last_name, targets(node))) == ["__doc__"]:
                in_docstrings.update(ast.walk(node))
            elif _reads(node, name):
                reads.add(node)
    return bool(reads) and reads <= in_docstrings


def _reads(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
            return last_name(node) == name
        case ast.alias(name=imported, asname=str()):
            return imported == name
        case ast.Constant(value=text):
            return text == name
    return False
