"""Gives the functions that are already loaded the code of a variant. Runs in the session.

Only the one function that differs is compiled, inside empty copies of the classes around it:

    class Cart:                   class Cart:
        limit = 9                     def total(self):        on its own lines, as in the file
        def total(self): ...              return 0

Whenever the result might differ from importing the variant's file, the answer is None, and redproof does just that.
"""

from __future__ import annotations
import __future__

import ast
import gc
import os
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.util import decode_source
from itertools import zip_longest
from types import CodeType, FunctionType
from typing import NamedTuple

Swaps = list[tuple[FunctionType, CodeType]]
_Place = tuple[tuple[str, int], ...]  # the way to a code object: at each level its name, and its number among namesakes
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class _Function(NamedTuple):
    """A function that is in no other, with its lines, decorators included."""

    classes: tuple[str, ...]
    first: int
    body: int
    last: int


class LiveCode:
    """The loaded functions of the changed files. It must be made before `gc.freeze`, which hides them."""

    def __init__(self, root: str, paths: list[str]) -> None:
        self.root = root
        path_of = {f"{root}/{path}": path for path in paths}
        names = {os.path.basename(path) for path in paths}

        def locate(filename: object) -> str | None:
            is_a_candidate = isinstance(filename, str) and filename.rpartition("/")[2] in names
            return path_of.get(os.path.realpath(str(filename))) if is_a_candidate else None

        self.functions: dict[str, list[FunctionType]] = defaultdict(list)
        for value in gc.get_objects():
            if type(value) is FunctionType and (path := locate(value.__code__.co_filename)):
                self.functions[path].append(value)
        self.imported = {
            locate(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values())
        }
        self._parsed: dict[str, tuple[list[str], list[_Function]]] = {}
        self._compiled: dict[tuple[str, int], dict[_Place, CodeType]] = {}

    def swaps(self, path: str, original: bytes, variant: bytes) -> Swaps | None:
        """The new code for each loaded function that needs some."""
        if not original or not path.endswith(".py"):
            return None
        if path not in self.imported and path not in self.functions:
            return []
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return self._swaps(path, original, decode_source(variant).split("\n"))
        except (SyntaxError, ValueError, RecursionError):
            return None

    def _swaps(self, path: str, original: bytes, new_lines: list[str]) -> Swaps | None:
        if path not in self._parsed:
            text = decode_source(original)
            self._parsed[path] = text.split("\n"), list(_functions_in(ast.parse(text), ()))
        old_lines, functions = self._parsed[path]
        growth = len(new_lines) - len(old_lines)

        def holds_the_difference(function: _Function) -> bool:
            header_end, last = function.body - 1, function.last
            return old_lines[:header_end] == new_lines[:header_end] and old_lines[last:] == new_lines[last + growth :]

        pairs = enumerate(zip_longest(old_lines, new_lines), start=1)
        changed_line = next((number for number, (old, new) in pairs if old != new), 0)
        nearby = (function for function in functions if function.body <= changed_line <= function.last + 1)
        function = next(filter(holds_the_difference, nearby), None)
        if function is None:
            return None
        live = [
            candidate
            for candidate in self.functions[path]
            if function.first <= candidate.__code__.co_firstlineno <= function.last
        ]
        if not live:  # a decorator has put something else in its place
            return None
        sample = live[0].__code__
        if (path, function.first) not in self._compiled:
            self._compiled[path, function.first] = _compile(function, old_lines[: function.last], sample)
        new_code = _compile(function, new_lines[: function.last + growth], sample)
        return _pair_up(live, self._compiled[path, function.first], new_code)


def _functions_in(node: ast.AST, classes: tuple[str, ...]) -> Iterator[_Function]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            first = min(part.lineno for part in (child, *child.decorator_list))
            body = min(part.lineno for part in (child.body[0], *getattr(child.body[0], "decorator_list", ())))
            if body > child.lineno:
                yield _Function(classes, first, body, child.end_lineno or body)
        elif isinstance(child, ast.ClassDef):
            yield from _functions_in(child, (*classes, child.name))
        elif not isinstance(child, ast.expr):
            yield from _functions_in(child, classes)


def _compile(function: _Function, lines: list[str], sample: CodeType) -> dict[_Place, CodeType]:
    """The code of a function and of all within it. `lines` are the file's, up to the function's last."""
    text = "\n".join(lines[function.first - 1 :])
    if text[:1].isspace():
        tree = ast.parse("\n" * (function.first - 2) + "if True:\n" + text)
    else:
        tree = ast.parse("\n" * (function.first - 1) + text)
    for name in reversed(function.classes):
        outer = ast.parse(f"class {name}: pass")
        vars(outer.body[0])["body"] = tree.body
        tree = outer
    flags = sample.co_flags & __future__.annotations.compiler_flag
    return dict(_places(compile(tree, sample.co_filename, "exec", flags, dont_inherit=True), ()))


def _places(code: CodeType, place: _Place) -> Iterator[tuple[_Place, CodeType]]:
    inner = [constant for constant in code.co_consts if type(constant) is CodeType]
    totals, seen = Counter(part.co_name for part in inner), Counter[str]()
    for part in inner:
        # With the total in the name, a lambda has no counterpart once another beside it is gone.
        inner_place = (*place, (f"{part.co_name}/{totals[part.co_name]}", seen[part.co_name]))
        seen[part.co_name] += 1
        yield inner_place, part
        yield from _places(part, inner_place)


def _pair_up(live: list[FunctionType], old: dict[_Place, CodeType], new: dict[_Place, CodeType]) -> Swaps | None:
    swaps = []
    for function in live:
        places = [place for place, code in old.items() if _shape(code) == _shape(function.__code__)]
        code = new.get(places[0]) if len(places) == 1 else None
        if code is None or code.co_freevars != function.__code__.co_freevars:
            return None
        swaps.append((function, code))
    return swaps


def _shape(code: CodeType) -> tuple[object, ...]:
    """What differs if an import hook rewrote the function, as pytest and typeguard do."""
    return code.co_name, code.co_firstlineno, code.co_names, code.co_varnames, code.co_freevars
