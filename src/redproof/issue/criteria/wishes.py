"""What a section seems to ask for, where it states no criteria."""

import re
from collections.abc import Iterator

from redproof.issue import steering
from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.headings import UNWANTED, WANTED, Topic
from redproof.issue.criteria.sections import Section
from redproof.issue.criteria.selection import OBLIGATION
from redproof.issue.criteria.statements import Passage, statements_in

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+(?=[A-Z`])")
_DESIRE = re.compile(
    r"\b(?:(?:I|we)(?:['’]d| would) (?:like|love)|would be (?:\w+ )?(?:nice|great|useful|helpful|good) (?:if|to)"
    r"|please (?:add|support|allow))\b",
    re.IGNORECASE,
)
_SHORTEST = 15


def wishes_in(section: Section) -> Iterator[tuple[Passage, str]]:
    """Each wish, and the statement that holds it."""
    if section.topic in (*WANTED, *UNWANTED):
        return
    for statement, texts in _candidates(section):
        if texts and not steering.is_instruction(statement.text) and not notations.is_legal(statement.text):
            yield from ((statement, text) for text in texts if _says_something(notations.split_id(text)[1]))


def _candidates(section: Section) -> Iterator[tuple[Passage, list[str]]]:
    """Each statement, and the parts of it that may be wishes."""
    statements = [statement for statement in statements_in(section.blocks) if statement.kind != "code"]
    is_asked_for = section.topic in (Topic.WISH, Topic.PROPOSAL)
    list_is_announced = False  # by a line like "The command should:"
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        if statement.kind == "item":
            is_whole = is_asked_for or list_is_announced or statement.checkbox
            yield statement, [statement.text] if is_whole else _wishful_sentences(statement.text)
        else:
            texts = _wishes_in_prose(statement.text, is_answer=is_asked_for and statement is statements[0])
            list_is_announced = _announces_list(texts, following)
            yield statement, texts[:-1] if list_is_announced else texts


def _wishes_in_prose(text: str, is_answer: bool) -> list[str]:
    """The wishful sentences. In the answer to a form's "What would you like?", the first sentence is always one."""
    opening = _SENTENCE_END.split(text)[:1] if is_answer else []
    return list(dict.fromkeys(opening + _wishful_sentences(text)))


def _announces_list(sentences: list[str], following: Passage | None) -> bool:
    return bool(sentences and following and following.kind == "item" and sentences[-1].endswith(":"))


def _wishful_sentences(text: str) -> list[str]:
    return [
        sentence
        for sentence in _SENTENCE_END.split(text)
        if len(sentence) >= _SHORTEST and not sentence.endswith("?")
        if OBLIGATION.search(sentence) or _DESIRE.search(sentence)
    ]


def _says_something(text: str) -> bool:
    return not (filler.is_filler(text) or filler.is_filler_word(text) or filler.is_chore(text))
