"""Whether a quote stands in a text, and whether it carries the statement that it is offered for."""

import html
import re
import unicodedata
from functools import lru_cache

from redproof.issue.ranking.words import stem

_FEWEST_WORDS, _LONGEST_MOVE = 3, 50
_MARKUP = re.compile("[*`\\\\\u200b\u2060\ufeff]")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|[<>]=?|[=!]=")
_FUNCTION_WORDS = frozenset(
    "a an and are as at be been being by can do does for from get gets given has have in is it its must of on "
    "s shall should that the their then there they this to was were when will with would".split()
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|none|nothing|neither|nor|without)\b|n't\b")
_AS_IT_IS = re.compile(r"\b(?:currently(?! \w+(?:ed|ing)\b)|right now|at the moment|at present)\b|^\W*today\b")
_SYMPTOM = re.compile(r"\b(?:crash(?:es|ed)|hangs|freezes|segfaults|is broken|blows up|incorrectly|wrongly)\b")
_MUSING = re.compile(
    r"\b(?:maybe|perhaps|not sure|i wonder|(?:we|i) (?:could|might|(?:also )?(?:considered|tried|thought about))"
    r"|decided against)\b"
)
_LIMIT = re.compile(r"\b(?:(?<!-)only|unless|except)\b|^\W*if\b")
_AS_IT_SHOULD_BE = re.compile(r"\b(?:should|must|shall|ought|needs? to|expect\w*|want)\b")
_SENTENCE_BREAK = re.compile(r"[.!?;](?= )|¶")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+•#|]|\d+[.)]))")


def comparable(text: str) -> str:
    """The text less the differences that copying makes: case, spacing, emphasis and the shape of quotation marks."""
    text = unicodedata.normalize("NFKC", html.unescape(text)).translate(_PLAIN_QUOTES)
    return " ".join(_MARKUP.sub("", text).casefold().split())


def _stems(text: str) -> list[str]:
    """The stems of the words of substance, in order."""
    words = _WORD.findall(comparable(text).replace("n't", " not"))
    return [stem(word) for word in words if word not in _FUNCTION_WORDS]


def _stem_set(text: str) -> set[str]:
    return set(_stems(text))


def _keeps_the_order(statement: str, quote: str) -> bool:
    """Whether the statement has its words in the quote's order. Words that swap places change who does what.

    One part may move from the front to the back, as in "at noon, it expires" and "it expires at noon".
    """
    words, quoted = list(dict.fromkeys(_stems(statement))), _stems(quote)
    for cut in range(min(len(words), _LONGEST_MOVE)):
        remaining = iter(quoted)
        if all(word in remaining for word in words[cut:] + words[:cut]):
            return True
    return False


def _negated(text: str) -> set[str]:
    """The word before each negation."""
    return {word for match in _NEGATION.finditer(text[:2000]) for word in _stems(text[: match.start()])[-1:]}


def uncarried_words(statement: str, quote: str) -> list[str]:
    """The statement's words that the quote lacks, in any inflection."""
    carried = _stem_set(quote)
    words = _WORD.findall(comparable(statement).replace("n't", " not"))
    return list(dict.fromkeys(word for word in words if word not in _FUNCTION_WORDS and stem(word) not in carried))


@lru_cache(maxsize=16)
def _searchable(text: str) -> tuple[str, str]:
    """The text with and without marks between paragraphs. The second finds a quote that runs over several."""
    return comparable(_PARAGRAPH_BREAK.sub(" ¶ ", text)), comparable(text)


def sentence_around(quote: str, text: str) -> str | None:
    """The sentence of the text in which the quote stands as whole words, if it does."""
    wanted = comparable(quote).strip(".\"' ")
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])")
    for passage in _searchable(text):
        if wanted and (match := pattern.search(passage)):
            start = max((mark.end() for mark in _SENTENCE_BREAK.finditer(passage, 0, match.start() + 1)), default=0)
            end = _SENTENCE_BREAK.search(passage, match.end())
            return passage[start : end.end() if end else None].strip(" ¶")
    return None


def why_not_carried(statement: str, quote: str, sentence: str) -> str | None:
    """Why the quote, which stands in `sentence`, does not carry the statement. None if it does.

    Words alone cannot tell a paraphrase from a contradiction, so every word of substance must be the quote's.
    """
    if missing := uncarried_words(statement, quote):
        return f"the quote does not carry the criterion: it lacks {', '.join(missing[:5])}"
    if len(_stem_set(statement)) < _FEWEST_WORDS or 2 * len(_stem_set(statement)) < len(_stem_set(quote)):
        return "the quote does not carry the criterion: they have too little in common"
    if bool(_NEGATION.search(comparable(statement))) != bool(_NEGATION.search(sentence)):
        return "the quote is cut from a sentence that says the opposite"
    moves_a_negation = " but " in sentence and _negated(comparable(statement)) - _negated(sentence)
    if moves_a_negation or not _keeps_the_order(statement, quote):
        return "the quote does not carry the criterion: its words are rearranged"
    if not all(_stem_set(limit) <= _stem_set(statement) for limit in _LIMIT.findall(sentence)):
        return "the quote is cut from a sentence that limits it"
    return _why_no_request(sentence)


def _why_no_request(sentence: str) -> str | None:
    is_symptom = _SYMPTOM.search(sentence) and not _NEGATION.search(sentence)
    if (is_symptom or _AS_IT_IS.search(sentence)) and not _AS_IT_SHOULD_BE.search(sentence):
        return "the quote says what happens now, not what should"
    if _MUSING.search(sentence):
        return "the quote is from a sentence that only weighs an idea"
    return "the quote is from a question" if sentence.endswith("?") else None
