"""Checks that ask what the code looks like, not what it does."""

import ast
import builtins
import inspect
import io
import pathlib
import re
from collections.abc import Collection, Iterator
from posixpath import basename

from redproof.source.checks import function_at, is_check
from redproof.source.syntax import Function, Module, identifiers, last_line, last_name, targets

_INSPECTION = re.compile(
    r"\b(hasattr|callable|dir|vars|getsource\w*|signature|getfullargspec|getmembers|find_spec)\(|"
    r"\b__(doc|all|annotations|dict|code|version)__\b|\bgetattr\([^()]*,[^()]*,"
)
_SOURCE_WORDS = frozenset({"__file__", "getfile", "getsource", "getsourcefile", "getsourcelines"})
_TEXT_TOOLS = (ast, builtins, bytes, inspect, io.TextIOBase, pathlib, pathlib.Path, re, str)


def inspects_code(text: str) -> bool:
    return bool(_INSPECTION.search(text))


def checks_only_text(module: Module, line: int, sources: Collection[str]) -> bool:
    """Whether the check on a line rests on the text of `sources` alone, however many variables that went through."""
    function = function_at(module, line)
    nodes = (node for node in ast.walk(function) if isinstance(node, ast.stmt | ast.Call)) if function else ()
    check = next((node for node in nodes if is_check(node) and node.lineno <= line <= last_line(node)), None)
    if function is None or check is None:
        return False
    bindings = list(_bindings(module, function))
    inputs: list[ast.AST] = [check]
    while found := [value for names, value in bindings if value not in inputs and names & identifiers(inputs)]:
        inputs += found
    parts = [node for value in inputs for node in ast.walk(value)]
    called = {last_name(node) for node in parts if isinstance(node, ast.Call) and not is_check(node)}
    spelled = {basename(node.value) for node in parts if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    names_the_source = _SOURCE_WORDS & identifiers(inputs) or not spelled.isdisjoint(map(basename, sources))
    return bool(names_the_source) and all(any(hasattr(tool, name) for tool in _TEXT_TOOLS) for name in called)


def _bindings(module: Module, function: Function) -> Iterator[tuple[set[str], ast.expr]]:
    for node in (*module.tree.body, *ast.walk(function)):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            yield identifiers(targets(node)), node.value
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield identifiers([node.optional_vars]), node.context_expr
        elif isinstance(node, ast.For):
            yield identifiers([node.target]), node.iter
