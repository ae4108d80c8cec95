"""Doctests are tests that live in product files, so the old side needs the head's examples in the base's code."""

import ast
import copy
import re

from redproof.languages.python.syntax.module import Definition, Module, is_docstring
from redproof.languages.python.syntax.unparse import editable, render

_EXAMPLE = re.compile(r"^[ \t]*>>>.*(?:\n.*\S.*)*", re.MULTILINE)


def _documented(module: Module) -> dict[str, Definition | ast.Module]:
    named = {name: nodes[0] for group in (module.functions, module.classes) for name, nodes in group.items()}
    return {"": module.tree, **named}


def examples_in(text: str) -> list[str]:
    return _EXAMPLE.findall(text)


def _examples(node: Definition | ast.Module | None) -> list[str]:
    return examples_in(ast.get_docstring(node) or "") if node else []


def changed_examples(old: Module, new: Module) -> list[str]:
    """The definitions of `new` whose examples differ from those in `old`; "" is the module."""
    before = _documented(old)
    return [name for name, node in _documented(new).items() if _examples(node) not in ([], _examples(before.get(name)))]


def with_examples(code: Module, donor: Module) -> bytes | None:
    """The code with the donor's docstrings wherever their examples differ, or None if none does."""
    if not any(name in _documented(code) for name in changed_examples(code, donor)):
        return None
    result = editable(code)
    targets, sources = _documented(result), _documented(donor)
    for name in changed_examples(code, donor):
        if node := targets.get(name):
            has_one = bool(node.body) and is_docstring(node.body[0])
            node.body[:has_one] = [copy.copy(sources[name].body[0])]
    return render(result.tree)


def has_examples(module: Module, name: str) -> bool:
    return bool(_examples(_documented(module).get(name)))
