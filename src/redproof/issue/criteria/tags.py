"""HTML tags. Those that lay a text out become Markdown; those that it speaks of, as in "an <h1> heading", stay."""

import re
from collections import Counter

_HEADINGS = {f"h{level}": f"\n{'#' * level} " for level in range(1, 7)}
# What each tag becomes where it opens, and where it closes.
_BLOCKS = {
    **{name: (opening, "\n\n") for name, opening in _HEADINGS.items()},
    "details": ("", "\n###### "),
    "div": ("\n", ""),
    "li": ("\n- ", ""),
    "ol": ("", "\n\n"),
    "p": ("\n\n", "\n\n"),
    "summary": ("\n###### ", "\n\n"),
    "tr": ("\n- ", ""),
    "ul": ("", "\n\n"),
    **dict.fromkeys(("table", "tbody", "td", "th", "thead"), (" ", " ")),
}
_INLINE = {"b": "**", "strong": "**", "em": "", "font": "", "i": "", "span": "", "u": ""}
_CODE_OR_TAG = re.compile(
    rf"`[^`]*`|\\<|<(?P<slash>/?)(?P<name>{'|'.join([*_BLOCKS, *_INLINE, 'br'])})(?: [a-z-]+=[^<>]*| open| ?/)?>",
    re.IGNORECASE,
)
_COLUMN_HEADINGS = re.compile(r"(?:^|(?<=>))\s*(?:<tr\b[^<>]*>\s*)?<th\b[^<>]*>[^<>]*</th>", re.IGNORECASE)
_ITEM = re.compile(r"[\s>]*(?:[-*+]|\d+[.)])\s")
_BEFORE_A_WORD = (" ", "(", '"', "'", "“", "‘", "«")
_SENTENCE_ENDS = (".", ":", ";", "!", "?", "。", "：")
_REST_OF_A_SENTENCE = re.compile(r" +[a-z]|[,.;)\"'”’»]")


class TagReader:
    """Rewrites a text's lines, which it must be given in order, since a tag may be closed on a later one."""

    def __init__(self, text: str) -> None:
        self._closed_somewhere = set(re.findall(r"</(\w+)>", text.lower()))
        self._open: Counter[str] = Counter()

    def as_markdown(self, line: str) -> str:
        if "<" not in line:
            return line
        line = _COLUMN_HEADINGS.sub(" ", line)
        parts: list[str] = []
        position = 0
        for tag in _CODE_OR_TAG.finditer(line):
            if tag["name"] and self._is_layout(tag, line[position : tag.start()], is_first=not parts):
                parts += [line[position : tag.start()], self._replacement(tag)]
                position = tag.end()
        return "".join([*parts, line[position:]])

    def _is_layout(self, tag: re.Match[str], before: str, is_first: bool) -> bool:
        """`before` is the text since the line's start, or since its last layout tag."""
        name, line = tag["name"].lower(), tag.string
        after = line[tag.end() :]
        follows_text = bool(before.strip(" \t>"))
        follows_a_word = (
            follows_text and before.endswith(_BEFORE_A_WORD) and not before.rstrip().endswith(_SENTENCE_ENDS)
        )
        is_closed_here = f"</{name}>" in after.lower()
        if tag["slash"]:
            return self._open[name] > 0 or not (follows_text or name == "details" or _REST_OF_A_SENTENCE.match(after))
        if name == "br":
            return not follows_a_word or bool(_ITEM.match(after)) or _is_between_sentences(line, after)
        if name in _INLINE:
            return (
                not _REST_OF_A_SENTENCE.match(after)
                if is_closed_here
                else not follows_text and self._opens(name, after)
            )
        if is_first and _ITEM.match(line):
            return False  # whatever it means, it must not break the list apart
        if not follows_text:
            return is_closed_here or self._opens(name, after)
        if follows_a_word:
            return name in ("ol", "ul") and after.lstrip().lower().startswith("<li")
        is_in_html = self._open.total() > 0 and not before.endswith(_BEFORE_A_WORD[1:])
        return is_in_html or (is_closed_here and not before.endswith(_BEFORE_A_WORD[1:]))

    def _opens(self, name: str, after: str) -> bool:
        """Whether a tag at the start of a line, and not closed on it, opens an element rather than a sentence."""
        if name == "li" and (self._open["ul"] or self._open["ol"]):
            return True
        may_stay_open = name in ("li", "p", "td", "tr")
        return not _REST_OF_A_SENTENCE.match(after) and (may_stay_open or name in self._closed_somewhere)

    def _replacement(self, tag: re.Match[str]) -> str:
        name, closes = tag["name"].lower(), bool(tag["slash"])
        if name != "br":
            self._open[name] = max(0, self._open[name] + (-1 if closes else 1))
        if name in _INLINE:
            return _INLINE[name]
        if _is_in_a_cell(tag):
            return " "
        return "\n" if name == "br" else _BLOCKS[name][closes]


def _is_between_sentences(line: str, after: str) -> bool:
    """Whether a `<br>` with spaces around it parts two lines of prose. In a list item, it is kept to be safe."""
    return not _ITEM.match(line) and after.lstrip()[:1].isupper()


def _is_in_a_cell(tag: re.Match[str]) -> bool:
    """Whether it stands in a row of a Markdown table, which must stay on one line."""
    is_row = tag.string.lstrip().startswith("|")
    return is_row or (tag["name"].lower() == "br" and "|" in tag.string[tag.end() :])
