"""What a section seems to ask for, where it states no criteria."""

import re
from collections.abc import Iterator

from redproof.issue import steering
from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.headings import UNWANTED, WANTED, Topic
from redproof.issue.criteria.sections import Section
from redproof.issue.criteria.selection import OBLIGATION
from redproof.issue.criteria.statements import Statement, statements_in

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+(?=[A-Z`])")
_DESIRE = re.compile(
    r"\b(?:(?:I|we)(?:['’]d| would) (?:like|love)|would be (?:\w+ )?(?:nice|great|useful|helpful|good) (?:if|to)"
    r"|please (?:add|support|allow))\b",
    re.IGNORECASE,
)
_SHORTEST = 15


def wishes_in(section: Section) -> Iterator[tuple[Statement, str]]:
    """Each wish, and the statement that holds it."""
    if section.topic in (*WANTED, *UNWANTED):
        return
    statements = [found for found in statements_in(section.blocks) if found.kind != "code"]
    is_asked_for = section.topic in (Topic.WISH, Topic.PROPOSAL)
    is_announced = False  # by a line like "The command should:"
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        if statement.kind == "item":
            is_whole = is_asked_for or is_announced or statement.checkbox
            texts = [statement.text] if is_whole else _wishful(statement.text)
        else:
            is_answer = is_asked_for and statement is statements[0]
            texts = _SENTENCE_END.split(statement.text)[:1] if is_answer else []
            texts = list(dict.fromkeys(texts + _wishful(statement.text)))
            is_announced = bool(texts and following and following.kind == "item" and texts[-1].endswith(":"))
            texts = texts[:-1] if is_announced else texts
        if texts and not steering.is_instruction(statement.text) and not notations.is_legal(statement.text):
            yield from ((statement, text) for text in texts if _says_something(notations.split_id(text)[1]))


def _wishful(text: str) -> list[str]:
    return [
        sentence
        for sentence in _SENTENCE_END.split(text)
        if len(sentence) >= _SHORTEST and not sentence.endswith("?")
        if OBLIGATION.search(sentence) or _DESIRE.search(sentence)
    ]


def _says_something(text: str) -> bool:
    return not filler.is_filler(text) and not filler.is_chore(text)
