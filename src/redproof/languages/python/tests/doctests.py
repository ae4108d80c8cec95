"""Compares the examples in docstrings, and copies them from one version of a file to another.

Doctests are tests that live in product files. If a change fixes `total` and adds `>>> total([])` to its docstring,
the old side needs the base's code with the head's example. Prose around the examples is no part of a test.
"""

import ast
import copy
import re

from redproof.languages.python.syntax.module import DefinitionNode, Module, is_docstring
from redproof.languages.python.syntax.unparse import editable, render

_EXAMPLE = re.compile(r"^[ \t]*>>>.*(?:\n.*\S.*)*", re.MULTILINE)  # from a prompt to the next blank line


def examples_in(text: str) -> list[str]:
    return _EXAMPLE.findall(text)


def has_examples(module: Module, name: str) -> bool:
    """Whether the docstring of that definition has any. "" names the module."""
    return bool(_examples_of(_definitions(module).get(name)))


def changed_examples(old: Module, new: Module) -> list[str]:
    """The definitions of `new` that have examples, and other ones than in `old`. "" names the module."""
    old_definitions = _definitions(old)
    return [
        name
        for name, node in _definitions(new).items()
        if (examples := _examples_of(node)) and examples != _examples_of(old_definitions.get(name))
    ]


def with_examples(code: Module, donor: Module) -> bytes | None:
    """The code with the donor's docstrings wherever their examples differ, or None if none does."""
    code_definitions = _definitions(code)
    names = [name for name in changed_examples(code, donor) if name in code_definitions]
    if not names:
        return None
    result = editable(code)
    targets, sources = _definitions(result), _definitions(donor)
    for name in names:
        body = targets[name].body
        if body and is_docstring(body[0]):
            del body[0]
        body.insert(0, copy.copy(sources[name].body[0]))
    return render(result.tree)


def _definitions(module: Module) -> dict[str, DefinitionNode | ast.Module]:
    """Everything that can have a docstring, by name."""
    named = {name: nodes[0] for group in (module.functions, module.classes) for name, nodes in group.items()}
    return {"": module.tree, **named}


def _examples_of(node: DefinitionNode | ast.Module | None) -> list[str]:
    return examples_in(ast.get_docstring(node) or "") if node else []
