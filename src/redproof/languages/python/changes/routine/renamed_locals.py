"""Giving the base's local variables the head's names, in canonical copies.

Only a name that the head lacks becomes one that the base lacks, so a swap of two names is never undone.
"""

import ast
from collections.abc import Iterator, Mapping

from redproof.languages.python.changes.routine.canonical import word_of
from redproof.languages.python.changes.routine.renamed_parameters import passed_by_keyword
from redproof.languages.python.syntax.module import Function

_READ_LOCALS_BY_NAME = frozenset({"_getframe", "currentframe", "dir", "eval", "exec", "locals", "query", "vars"})
_FIELDS = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.alias: "asname",
    ast.ExceptHandler: "name",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
}


def reads_locals_by_name(code: ast.AST) -> bool:
    """Whether it has `locals()`, `eval(text)`, a data frame's `query("size > @limit")` or the like."""
    for node in ast.walk(code):
        if isinstance(node, ast.Call) and (callee := word_of(node)) in _READ_LOCALS_BY_NAME:
            if callee != "query" or "@" in str([getattr(argument, "value", "") for argument in node.args]):
                return True
    return False


def rename_locals(old: ast.AST, new: ast.AST, parameters: Mapping[str, str]) -> None:
    """Edits `old`. A parameter that a call can name is renamed only as `parameters` says."""
    old_names, new_names = _local_names(old), _local_names(new)
    lost = [name for name in old_names if name not in new_names]
    gained = [name for name in new_names if name not in old_names]
    if not lost or len(lost) != len(gained) or reads_locals_by_name(old):
        return
    fixed = set(_parameters_with_a_keyword(old))
    allowed = {(f"{old_name}@1", f"{new_name}@1") for old_name, new_name in parameters.items()}
    renames = {
        old_name: new_name
        for old_name, new_name in zip(lost, gained, strict=True)
        if _depth(old_name) == _depth(new_name) and (old_name not in fixed or (old_name, new_name) in allowed)
    }
    for node, field, name in _locals_in(old):
        setattr(node, field, renames.get(name, name))


def _depth(name: str) -> str:
    return name.rpartition("@")[2]


def _locals_in(code: ast.AST) -> Iterator[tuple[ast.AST, str, str]]:
    for node in ast.walk(code):
        if (field := _FIELDS.get(type(node))) and _depth(name := getattr(node, field) or "").isdigit():
            yield node, field, name


def _local_names(code: ast.AST) -> dict[str, None]:
    return dict.fromkeys(name for _, _, name in _locals_in(code))


def _parameters_with_a_keyword(code: ast.AST) -> Iterator[str]:
    """Those of every function and lambda, except a lambda that is given as a sort's `key`."""
    sort_keys = {node.value for node in ast.walk(code) if isinstance(node, ast.keyword) and node.arg == "key"}
    for node in ast.walk(code):
        if isinstance(node, Function | ast.Lambda) and node not in sort_keys:
            yield from passed_by_keyword(node.args)
