"""Rewriting Jira markup, HTML and pasted text as Markdown."""

import re
from collections.abc import Iterator

from redproof.issue.criteria.tags import TagReader

LONGEST_LINE = 4000
_MOST_LINES_OF_A_PARAGRAPH = 100
FENCE = re.compile(r"[\s>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})")
_CODE_OR_COMMENT = re.compile(r"`[^`]*`|<!--")
_JIRA = re.compile(
    r"^h[1-6]\. |^\{(code|noformat|panel|quote)\b[^}\n]*\}|^\|\|.+\|\|\s*$|^\* .*\n\*\* [^*\n]+$", re.MULTILINE
)
_JIRA_FENCE = re.compile(r"\s*\{(?:code|noformat)(?::(\w*)[^}]*)?\}\s*")
_GHERKIN = re.compile(r"^ *Scenario(?: Outline)?:", re.MULTILINE)
_GHERKIN_COMMENT = re.compile(r"\s+#(?!#)")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_HASH_ITEM = re.compile(r"# +\S")
_LABEL_LINE = re.compile(r"\+?\*[^*]+\*\+?:?|[^#].*:")
_BULLETS = "•●○◦▪▫■□‣⁃∙·・►▶▸➢➤→✓✔✅☐☑☒❏⬜🔹🔸👉🔘🟢◆◇❖➔➡⦁\uf0b7\uf0a7\uf0fc\uf0d8"
_ODD_NUMBER = re.compile(r"^(\s*)(?:[(（](\d{1,3})[)）]\s*|(\d{1,3})(?:[、．]\s*| ?[-–:] +|[.)](?=[^\W\d_])))")
_NEW_BLOCK = re.compile(r"[\s>]*(?:$|[-*+] |\d+[.)] |#{1,6} |\|)")
_Rules = list[tuple[re.Pattern[str], str]]


def _rules(*pairs: tuple[str, str]) -> _Rules:
    return [(re.compile(pattern, re.IGNORECASE), replacement) for pattern, replacement in pairs]


_PASTED = _rules(
    (r"[\u200b\u2060\ufeff]", ""),
    (r"[\u00a0\u2002-\u200a\u202f\u3000\f\v\x85\u2028\u2029]", " "),
    (rf"^(\s*)(?:[{_BULLETS}]\ufe0f?\s*|[–—−]\s+)", r"\1- "),
    (r"(?<=[^\s|]) • (?![^`|]*[`|][^`]*$)", "\n- "),
    (r"^(\s*)(?:\d\ufe0f?\u20e3|#\.)\s+", r"\g<1>1. "),
    (r"^(\s*)[o§]\t", r"\1  - "),
    (r"^(\s*)(?=\[[ x]?\](?![(\[:]))", r"\1- "),
    (r"^(\s*)-(?=[^\W\d_]{2}|[^\W\d_] [^\W\d_]+ |\[[ x]?\])", r"\1- "),
    (r"^(\s*)[①-⑳]\s*", r"\g<1>1. "),
    (r"^(\s*)\(?(?-i:[a-z]|[ivx]{2,4})[.)]\s+", r"\1- "),
    (r"^(\s*)(?=\d{1,3}(?:\.\d{1,3})+\.?\s+(?-i:[A-Z]))", r"\1- "),
    (r"^(#{2,6})(?=[^\W\d])", r"\1 "),
)
_JIRA_INLINE = _rules(
    (r"^\{panel:[^}]*?title=([^|}]+)[^}]*\}", r"###### \1"),
    (r"(?<!\S)-(\w[^-]*\w)-(?!\S)", r"~~\1~~"),
    (r"^\+(\S.*\S)\+(:?)\s*$", r"\1\2"),
    (r"^\s*\([/x!]\) +", "- "),
    (r"^\{panel\}\s*$", "######"),
    (r"\{(?:color|quote|panel)\b[^}]*\}", ""),
    (r"\{\{([^{}]+)\}\}", r"`\1`"),
    (r"\[([^\[\]|]+)\|(https?:[^\]]+)\]", r"[\1](\2)"),
)


def as_markdown(text: str) -> list[tuple[int, str]]:
    """Each line of Markdown, with the number of the line that it came from."""
    lines = [line[:LONGEST_LINE] for line in without_comments(text).split("\n")]
    is_jira = bool(_JIRA.search(text)) or _numbers_with_hashes(lines)
    is_gherkin = bool(_GHERKIN.search(text))
    rewritten, tags = [], TagReader(text)
    fence, margin = "", None
    for number, line in enumerate(_without_tasklist_fences(lines)):
        if is_jira:
            line = _from_jira_fence(line)
        was_fenced, fence = bool(fence), _fence_after(line, fence)
        if is_gherkin and not fence and _GHERKIN_COMMENT.match(line):
            line = ""
        if line and not (was_fenced or fence):
            line = _apply(_PASTED, _from_jira(line) if is_jira else line)
            line, margin = _outdented(_with_plain_number(line, margin is not None), margin)
            line = _unrolled(tags.as_markdown(line))
        rewritten += [(number, part) for part in line.split("\n")]
    return rewritten


def _with_plain_number(line: str, is_in_a_list: bool) -> str:
    """`(2)` or `2、` as `2. `. Specs cite the number, but only a 1 can start a list below a paragraph."""
    if not (match := _ODD_NUMBER.match(line)):
        return line
    number = int(match[2] or match[3]) if is_in_a_list else 1
    return f"{match[1]}{number}. {line[match.end() :]}"


def _from_jira_fence(line: str) -> str:
    opening = _JIRA_FENCE.fullmatch(line)
    return "```" + (opening[1] or "") if opening else line


def _without_tasklist_fences(lines: list[str]) -> Iterator[str]:
    """The lines, with the fences and the default title of GitHub's task lists blanked. Such lists are not code."""
    inside = False
    for line in lines:
        if line.strip() == ("```" if inside else "```[tasklist]"):
            inside, line = not inside, ""
        yield "" if inside and line.strip() == "### Tasks" else line


def _outdented(line: str, margin: int | None) -> tuple[str, int | None]:
    """The line, moved to the left if its list is indented as a whole, and the margin for the next line.

    `margin` is the list's indentation, or None outside a list.
    """
    if not line.strip():
        return line, margin
    indent = len(line) - len(line.lstrip())
    if _ITEM.match(line):
        margin = indent if margin is None else min(margin, indent)
    elif not indent:
        margin = None
    return line[min(indent, margin or 0) :], margin


def _unrolled(line: str) -> str:
    """`Criteria: 1) this; 2) that` as a label and a list."""
    if not re.match(r"[^:`]{2,40}:\** +\(?1[.)] .+ \(?2[.)] ", line):
        return line
    return re.sub(r"[;,]? +\(?(\d)[.)] +", r"\n\1. ", line)


def without_comments(text: str) -> str:
    """The text with its HTML comments blanked. A `<!--` that readers are shown, as in code, stays."""
    return _read_comments(text)[0]


def has_unclosed_comment(text: str) -> bool:
    """Whether a comment hides the rest of the text, as it does on GitHub."""
    return _read_comments(text)[1]


def _read_comments(text: str) -> tuple[str, bool]:
    lines, kept = text.split("\n"), []
    fence, in_comment = "", False
    for number, line in enumerate(lines):
        if in_comment or not (fence or FENCE.match(line)):
            line, in_comment = _cut_comments(lines, number, in_comment)
        else:
            fence = _fence_after(line, fence)
        kept.append(line)
    return "\n".join(kept), in_comment


def _cut_comments(lines: list[str], number: int, in_comment: bool) -> tuple[str, bool]:
    """One line without its comments, and whether one is still open at its end."""
    line, position = lines[number], 0
    kept: list[str] = []
    while True:
        if in_comment:
            if (end := line.find("-->", position)) < 0:
                return "".join(kept), True
            position = end + 3
        opening = next((match for match in _CODE_OR_COMMENT.finditer(line, position) if match[0] == "<!--"), None)
        if opening is None or not _opens_a_comment(lines, number, opening.start()):
            return "".join([*kept, line[position:]]), False
        kept.append(line[position : opening.start()])
        position, in_comment = opening.start() + 2, True


def _opens_a_comment(lines: list[str], number: int, column: int) -> bool:
    """Whether the `<!--` here does. As in CommonMark, one that does not start a line must end in its own paragraph."""
    line = lines[number]
    if "-->" in line[column + 2 :]:
        return True
    starts_the_line = not line[:column].strip(" \t>")
    is_in_an_item = column > 0 and number > 0 and _ITEM.match(lines[number - 1])
    if starts_the_line and not is_in_an_item:
        return True
    for later in lines[number + 1 : number + _MOST_LINES_OF_A_PARAGRAPH]:
        if _NEW_BLOCK.match(later) and not starts_the_line:
            return False
        if marker := re.search("<!--|-->", later):
            return marker[0] == "-->"
    return False


def _fence_after(line: str, fence: str) -> str:
    """The code fence that is open after this line, given the one that was open before it. "" stands for none."""
    if not (match := FENCE.match(line)):
        return fence
    if not fence:
        return match[1]
    return "" if match[1].startswith(fence) and not line[match.end() :].strip() else fence


def _numbers_with_hashes(lines: list[str]) -> bool:
    """Whether `#` numbers a list, as in Jira. Markdown hardly ever has two such headings in a row under a label."""
    return any(
        _LABEL_LINE.fullmatch(label.strip()) and _HASH_ITEM.match(first) and _HASH_ITEM.match(second)
        for label, first, second in zip(lines, lines[1:], lines[2:], strict=False)
    ) and not any(FENCE.match(line) for line in lines)


def _from_jira(line: str) -> str:
    if heading := re.match(r"\s*h([1-6])\. ", line):
        line = "#" * int(heading[1]) + " " + line[heading.end() :]
    elif item := re.match(r"\s*([#*]+|-) +(?:\([/x!?i]\) *)?", line):
        line = "  " * (len(item[1]) - 1) + "- " + line[item.end() :]
    return _apply(_JIRA_INLINE, line)


def _apply(rules: _Rules, line: str) -> str:
    for pattern, replacement in rules:
        line = pattern.sub(replacement, line)
    return line
