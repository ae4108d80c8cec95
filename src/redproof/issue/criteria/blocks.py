"""A document as a flat run of headings, lines, list items, table rows and code, with their places."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from redproof.issue.criteria.markup import as_markdown

# People indent pasted lists at will, so indentation makes no code; tags are text, as in `<name>` placeholders.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "inline", "reference"])
_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_MARKED_UP = re.compile(r"[*~\\&]|\]\(|(?<![^\W_])_")
BOLD_LINE = re.compile(r"[^\w*]{0,4}(\*\*|__|\*)(?!\s)[^*]{1,200}\1\s*[:：,]?")
_CHECKBOX = re.compile(r"\[[ xX✓✔-]?\](?![(\[])\s*")


@dataclass
class Block:
    """One piece of a document. `start` and `end` are line numbers, from 0, with `end` excluded."""

    kind: Literal["heading", "line", "item", "row", "code"]
    text: str
    start: int
    end: int
    level: int = 0  # of a heading
    opens_paragraph: bool = True
    indented: bool = False
    quoted: bool = False
    in_code: bool = False
    checkbox: bool = False
    number: str = ""  # of an item in a numbered list
    children: list["Block"] = field(default_factory=list)  # of an item
    cells: list[tuple[str, str]] = field(default_factory=list)  # of a row: (column heading, content)


def blocks_of(text: str) -> list[Block]:
    """The top-level blocks of a text in Markdown, Jira markup or HTML. Their line numbers are the text's own."""
    original_numbers, lines = zip(*as_markdown(text), strict=True)
    blocks = list(_flatten(SyntaxTreeNode(_BLOCKS.parse("\n".join(lines))).children))
    for block in walk(blocks):
        block.indented = block.kind == "line" and lines[block.start][:1].isspace()
        block.quoted = lines[min(block.start, len(lines) - 1)].lstrip().startswith(">")
        block.start = original_numbers[min(block.start, len(lines) - 1)]
        block.end = original_numbers[min(block.end, len(lines)) - 1] + 1
    return blocks


def walk(blocks: list[Block]) -> Iterator[Block]:
    """Each block, followed by all that are nested in it."""
    for block in blocks:
        yield block
        yield from walk(block.children)


@lru_cache(maxsize=1 << 12)
def plain(markdown: str) -> str:
    """The words that a reader sees, on one line. Code keeps its backticks; struck-out text is dropped."""
    if not _MARKED_UP.search(markdown):
        return " ".join(markdown.split())
    parts, struck = [], 0
    for token in _INLINE.parseInline(markdown)[0].children or []:
        struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
        if struck or token.type == "image":
            continue
        if token.type == "code_inline":
            parts.append(token.markup + token.content + token.markup)
        elif token.markup == "__" and re.search(r"__[a-z]+__", markdown):  # `__init__` is a name, not bold type
            parts.append(token.markup)
        else:
            parts.append(" " if token.type.endswith("break") else token.content)
    return " ".join("".join(parts).split())


def _flatten(nodes: list[SyntaxTreeNode]) -> Iterator[Block]:
    for node in nodes:
        start, end = node.map or (0, 0)
        if node.type == "heading":
            *above, last = node.children[0].content.split("\n")  # a rule under a paragraph makes all of it a heading
            yield from _lines(above, start)
            is_sentence = node.markup in "-=" and last.endswith(".")
            yield Block("line" if is_sentence else "heading", last, start + len(above), end, int(node.tag[1]))
        elif node.type == "hr":
            yield Block("heading", "", start, end, level=7)
        elif node.type == "paragraph":
            yield from _lines(node.children[0].content.split("\n"), start)
        elif node.type == "fence":
            yield Block("code", node.content, start + 1, end)
        elif node.type == "list_item":
            yield from _item(node, start)
        elif node.type == "table":
            yield from _rows(node)
        else:
            yield from _flatten(node.children)


def _lines(lines: list[str], start: int) -> Iterator[Block]:
    columns: list[str] = []
    for number, line in enumerate(map(str.strip, lines), start):
        if line.startswith("||"):  # the head of a Jira table
            columns = line.strip("|").split("||")
        elif columns and line.startswith("|"):
            yield Block("row", line, number, number + 1, cells=list(zip(columns, line[1:].split("|"), strict=False)))
        else:
            yield Block("line", line, number, number + 1, opens_paragraph=number == start)


def _item(node: SyntaxTreeNode, start: int) -> Iterator[Block]:
    children = list(_flatten(node.children))
    first = children.pop(0) if children and children[0].kind in ("line", "heading") else Block("line", "", start, start)
    box = _CHECKBOX.match(first.text)
    text = first.text[box.end() :] if box else first.text
    end = max([first.end, *(child.end for child in children)])
    yield Block("item", text, start, end, checkbox=bool(box), number=node.info, children=children)


def _rows(table: SyntaxTreeNode) -> Iterator[Block]:
    head, *rows = (row for part in table.children for row in part.children)
    columns = [cell.children[0].content for cell in head.children]
    for row in rows:
        start, end = row.map or (0, 0)
        cells = [cell.children[0].content for cell in row.children]
        yield Block("row", " | ".join(cells), start, end, cells=list(zip(columns, cells, strict=False)))
