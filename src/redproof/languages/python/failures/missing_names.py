"""Failures that only say that something new is missing, in the words of a library or of a child process."""

import ast
import re
from collections.abc import Iterator

from redproof.languages.python.changes.api_names import ApiNames
from redproof.languages.python.failures.error_messages import MissingName
from redproof.languages.python.syntax.module import Module, last_name
from redproof.model.observation import Attempt, Failure

_SET_APART = re.compile(r"""['"`](\w+)(?=['"`])|(?:^|: )(\w+)$""", re.MULTILINE)
_CHILD_SAYS = re.compile(r"(?:No module named|cannot import name|module '[\w.]+' has no attribute) \\?'?([\w.]*\w)")
_STARTS = re.compile(r"""-m['", ]+([\w.]+)|['" ]([\w/]+)\.py['" ]""")


def named_by_a_crash(
    failure: Failure, module: Module, line: int, added: ApiNames, on_old: bool
) -> Iterator[MissingName]:
    """The names that the change adds, the test's failing statement spells, and the exception's message sets apart.

    For example, Django answers `Order.objects.filter(paid=True)` with "Cannot resolve keyword 'paid' into field".
    """
    if failure.is_assertion or _is_the_products_own_error(failure, line, on_old):
        return
    named = {quoted or alone for quoted, alone in _SET_APART.findall(failure.message)}
    for node in _nodes_at(module, line):
        for keyword in _keywords_in(node, failure, on_old) & named & added.keywords:
            yield MissingName("parameter", keyword)
        if isinstance(node, ast.Attribute) and on_old:
            if node.attr in named & added.names and "'NoneType'" not in failure.message:
                yield MissingName("attribute", node.attr)
        elif isinstance(node, ast.Call) and failure.frames[-1].function == "_bind":
            if last_name(node) in added.signatures:  # `inspect.Signature`, as in a mock with a spec
                yield MissingName("arguments", "", last_name(node))


def _is_the_products_own_error(failure: Failure, line: int, on_old: bool) -> bool:
    """Whether the product raised it, for another reason than that the old code refuses a new name."""
    last = failure.frames[-1]
    raised_by_the_product = last.in_repository and (last.line != line or last.path != failure.frames[0].path)
    leaves_it_out = " required " in failure.message  # the old code fails to pass it on, which is a real red
    is_refusal = (failure.type == "TypeError" and not leaves_it_out) or last.function in ("__getattr__", "__setattr__")
    return raised_by_the_product and not (is_refusal and on_old)


def _keywords_in(node: ast.AST, failure: Failure, on_old: bool) -> set[str]:
    """The parameters or fields that a node may name: `paid=…`, `paid__in=…` or, as in a query, `"-paid"`."""
    if isinstance(node, ast.keyword) and (on_old or failure.type != "AttributeError"):  # stubs set no attribute
        keyword = node.arg or ""
        return {keyword, *keyword.split("__")}
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and on_old:
        below_the_test = (*failure.frames[1:], failure.frames[-1])
        if not any(frame.in_repository for frame in below_the_test):
            return {node.value.lstrip("-")}
    return set()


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
