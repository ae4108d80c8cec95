"""`# pragma: no cover` and `# pragma: no mutate`, which exempt a statement or, on a header, its whole block."""

import ast
import re
from collections import Counter

from redproof.languages.python.syntax.module import Module, blocks, first_line, last_line
from redproof.model.variant import Pragma

_PRAGMA = re.compile(r"#.*\bpragma[:\s]?\s*no\s*(cover|mutate)", re.IGNORECASE)


def _pragmas(module: Module) -> dict[int, str]:
    if "pragma" not in module.text.lower():
        return {}
    matches = ((number, _PRAGMA.search(line)) for number, line in enumerate(module.lines, start=1))
    return {number: f"# pragma: no {match[1].lower()}" for number, match in matches if match}


def exempt_lines(module: Module) -> set[int]:
    marked = set(_pragmas(module))
    lines = set(marked)
    for node in ast.walk(module.tree) if marked else ():
        if isinstance(node, ast.stmt):
            header_start = first_line(node)
            for block in blocks(node):
                if not marked.isdisjoint(range(header_start, max(first_line(block[0]), header_start + 1))):
                    lines.update(range(header_start, last_line(block[-1]) + 1))
                header_start = last_line(block[-1]) + 1
    return lines


def added_pragmas(path: str, old: Module, new: Module) -> list[Pragma]:
    """Those on lines that the base does not have, if the file now has more of them."""
    before, after = _pragmas(old), _pragmas(new)
    if len(after) <= len(before):
        return []
    old_lines = Counter(old.lines[number - 1].strip() for number in before)
    added = []
    for number, text in after.items():
        old_lines[new.lines[number - 1].strip()] -= 1
        if old_lines[new.lines[number - 1].strip()] < 0:
            added.append(Pragma(path, number, text))
    return added
