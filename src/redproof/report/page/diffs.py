"""One change's lines, highlighted, with what the tests did to each."""

import functools
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from posixpath import splitext
from typing import Literal

from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Token, is_token_subtype
from pygments.util import ClassNotFound

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.languages.registry import language_of
from redproof.model.change import MODULE, Change
from redproof.model.page import Diff, DiffLine
from redproof.model.trace import ChangeRow, LineStatus, StatementRow
from redproof.workflows.page.view import View

MOST_LINES = 1500
CONTEXT_LINES = 3
LONGEST_FUNCTION_SHOWN_WHOLE = 60
_TOKEN_KINDS = (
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
_USUAL_SUFFIXES = {".mts": ".ts", ".cts": ".ts", ".cjs": ".js"}  # for those that Pygments may not know
_Tokens = list[tuple[str, str]]  # one line, as pairs of a kind of syntax and its text


class _SourceFile:
    """One version of a file: its lines, their highlighting, and where its definitions lie."""

    def __init__(self, path: str, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self.tokens = highlighted(path, text)
        self._definition_lines = _definition_lines(path, text)

    def line_numbers_of(self, change: Change) -> list[int]:
        """The lines that belong to a change. Those of a class or module exclude its definitions and empty lines."""
        whole_file = list(range(1, len(self.lines) + 1))
        if change.kind == "file":
            return whole_file
        scope = "" if change.name == MODULE else change.name
        numbers = self._definition_lines.get(scope, []) if scope else whole_file
        if change.kind == "function":
            return numbers
        nested = self._lines_of_definitions_in(scope)
        return [number for number in numbers if number not in nested and self.lines[number - 1].strip()]

    def _lines_of_definitions_in(self, scope: str) -> set[int]:
        members = (numbers for name, numbers in self._definition_lines.items() if name.rpartition(".")[0] == scope)
        return {number for numbers in members for number in numbers}


def _definition_lines(path: str, text: str) -> dict[str, list[int]]:
    """The line numbers of each function and class, by name. Empty if the file cannot be read as source."""
    language = language_of(path)
    definitions = language.definitions(text) if language else None
    numbers: dict[str, list[int]] = {}
    for definition in definitions or ():
        numbers.setdefault(definition.name, []).extend(range(definition.first_line, definition.last_line + 1))
    return numbers


_source_file = functools.lru_cache(maxsize=16)(_SourceFile)


def highlighted(path: str, text: str) -> list[_Tokens]:
    """The tokens of each line. Neighbours of one kind are joined."""
    stem, suffix = splitext(path)
    try:
        lexer = get_lexer_for_filename(stem + _USUAL_SUFFIXES.get(suffix, suffix), stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    lines: list[_Tokens] = [[]]
    for token, value in lexer.get_tokens(text):
        kind = next((kind for family, kind in _TOKEN_KINDS if is_token_subtype(token, family)), "")
        for index, piece in enumerate(value.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == kind:
                piece = lines[-1].pop()[1] + piece
            if piece:
                lines[-1].append((kind, piece))
    return lines


def diff_of(view: View, change: ChangeRow) -> Diff:
    """One change's diff. A short function is shown whole, and anything else only around its edits."""
    evidence = view.evidence[change.id]
    if (texts := view.sources[evidence.change.path]) is None:
        return Diff([], "This file is binary, or too large to show.")
    old, new = (_source_file(evidence.change.path, text) for text in texts)
    lines = list(_diff_lines(old, new, evidence))
    if evidence.change.kind != "function" or len(lines) > LONGEST_FUNCTION_SHOWN_WHOLE:
        lines = list(_near_edits(lines))
    note = f"Showing {MOST_LINES:,} of {len(lines):,} lines; see `git diff` for the rest."
    shown = lines[:MOST_LINES]
    statuses = [_status_of(line, change.statements) for line in shown]
    return Diff(shown, note if len(lines) > MOST_LINES else None, statuses)


def _status_of(line: DiffLine, statements: Sequence[StatementRow]) -> LineStatus | None:
    """The status of the smallest statement around a line of code. One that is not counted can only be `not_run`."""
    around = [statement for statement in statements if line.new and statement.line <= line.new <= statement.end_line]
    if around and _is_code(line.tokens):
        return min(around, key=lambda statement: statement.end_line - statement.line).status
    return "not_run" if line.mark == "unrun" else None


def _is_code(tokens: _Tokens) -> bool:
    return any(kind != "comment" and text.strip() for kind, text in tokens)


def _diff_lines(old: _SourceFile, new: _SourceFile, evidence: ChangeEvidence) -> Iterator[DiffLine]:
    before, after = old.line_numbers_of(evidence.change), new.line_numbers_of(evidence.change)
    if not after and evidence.change.kind == "function":  # its language cannot say where it lies
        before, after = list(range(1, len(old.lines) + 1)), list(range(1, len(new.lines) + 1))
    matcher = SequenceMatcher(None, [old.lines[n - 1] for n in before], [new.lines[n - 1] for n in after])
    for edit, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        old_numbers, new_numbers = before[old_from:old_to], after[new_from:new_to]
        if edit == "equal":
            for old_number, number in zip(old_numbers, new_numbers, strict=True):
                yield DiffLine("same", old_number, number, _test_mark(new, number, evidence), new.tokens[number - 1])
        else:
            for number in old_numbers:
                yield DiffLine("removed", number, None, None, old.tokens[number - 1])
            for number in new_numbers:
                yield DiffLine("added", None, number, _test_mark(new, number, evidence), new.tokens[number - 1])


def _test_mark(file: _SourceFile, line: int, evidence: ChangeEvidence) -> Literal["pinned", "run", "unrun"] | None:
    """What the tests did to a line, which is what they did to the smallest changed statement around it.

    None outside the changed statements, as only those are traced.
    """
    statements = [(first, last) for first, last in evidence.change.statements if first <= line <= last]
    if not (statements and _is_code(file.tokens[line - 1])) or evidence.lines is None:
        return None
    first, last = min(statements, key=lambda span: span[1] - span[0])
    if evidence.lines.isdisjoint(range(first, last + 1)):
        return "unrun"
    return "pinned" if evidence.undone.pinned_by else "run"


def _near_edits(lines: list[DiffLine]) -> Iterator[DiffLine]:
    """The first line and those near an edit, with a gap for each stretch that is left out."""
    edited = (index for index, line in enumerate(lines) if line.edit != "same")
    kept = {near for index in edited for near in range(index - CONTEXT_LINES, index + CONTEXT_LINES + 1)} | {0}
    for index, line in enumerate(lines):
        if index in kept:
            yield line
        elif index - 1 in kept:
            yield DiffLine("gap", None, None, None, [])
