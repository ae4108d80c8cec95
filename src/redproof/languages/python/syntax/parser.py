"""`ast.parse` and `ast.unparse` for a project's code, whose syntax may be newer than that of our own Python.

Code that our Python can read gives the same tree from either parser. For the rest, see the stand-ins in `exchange.py`.
"""

import ast
import warnings
from importlib.util import decode_source
from typing import Any

from redproof.languages.python.syntax.newer_python import NEWER_PYTHON, NoNewerPython
from redproof.model.errors import RedproofError

PARSE_ERRORS = (SyntaxError, ValueError, LookupError, RecursionError, MemoryError)
"""All that decoding and parsing a file can raise."""


def parse_tree(text: str) -> ast.Module:
    """The tree of a file. Raises one of `PARSE_ERRORS` if neither our Python nor the project's can parse it."""
    try:
        return _parse_here(text)
    except SyntaxError as error:
        plain_nodes = _ask_instead(error, "parse", text)
    from redproof.languages.python.syntax.exchange import from_plain

    tree = from_plain(plain_nodes)
    assert isinstance(tree, ast.Module)
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            node.values = _with_joined_text(node.values)
    return tree


def why_unparsed(content: bytes) -> str | None:
    """What is wrong with a file, such as "line 3: invalid syntax". None if it parses."""
    try:
        text = decode_source(content)
        try:
            _parse_here(text)
        except SyntaxError as error:
            _ask_instead(error, "check", text)
    except SyntaxError as error:
        return f"line {error.lineno or 1}: {error.msg}"
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"line {line}: it is not {error.encoding} text"
    except (RecursionError, MemoryError):
        return "line 1: the code is nested too deeply"
    except PARSE_ERRORS as error:
        return f"line 1: {error}"
    return None


def unparse(node: ast.AST) -> str:
    """The code of a node, in the project's own syntax."""
    if not NEWER_PYTHON.has_answered:
        return ast.unparse(node)
    from redproof.languages.python.syntax.exchange import StandIn, to_plain

    if not any(isinstance(inner, StandIn) for inner in ast.walk(node)):
        try:
            return ast.unparse(node)
        except (ValueError, AttributeError):  # known nodes in a new use: f"{'\n'}", or `{**row for row in rows}`
            pass
    try:
        return str(NEWER_PYTHON.ask("unparse", to_plain(node)))
    except NoNewerPython:
        message = "the project's Python stopped answering while it read the project's code"
        raise RedproofError("no_python", message, "See whether it works with `redproof doctor`.") from None


def _parse_here(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _ask_instead(our_error: SyntaxError, operation: str, text: str) -> Any:
    """The newer Python's answer for a file that ours rejects. Without such a Python, our error stands."""
    try:
        return NEWER_PYTHON.ask(operation, text)
    except NoNewerPython:
        raise our_error from None


def _with_joined_text(parts: list[ast.expr]) -> list[ast.expr]:
    """The parts of an f-string, without the empty and the split texts that some versions of Python leave in it."""
    joined: list[ast.expr] = []
    for part in parts:
        previous = joined[-1] if joined else None
        if isinstance(part, ast.Constant) and isinstance(previous, ast.Constant):
            previous.value = f"{previous.value!s}{part.value!s}"
        elif not isinstance(part, ast.Constant) or part.value:
            joined.append(part)
    return joined
