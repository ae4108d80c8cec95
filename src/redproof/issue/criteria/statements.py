"""The statements that one section makes: its items, rows, scenarios and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeGuard

from redproof.issue.criteria import notations
from redproof.issue.criteria.blocks import BOLD_LINE, Block, plain, walk
from redproof.issue.criteria.captions import condition_in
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
_LONGEST_ID = 15
_NEVER_FIRST = tuple("(),.;:=&|+–—→-")  # in a sentence
_Cells = list[tuple[str, str]]  # (column heading, content)


@dataclass(frozen=True)
class Passage:
    """An item, row, scenario, paragraph or code block, as plain text with its lines."""

    kind: Literal["item", "prose", "code"]
    text: str
    start: int
    end: int
    declared: bool = False  # its form alone makes it a criterion, in whatever section it stands
    checkbox: bool = False
    number: str = ""  # in a numbered list
    columns: str = ""  # the headings of its table
    conditions: tuple[str, ...] = ()  # from the captions above it


def statements_in(blocks: list[Block]) -> list[Passage]:
    """The statements that the blocks make, in order. Wrapped lines are joined."""
    statements = []
    for condition, run in _runs_under_captions(with_scenarios(blocks)):
        statements += _under(condition, _statements_of_run(run))
    return _joined_to_their_ids(statements)


def _runs_under_captions(blocks: list[Block | Scenario]) -> Iterator[tuple[str, list[Block | Scenario]]]:
    """The blocks in runs, each with the condition of its caption, or "". A caption covers one list or paragraph."""
    condition = ""
    run: list[Block | Scenario] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if caption := _condition_above(block, following):
            yield condition, run
            condition, run = caption, []
        elif condition and run and _is_line(block) and (block.opens_paragraph or not _is_line(run[-1])):
            yield condition, run
            condition, run = "", [block]
        else:
            run.append(block)
    yield condition, run


def _is_line(block: Block | Scenario | None) -> TypeGuard[Block]:
    return isinstance(block, Block) and block.kind == "line"


def _condition_above(block: Block | Scenario, following: Block | Scenario | None) -> str:
    """The condition that a line sets for the list below it or, if it is in bold, for the paragraph."""
    if not _is_line(block) or following is None or (isinstance(following, Block) and following.kind == "code"):
        return ""
    return "" if _is_line(following) and not BOLD_LINE.fullmatch(block.text) else condition_in(block)


def _under(condition: str, statements: list[Passage]) -> list[Passage]:
    if not condition:
        return statements
    # Under a caption, a line without a bullet is as good as an item.
    return [
        replace(
            statement,
            kind="code" if statement.kind == "code" else "item",
            conditions=(condition, *statement.conditions),
        )
        for statement in statements
    ]


def _statements_of_run(blocks: list[Block | Scenario]) -> list[Passage]:
    statements: list[Passage] = []
    previous: Block | Scenario | None = None
    for block in blocks:
        if isinstance(block, Scenario):
            statements.append(Passage("item", block.text, block.start, block.end, block.is_unmistakable))
        elif block.kind == "item":
            statements += _items(block)
        elif block.kind == "row":
            statements.append(_row(block))
        elif block.kind == "code":
            statements.append(Passage("code", " ".join(block.text.split()), block.start, block.end))
        elif block.in_code:
            continue  # a feature's name, background or tags
        elif _is_wrapped(previous, block) and len(statements[-1].text) < _LONGEST_PARAGRAPH:
            statements[-1] = _prose(f"{statements[-1].text} {plain(block.text)}", statements[-1].start, block.end)
        else:
            statements.append(_prose(plain(block.text), block.start, block.end))
        previous = block
    return statements


def _joined_to_their_ids(statements: list[Passage]) -> list[Passage]:
    """The statements, with a line such as `AC-2: Negative times` joined to the steps or the list below it."""
    groups: list[list[Passage]] = []
    for statement in statements:
        if groups and _belongs_to(groups[-1][0], statement):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return [merged(group) for group in groups]


def _belongs_to(first: Passage, statement: Passage) -> bool:
    given_id, title = notations.split_id(first.text)
    if first.kind != "prose" or not (given_id and first.declared) or notations.split_id(statement.text)[0]:
        return False
    return statement.kind == "item" or (statement.start == first.end and len(title.split()) <= 3)


def merged(group: list[Passage]) -> Passage:
    """One statement from a title and those below it."""
    first, *rest = group
    if not rest:
        return first
    title = f"{first.text}:" if first.text[-1].isalnum() else first.text
    text = " ".join([title, *(statement.text for statement in rest)])
    columns = " ".join(statement.columns for statement in rest)
    return replace(first, kind="item", text=text, end=rest[-1].end, columns=columns)


def _prose(text: str, start: int, end: int) -> Passage:
    return Passage("prose", text, start, end, notations.is_self_declared(text))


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
    return is_unfinished or text[:1].islower() or text.startswith(_NEVER_FIRST)


def _is_cjk(character: str) -> bool:
    """Whether it is from the East Asian scripts or above, which have neither capitals nor spaces."""
    return character > "\u2e7f"


def _items(item: Block) -> Iterator[Passage]:
    """The statements of a list item: one with all its details, unless what is nested in it stands on its own."""
    nested = [child for child in item.children if child.kind == "item"]
    if nested and _are_separate(item, nested):
        condition = condition_in(item)
        if not condition and not _is_caption(item):
            before_nested = item.children[: item.children.index(nested[0])]
            yield from _items(replace(item, children=before_nested, end=max(item.start + 1, nested[0].start)))
        yield from _under(condition, statements_in(nested))
        return
    text = _text_with_details(item)
    yield Passage("item", text, item.start, item.end, notations.is_self_declared(text), item.checkbox, item.number)


def _text_with_details(item: Block) -> str:
    """An item on one line: its text, then what is nested in it, as in `Limits: ten items; five users`."""
    further_lines = [child for child in item.children if child.kind == "line"]
    text = plain(" ".join([item.text, *(line.text for line in further_lines)]))
    already_used = set(map(id, further_lines))
    details = [
        " ".join(child.text.split()) if child.kind == "code" else plain(child.text)
        for child in walk(item.children)
        if id(child) not in already_used
    ]
    if all(map(notations.STEP.match, details)):
        return " ".join([text, *details]).strip()
    separator = " " if text.endswith((":", ".")) or not text else ": "
    return (text + separator + "; ".join(details)).strip()


def _is_caption(item: Block) -> bool:
    """Whether an item only names or introduces the list under it."""
    text = plain(item.text)
    return not notations.split_id(text)[0] and (len(text.split()) <= 3 or text.endswith(":")) and not _is_cjk(text[-1:])


def _are_separate(item: Block, nested: list[Block]) -> bool:
    """Whether the nested items are statements of their own, and not details of `item`."""
    texts = [plain(child.text) for child in nested]
    if all(map(notations.STEP.match, texts)) and not all(map(notations.is_self_declared, texts)):
        return False
    if all(child.checkbox for child in nested) or all(map(notations.is_self_declared, texts)):
        return True
    is_name = _is_caption(item) and len(plain(item.text).split()) <= 3 and not item.checkbox
    return is_name and all(len(text.split()) >= 3 for text in texts)


def _row(row: Block) -> Passage:
    """A table's row as a statement, without columns such as status and owner."""
    cells = [(plain(column), plain(cell)) for column, cell in row.cells]
    id_prefix, cells = _split_id_cell(cells)
    cells = [(column, cell) for column, cell in cells if cell and not _is_side_column(column)]
    columns = " ".join(column for column, _ in cells)
    if expected := _expected_beside_actual(cells):
        return Passage("item", expected, row.start, row.end, declared=True, columns=columns)
    text = id_prefix + _row_text(cells)
    declared = bool(_criterion_cells(cells)) or notations.is_self_declared(text)
    return Passage("item", text, row.start, row.end, declared, columns=columns)


def _split_id_cell(cells: _Cells) -> tuple[str, _Cells]:
    """The row's id as a prefix such as `AC-1: `, and the other cells. A mere row number is dropped."""
    if not cells or len(cells[0][1]) > _LONGEST_ID:
        return "", cells
    column, cell = cells[0]
    if notations.split_id(f"{cell}: ")[0]:
        return f"{cell}: ", cells[1:]
    return "", cells[1:] if _ID_COLUMN.fullmatch(column) else cells


def _is_side_column(column: str) -> bool:
    return bool(column and _SIDE_COLUMN.fullmatch(column))


def _criterion_cells(cells: _Cells) -> list[str]:
    """The cells under a heading such as "Criterion" or "Requirement"."""
    return [cell for column, cell in cells if topic_of(column) in (Topic.CRITERIA, Topic.REQUIREMENTS)]


def _row_text(cells: _Cells) -> str:
    """The one cell that states the criterion, if there is one. Otherwise all cells, each with its heading."""
    if len(cells) == 1:
        return cells[0][1]
    main = _criterion_cells(cells) or [cell for column, cell in cells if _MAIN_COLUMN.fullmatch(column)]
    if main and not any(topic_of(column) is Topic.EXPECTED for column, _ in cells):
        return main[0]
    if all(notations.STEP.fullmatch(column) for column, _ in cells):
        return " ".join(f"{column} {cell}" for column, cell in cells)
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells)


def _expected_beside_actual(cells: _Cells) -> str:
    """For a bug's table of what should happen and what does: the row less the latter. For other tables, ""."""
    topics = [topic_of(column) for column, _ in cells]
    if Topic.EXPECTED not in topics or Topic.EXCLUDED not in topics:
        return ""
    kept = [(column, cell) for column, cell in cells if not column.lower().startswith(("actual", "current", "got"))]
    return kept[0][1] if len(kept) == 1 else "; ".join(f"{column}: {cell}" for column, cell in kept)
