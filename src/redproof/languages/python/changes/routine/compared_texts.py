"""The texts that the product looks for in messages. Rewording those changes what it does.

except OSError as error:
    if "timed out" in str(error): ...
"""

import ast
import re
from collections.abc import Iterator

from redproof.languages.python.changes.routine.format_strings import text_of
from redproof.languages.python.changes.usage import Usage
from redproof.languages.python.syntax.module import last_name
from redproof.languages.python.syntax.parser import unparse

_ERROR_NAMES = ("e", "err", "error", "ex", "exc", "exception")
_SIGNS = (
    *(form.format(name) for name in _ERROR_NAMES for form in ("str({})", "{}.args", "{}.message", "{}.msg")),
    *("filterwarnings", "getMessage", "record.msg"),
)
_MATCHERS = frozenset("endswith filterwarnings find fullmatch match search startswith".split())
_SHORTEST_TEXT = 3


def compared_texts(usage: Usage, path: str) -> set[str]:
    """Those of one file, in lower case. Of a pattern, each run of plain words counts."""
    module = usage.origins.module(path)
    texts = map(text_of, _operands_near_messages(module.tree)) if module else ()
    runs = (run.strip().lower() for text in texts for run in re.findall(r"[\w ]+", re.sub(r"\\\w", "|", text)))
    return {run for run in runs if len(run) >= _SHORTEST_TEXT}


def compared_anywhere(usage: Usage) -> set[str]:
    """Those of all the product's files that show a sign of reading a message."""
    usage.look_up(_SIGNS)
    paths = {path for sign in _SIGNS for path in usage.product_files_with(sign)}
    return {text for path in paths for text in compared_texts(usage, path)}


def _operands_near_messages(tree: ast.AST) -> Iterator[ast.AST]:
    handlers = (node for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler) and node.name)
    in_handlers = {node for handler in handlers for node in ast.walk(handler)}
    for node in ast.walk(tree):
        compares = isinstance(node, ast.Compare) or (isinstance(node, ast.Call) and last_name(node) in _MATCHERS)
        if compares and (node in in_handlers or any(map(unparse(node).__contains__, _SIGNS))):
            yield from ast.walk(node)
