"""Checks that ask what the code looks like, not what it does."""

import ast
import builtins
import inspect
import io
import pathlib
import re
from collections.abc import Collection, Iterator
from posixpath import basename

from redproof.languages.python.syntax.module import Function, Module, identifiers, last_line, last_name, targets
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.tests.assertions import function_at, is_check

_INSPECTION = re.compile(
    r"\b(hasattr|callable|dir|vars|getsource\w*|signature|getfullargspec|getmembers|find_spec)\(|"
    r"\b__(doc|all|annotations|dict|code|version)__\b|\bgetattr\([^()]*,[^()]*,|"
    r"""\b(exists|isfile)\(['"][^'"]+\.py['"]\)|\.py['"]\)\.(exists|is_file)\("""
)
_SOURCE_WORDS = frozenset({"__file__", "getfile", "getsource", "getsourcefile", "getsourcelines"})
_TOOLS = (ast, builtins, bytes, dict, inspect, io.TextIOBase, pathlib, pathlib.Path, re, str)


def inspects_code(text: str, behaviour: Collection[str] = ()) -> bool:
    """Whether the text asks what the code has. To ask for one of the attributes in `behaviour` does not count."""
    for name in behaviour:
        text = re.sub(rf"""\b(has|get)attr\(((?!attr\().)*?, ['"]{name}['"]""", "", text)
    if "__dict__" in behaviour and re.search(r"[rR]aises\((TypeError|AttributeError)", text):
        text = re.sub(r"\bvars\(|\.__dict__\b", "", text)  # as in `with pytest.raises(TypeError): vars(parcel)`
    return bool(_INSPECTION.search(text))


def check_and_inputs(module: Module, line: int) -> list[ast.AST]:
    """The check on a line, and the expressions that gave its variables their values."""
    function = function_at(module, line)
    nodes = (node for node in ast.walk(function) if isinstance(node, ast.stmt | ast.Call)) if function else ()
    check = next((node for node in nodes if is_check(node) and node.lineno <= line <= last_line(node)), None)
    if function is None or check is None:
        return []
    bindings = list(_bindings(module, function))
    inputs: list[ast.AST] = [check]
    while found := [value for names, value in bindings if value not in inputs and names & identifiers(inputs)]:
        inputs += found
    return inputs


def only_inspect(inputs: list[ast.AST], behaviour: Collection[str]) -> bool:
    """Whether a check and its inputs look at code, and call none."""
    return _call_only_tools(inputs) and any(inspects_code(unparse(value), behaviour) for value in inputs)


def only_read_text(inputs: list[ast.AST], sources: Collection[str]) -> bool:
    """Whether a check and its inputs rest on the text of `sources` alone."""
    texts = (node.value for value in inputs for node in ast.walk(value) if isinstance(node, ast.Constant))
    spelled = {basename(text) for text in texts if isinstance(text, str)}
    names_the_source = _SOURCE_WORDS & identifiers(inputs) or not spelled.isdisjoint(map(basename, sources))
    return bool(names_the_source) and _call_only_tools(inputs)


def _call_only_tools(inputs: list[ast.AST]) -> bool:
    calls = (node for value in inputs for node in ast.walk(value) if isinstance(node, ast.Call) and not is_check(node))
    return all(any(hasattr(tool, last_name(call)) for tool in _TOOLS) for call in calls)


def _bindings(module: Module, function: Function) -> Iterator[tuple[set[str], ast.expr]]:
    for node in (*module.tree.body, *ast.walk(function)):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            yield identifiers(targets(node)), node.value
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield identifiers([node.optional_vars]), node.context_expr
        elif isinstance(node, ast.For):
            yield identifiers([node.target]), node.iter
