"""Failures that only say that something new is missing, in the words of a library or of a child process."""

import ast
import re
from collections.abc import Iterator

from redproof.languages.python.syntax.module import Module, last_name
from redproof.model.change import ApiNames
from redproof.model.observation import Attempt, Failure, MissingName

_SET_APART = re.compile(r"""['"`](\w+)(?=['"`])|(?:^|: )(\w+)$""", re.MULTILINE)
_CHILD_SAYS = re.compile(r"(?:No module named|cannot import name|module '[\w.]+' has no attribute) \\?'?([\w.]*\w)")
_STARTS = re.compile(r"""-m['", ]+([\w.]+)|['" ]([\w/]+)\.py['" ]""")


def named_by_a_crash(
    failure: Failure, module: Module, line: int, added: ApiNames, on_old: bool
) -> Iterator[MissingName]:
    """What the change adds, the test's failing statement spells, and the exception names."""
    last = failure.frames[-1]
    by_the_product = last.in_repository and (last.line != line or last.path != failure.frames[0].path)
    leaves_it_out = " required " in failure.message  # the old code fails to pass it on, which is a real red
    is_refusal = (failure.type == "TypeError" and not leaves_it_out) or last.function in ("__getattr__", "__setattr__")
    if failure.is_assertion or (by_the_product and not (is_refusal and on_old)):
        return
    named = {quoted or alone for quoted, alone in _SET_APART.findall(failure.message)}
    by_a_library = on_old and not any(frame.in_repository for frame in failure.frames[1:]) and not last.in_repository
    for node in _nodes_at(module, line):
        if isinstance(node, ast.keyword) and (on_old or failure.type != "AttributeError"):  # stubs set no attribute
            for name in {node.arg or "", *(node.arg or "").split("__")} & named & added.keywords:
                yield MissingName("parameter", name)
        elif isinstance(node, ast.Attribute) and on_old and node.attr in named & added.names:
            if "'NoneType'" not in failure.message:
                yield MissingName("attribute", node.attr)
        elif isinstance(node, ast.Constant) and by_a_library and isinstance(node.value, str):
            for name in {node.value.lstrip("-")} & named & added.keywords:  # as a query names a field
                yield MissingName("parameter", name)
        elif isinstance(node, ast.Call) and last.function == "_bind" and last_name(node) in added.signatures:
            yield MissingName("arguments", "", last_name(node))  # `inspect.Signature`, as in a mock with a spec


def _nodes_at(module: Module, line: int) -> list[ast.AST]:
    """Everything in the expressions that span a line."""
    spanning = (node for node in ast.walk(module.tree) if isinstance(node, ast.expr))
    return [inner for node in spanning if node.lineno <= line <= (node.end_lineno or 0) for inner in ast.walk(node)]


def missed_by_a_child(attempt: Attempt, module: Module, added: ApiNames) -> Iterator[MissingName]:
    """What a Python process that the test started could not find. The test may have swallowed the complaint."""
    footprint = attempt.footprint
    if footprint.ran:
        return
    said = attempt.output + "".join(failure.message for failure in attempt.failures)
    wanted = set(_CHILD_SAYS.findall(said))
    yield from (MissingName("name", name) for name in wanted & added.names)
    if "subprocess" in module.text and footprint.loaded <= attempt.at_import.loaded:
        wanted |= {name or path.replace("/", ".") for name, path in _STARTS.findall(module.text)}
    for new in added.modules:
        if any(f".{new}".endswith((f".{name}", f".{name}.__main__")) for name in wanted):
            yield MissingName("module", new)
