"""One change's lines, highlighted, with what the tests did to each."""

import functools
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Token, is_token_subtype
from pygments.util import ClassNotFound

from redproof.judge.check.changes import ChangeEvidence
from redproof.languages.python.syntax.module import Definition, first_line, last_line, parse
from redproof.model.change import MODULE, Change
from redproof.model.page import Diff, DiffLine
from redproof.workflows.page.view import View

MOST_LINES, CONTEXT, SHOWN_WHOLE = 1500, 3, 60
_KINDS = (
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Name.Decorator, "name"),
    (Token.Name.Builtin, "builtin"),
)
Tokens = list[tuple[str, str]]


class _File:
    def __init__(self, path: str, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self.tokens = _highlighted(path, text)
        self.spans: dict[str, list[range]] = {}
        if path.endswith(".py") and (module := parse(text)):
            for name in {*module.functions, *module.classes}:
                nodes: list[Definition] = [*module.functions.get(name, ()), *module.classes.get(name, ())]
                self.spans[name] = [range(first_line(node), last_line(node) + 1) for node in nodes]

    def numbers_of(self, change: Change) -> list[int]:
        """A function's lines; a class's or module's without those of the definitions in it; or all."""
        everything = range(1, len(self.lines) + 1)
        if change.kind == "file":
            return list(everything)
        scope = "" if change.name == MODULE else change.name
        own = [number for span in self.spans.get(scope, ()) for number in span] if scope else everything
        if change.kind == "function":
            return list(own)
        inner = (spans for name, spans in self.spans.items() if name.rpartition(".")[0] == scope)
        taken = {number for spans in inner for span in spans for number in span}
        return [number for number in own if number not in taken and self.lines[number - 1].strip()]


_file = functools.lru_cache(maxsize=16)(_File)


def _highlighted(path: str, text: str) -> list[Tokens]:
    try:
        lexer = get_lexer_for_filename(path, stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    lines: list[Tokens] = [[]]
    for token, value in lexer.get_tokens(text):
        kind = next((kind for family, kind in _KINDS if is_token_subtype(token, family)), "")
        for index, piece in enumerate(value.split("\n")):
            lines += [[]] if index else []
            if lines[-1] and lines[-1][-1][0] == kind:
                piece = lines[-1].pop()[1] + piece
            lines[-1] += [(kind, piece)] if piece else []
    return lines


def diff_of(view: View, change_id: str) -> Diff:
    support = view.supports[change_id]
    if (texts := view.sources[support.change.path]) is None:
        return Diff([], "This file is binary, or too large to show.")
    old, new = (_file(support.change.path, text) for text in texts)
    lines = list(_lines(old, new, support))
    if support.change.kind != "function" or len(lines) > SHOWN_WHOLE:
        lines = list(_near_edits(lines))
    note = f"Showing {MOST_LINES:,} of {len(lines):,} lines; see `git diff` for the rest."
    return Diff(lines[:MOST_LINES], note if len(lines) > MOST_LINES else None)


def _lines(old: _File, new: _File, support: ChangeEvidence) -> Iterator[DiffLine]:
    before, after = old.numbers_of(support.change), new.numbers_of(support.change)
    matcher = SequenceMatcher(None, [old.lines[n - 1] for n in before], [new.lines[n - 1] for n in after])
    for edit, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        gone, come = before[old_from:old_to], after[new_from:new_to]
        if edit == "equal":
            yield from (
                DiffLine("same", a, b, _mark(new, b, support), new.tokens[b - 1])
                for a, b in zip(gone, come, strict=True)
            )
        else:
            yield from (DiffLine("removed", number, None, None, old.tokens[number - 1]) for number in gone)
            yield from (
                DiffLine("added", None, number, _mark(new, number, support), new.tokens[number - 1]) for number in come
            )


def _mark(file: _File, line: int, support: ChangeEvidence) -> Literal["pinned", "run", "unrun"] | None:
    """Only changed statements are traced. A line takes the state of the smallest one that holds it."""
    holding = [(first, last) for first, last in support.change.statements if first <= line <= last]
    is_code = any(kind != "comment" and text.strip() for kind, text in file.tokens[line - 1])
    if not (holding and is_code) or support.lines is None:
        return None
    first, last = min(holding, key=lambda span: span[1] - span[0])
    if support.lines.isdisjoint(range(first, last + 1)):
        return "unrun"
    return "pinned" if support.pinned_by else "run"


def _near_edits(lines: list[DiffLine]) -> Iterator[DiffLine]:
    edited = (index for index, line in enumerate(lines) if line.edit != "same")
    kept = {near for index in edited for near in range(index - CONTEXT, index + CONTEXT + 1)} | {0}
    for index, line in enumerate(lines):
        if index in kept:
            yield line
        elif index - 1 in kept:
            yield DiffLine("gap", None, None, None, [])
