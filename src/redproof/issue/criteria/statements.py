"""The statements that one section makes: its items, rows, scenarios and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from redproof.issue.criteria import notations
from redproof.issue.criteria.blocks import Block, plain, walk
from redproof.issue.criteria.headings import Topic, topic_of
from redproof.issue.criteria.scenarios import Scenario, with_scenarios

_ID_COLUMN = re.compile(r"(?:ac |req\w* )?(?:id|#|no\.?|nr\.?|n[º°]|ref|key)|ac|", re.IGNORECASE)
_MAIN_COLUMN = re.compile(
    r"description|descri[cç]\w+|beschreibung|crit[eèé]ri?\w+|kriterium|statement|behaviou?r", re.I
)
_SIDE_COLUMN = re.compile(
    r"status|done|met|priority|owner|assignee|notes?|comments?|tests?|verif\w+( by)?|type|\W*", re.I
)
_WRAP_WIDTH, _LONGEST_PARAGRAPH = 60, 4000


@dataclass(frozen=True)
class Statement:
    """`declared` is whether its form alone makes it a criterion, in whatever section it stands."""

    kind: Literal["item", "prose", "code"]
    text: str
    start: int
    end: int
    declared: bool = False
    checkbox: bool = False
    number: str = ""
    columns: str = ""


def statements_in(blocks: list[Block]) -> list[Statement]:
    statements: list[Statement] = []
    previous: Block | Scenario | None = None
    for block in with_scenarios(blocks):
        if isinstance(block, Scenario):
            statements.append(Statement("item", block.text, block.start, block.end, block.is_unmistakable))
        elif block.kind == "item":
            statements += _items(block)
        elif block.kind == "row":
            statements.append(_row(block))
        elif block.kind == "code":
            statements.append(Statement("code", " ".join(block.text.split()), block.start, block.end))
        elif block.in_code:
            continue  # a feature's name, background or tags
        elif _is_wrapped(previous, block) and len(statements[-1].text) < _LONGEST_PARAGRAPH:
            statements[-1] = _prose(f"{statements[-1].text} {plain(block.text)}", statements[-1].start, block.end)
        else:
            statements.append(_prose(plain(block.text), block.start, block.end))
        previous = block
    return _under_their_ids(statements)


def _under_their_ids(statements: list[Statement]) -> list[Statement]:
    """`AC-2: Negative times`, on a line of its own, is one statement with the steps or the list below it."""
    groups: list[list[Statement]] = []
    for statement in statements:
        if groups and _belongs_to(groups[-1][0], statement):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return [merged(group) for group in groups]


def _belongs_to(first: Statement, statement: Statement) -> bool:
    given_id, title = notations.split_id(first.text)
    if first.kind != "prose" or not (given_id and first.declared) or notations.split_id(statement.text)[0]:
        return False
    return statement.kind == "item" or (statement.start == first.end and len(title.split()) <= 3)


def merged(group: list[Statement]) -> Statement:
    first, *rest = group
    if not rest:
        return first
    text = " ".join([first.text + ":" * first.text[-1].isalnum(), *(statement.text for statement in rest)])
    return replace(first, kind="item", text=text, end=rest[-1].end, columns=" ".join(s.columns for s in rest))


def _prose(text: str, start: int, end: int) -> Statement:
    return Statement("prose", text, start, end, notations.is_self_declared(text))


def _is_wrapped(previous: Block | Scenario | None, line: Block) -> bool:
    """Whether a line goes on with the one above, or is the next in a list that has no bullets."""
    if not isinstance(previous, Block) or previous.kind != "line" or previous.in_code:
        return False
    text, above = plain(line.text), plain(previous.text)
    if line.opens_paragraph or notations.split_id(text)[0]:
        return False
    if notations.is_self_declared(text) and notations.is_self_declared(above):
        return False
    is_unfinished = above.endswith((",", ":")) or (
        len(above) > _WRAP_WIDTH and not above.endswith((".", "!", "?", "。"))
    )
    return is_unfinished or not (text[:1].isupper() or text[:1] == "`" or text[:1] > "\u2e7f")


def _items(item: Block) -> Iterator[Statement]:
    """An item and its details are one statement, unless what is nested in it stands on its own."""
    nested = [child for child in item.children if child.kind == "item"]
    if nested and _are_separate(item, nested):
        own = replace(
            item, children=item.children[: item.children.index(nested[0])], end=max(item.start + 1, nested[0].start)
        )
        if not _is_caption(item):
            yield from _items(own)
        yield from statements_in(list(nested))
        return
    lines = " ".join([item.text, *(child.text for child in item.children if child.kind == "line")])
    own_lines = {id(child) for child in item.children if child.kind == "line"}
    details = [child for child in walk(item.children) if id(child) not in own_lines]
    text = plain(lines)
    listed = [" ".join(part.text.split()) if part.kind == "code" else plain(part.text) for part in details]
    if all(map(notations.STEP.match, listed)):
        text = " ".join([text, *listed]).strip()
    else:
        text = (text + (" " if text.endswith((":", ".")) or not text else ": ") + "; ".join(listed)).strip()
    yield Statement("item", text, item.start, item.end, notations.is_self_declared(text), item.checkbox, item.number)


def _is_caption(item: Block) -> bool:
    text = plain(item.text)
    return not notations.split_id(text)[0] and (len(text.split()) <= 3 or text.endswith(":")) and text[-1:] <= "\u2e7f"


def _are_separate(item: Block, nested: list[Block]) -> bool:
    texts = [plain(child.text) for child in nested]
    if all(map(notations.STEP.match, texts)) and not all(map(notations.is_self_declared, texts)):
        return False
    if all(child.checkbox for child in nested) or all(map(notations.is_self_declared, texts)):
        return True
    is_name = _is_caption(item) and len(plain(item.text).split()) <= 3 and not item.checkbox
    return is_name and all(len(text.split()) >= 3 for text in texts)


def _row(row: Block) -> Statement:
    cells = [(plain(column), plain(re.sub(r"<br ?/?>", " ", cell))) for column, cell in row.cells]
    ids = [cell for column, cell in cells[:1] if _ID_COLUMN.fullmatch(column) and len(cell) < 16]
    ids = ids or [cell for _, cell in cells[:1] if notations.split_id(cell + ": ")[0] and len(cell) < 16]
    cells = [
        (column, cell) for column, cell in cells[len(ids) :] if cell and not _SIDE_COLUMN.fullmatch(column or "-a")
    ]
    named = [cell for column, cell in cells if topic_of(column) in (Topic.CRITERIA, Topic.REQUIREMENTS)]
    is_alone = len(cells) == 1 or not any(topic_of(column) is Topic.EXPECTED for column, _ in cells)
    main = named or [cell for column, cell in cells if _MAIN_COLUMN.fullmatch(column) or len(cells) == 1]
    if main and is_alone:
        text = main[0]
    elif all(notations.STEP.fullmatch(column) for column, _ in cells):
        text = " ".join(f"{column} {cell}" for column, cell in cells)
    else:
        text = "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells)
    text = " ".join([*(f"{given}:" for given in ids if notations.split_id(given + ": ")[0]), text])
    if expected := _expected_beside_actual(cells):
        return Statement("item", expected, row.start, row.end, True, columns=" ".join(column for column, _ in cells))
    declared = bool(named) or notations.is_self_declared(text)
    return Statement("item", text, row.start, row.end, declared, columns=" ".join(column for column, _ in cells))


def _expected_beside_actual(cells: list[tuple[str, str]]) -> str:
    """A bug's table of what should happen and what does: the row, less the latter."""
    topics = [topic_of(column) for column, _ in cells]
    if Topic.EXPECTED not in topics or Topic.EXCLUDED not in topics:
        return ""
    kept = [(column, cell) for column, cell in cells if not column.lower().startswith(("actual", "current", "got"))]
    return kept[0][1] if len(kept) == 1 else "; ".join(f"{column}: {cell}" for column, cell in kept)
