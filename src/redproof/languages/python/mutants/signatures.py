"""Changed defaults and decorators. They stand in a function's header, and a test can notice them all the same."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from redproof.languages.python.mutants.faults import quoted
from redproof.languages.python.mutants.noise import is_quiet_value
from redproof.languages.python.mutants.other_values import other_constant
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Function, Module, last_name
from redproof.languages.python.syntax.source_file import PythonFile, end_of, start_of, text_of
from redproof.model.variant import Variant

_IDLE_DECORATORS = frozenset(
    "abstractmethod cache cached_property classmethod final lru_cache no_type_check override staticmethod wraps".split()
)


class HeaderEdit(NamedTuple):
    node: ast.expr
    variants: list[Variant]
    is_a_decorator: bool = False


def header_edits(file: PythonFile, base: Module, old: Function | None, new: Function) -> Iterator[HeaderEdit]:
    old_defaults = _defaults(old) if old else {}
    for name, value in _defaults(new).items():
        before = old_defaults.get(name)
        if fingerprint(before) == fingerprint(value) or is_quiet_value(name, value):
            continue
        advice = f"Test what it does when `{name}` is not given."
        variants = []
        if before:
            undone = (file.replace(value, text_of(base, before)),)
            variants.append(
                Variant(replacements=undone, description=f"with the old default of `{name}`", advice=advice)
            )
        if other := other_constant(value):
            description = f"with {quoted(other)} as the default of `{name}`"
            mutated = (file.replace(value, other),)
            variants.append(Variant(kind="mutant", replacements=mutated, description=description, advice=advice))
        if variants:
            yield HeaderEdit(value, variants)
    if old:
        yield from _decorator_edits(file, base, old, new)


def _defaults(function: Function) -> dict[str, ast.expr]:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter.arg: value for parameter, value in pairs if value}


def _decorator_edits(file: PythonFile, base: Module, old: Function, new: Function) -> Iterator[HeaderEdit]:
    unchanged = {fingerprint(decorator) for decorator in old.decorator_list}
    namesakes = {last_name(decorator): decorator for decorator in old.decorator_list}
    for decorator in new.decorator_list:
        if fingerprint(decorator) in unchanged or last_name(decorator) in _IDLE_DECORATORS:
            continue
        if before := namesakes.get(last_name(decorator)):
            replacement, description = file.replace(decorator, text_of(base, before)), "with this decorator as it was"
        else:
            replacement = file.replace_between((start_of(decorator)[0], 0), end_of(decorator), "")
            description = "without this decorator"
        variant = Variant(replacements=(replacement,), description=description, advice="Check what the decorator does.")
        yield HeaderEdit(decorator, [variant], is_a_decorator=True)
