"""Which of a section's statements are criteria."""

import re
from dataclasses import replace

from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.blocks import Block, blocks_of, walk
from redproof.issue.criteria.headings import UNWANTED, Topic
from redproof.issue.criteria.sections import Section
from redproof.issue.criteria.statements import Passage, merged, statements_in

OBLIGATION = re.compile(
    r"\b(should(n['’]t)?|must|shall|ought to|needs? to|supposed to|expect(s|ed)?"
    r"|deve(ria)?|debe(ría)?|doit|devrait|soll(te)?|muss|долж(ен|на|но))\b|应该|應該|べき",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\b(RFC|PEP|ISO|POSIX|W3C|GPL|(?i:licen[cs]e|standard|terms of \w+))(?![a-z])")
_AT_HAND = re.compile(r"^(an? )?(running|working|recent) |\b(installed|server|account|api key|compiler)$", re.I)
_UNDECIDED = re.compile(
    r"\b(either|options?(?= ?(?:[A-C1-9]\b|:))|alternativ\w+|one of|ideas?|approaches|ways|maybe|perhaps|possibl[ey]"
    r"|could|might)\b|^or\b|\bor$",
    re.IGNORECASE,
)


def criteria_in(section: Section, following: Section | None) -> list[Passage]:
    """The statements of a section that are explicit criteria. Its topic decides which rule applies."""
    if section.topic in UNWANTED or _is_spelled_out_below(section, following):
        return []
    statements = [statement for statement in _statements(section) if not _is_filler(statement)]
    match section.topic:
        case Topic.CRITERIA if _is_inline_prose(section, statements):
            return _expectation(statements)
        case Topic.CRITERIA:
            return _acceptance(statements)
        case Topic.EXPECTED:
            return _expectation(statements)
        case Topic.REQUIREMENTS:
            return _requirements(statements, section)
        case Topic.WISH if _lists_requirements(statements) and not _UNDECIDED.search(section.name):
            return _acceptance(statements)
        case Topic.DONE:
            return [statement for statement in _acceptance(statements) if not filler.is_about_process(statement.text)]
    return _self_declared(statements, section)


def _self_declared(statements: list[Passage], section: Section) -> list[Passage]:
    """The statements that are criteria by their form alone."""
    cited = _cited_lines(section)
    return [statement for statement in statements if statement.declared and statement.start not in cited]


def _cited_lines(section: Section) -> set[int]:
    """The lines that are set off as a quotation from a standard or a licence, which binds someone else."""
    lines, introduction = set(), section.name
    for block in section.blocks:
        if not block.quoted:
            introduction = block.text
        elif _CITATION.search(introduction):
            lines.add(block.start)
    return lines


def _lists_requirements(statements: list[Passage]) -> bool:
    """Whether there is a list of things to do, as opposed to ideas to choose from, or bare names."""
    items = [index for index, statement in enumerate(statements) if statement.kind == "item"]
    if not items or all(len(statements[index].text.split()) < 3 for index in items):
        return False
    list_with_introduction = statements[max(0, items[0] - 1) : items[-1] + 1]
    return not any(_UNDECIDED.search(statement.text) for statement in list_with_introduction)


def _is_filler(statement: Passage) -> bool:
    text = notations.split_id(statement.text)[1]
    if statement.kind == "code":
        return text not in ("[]", "{}", "()", "''", '""') and filler.is_filler(text)
    return filler.is_filler(text) or filler.is_filler_word(text)


def _is_spelled_out_below(section: Section, following: Section | None) -> bool:
    """Whether a requirement is followed by scenarios or criteria, which say the same in a testable form."""
    if not (following and following.parent is section and notations.REQUIREMENT.match(section.name)):
        return False
    return following.topic is Topic.CRITERIA or bool(notations.SCENARIO.match(following.name))


def _is_inline_prose(section: Section, statements: list[Passage]) -> bool:
    """Whether the text starts on the label's own line, and holds no list."""
    starts_inline = bool(section.blocks) and section.blocks[0].start == section.title.start
    return starts_inline and all(statement.kind != "item" for statement in statements)


def _statements(section: Section) -> list[Passage]:
    """A section's statements. A title that names a scenario or bears a criterion's id is part of them."""
    title = replace(section.title, kind="line")
    if notations.SCENARIO.match(section.name):
        return statements_in([title, *section.blocks])
    statements = statements_in(_unfenced(section))
    if (
        notations.split_id(section.name)[0]
        and notations.is_self_declared(section.name)
        and not any(notations.split_id(statement.text)[0] for statement in statements)
    ):
        # `### AC-2: Negative times`, and under it what that means
        return [merged([Passage("item", section.name, title.start, title.end, declared=True), *statements])]
    return statements


def _unfenced(section: Section) -> list[Block]:
    """A section's blocks. A list of criteria that an issue form put in a code block is read as a list."""
    if section.topic is not Topic.CRITERIA or [block.kind for block in section.blocks] != ["code"]:
        return section.blocks
    code = section.blocks[0]
    inner = blocks_of(code.text)
    for block in walk(inner):
        block.start, block.end = block.start + code.start, block.end + code.start
    return inner if inner and all(block.kind == "item" for block in inner) else section.blocks


def _acceptance(statements: list[Passage]) -> list[Passage]:
    """The criteria under "Acceptance criteria": the list if there is one, or else the prose."""
    listed = [statement for statement in statements if statement.kind == "item" or statement.declared]
    chosen = listed or [statement for statement in _with_their_code(statements) if not statement.text.endswith(":")]
    return (
        []
        if all(filler.is_chore(statement.text) or filler.is_vague(statement.text) for statement in chosen)
        else chosen
    )


def _expectation(statements: list[Passage]) -> list[Passage]:
    """The criteria under "Expected": the first paragraph or list, and later ones that say what should happen."""
    statements = _with_their_code(statements)
    chosen: list[Passage] = []
    for index, statement in enumerate(statements):
        follows_on = not chosen or (statement.kind == "item" and statements[index - 1] in chosen[-1:])
        is_next_line = bool(chosen) and statement.start == chosen[-1].end
        if follows_on or is_next_line or statement.declared or _is_demand(statement.text):
            chosen.append(statement)
    return [
        statement for statement in chosen if not _is_introduction(statement) and not filler.is_vague(statement.text)
    ]


def _is_introduction(statement: Passage) -> bool:
    return statement.kind == "prose" and statement.text.endswith(":")


def _is_demand(text: str) -> bool:
    return any(match[0].lower() != "expected" for match in OBLIGATION.finditer(text))


def _with_their_code(statements: list[Passage]) -> list[Passage]:
    """The statements, with each code block joined to the sentence that introduces it."""
    joined: list[Passage] = []
    for statement in statements:
        if statement.kind != "code":
            joined.append(statement)
        elif joined and joined[-1].kind == "prose":
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} `{statement.text}`", end=statement.end)
        else:
            joined.append(replace(statement, text=f"`{statement.text}`"))
    return joined


def _requirements(statements: list[Passage], section: Section) -> list[Passage]:
    """The criteria under "Requirements", a heading that is also used for what must be installed."""
    return [
        statement
        for statement in _without_prerequisites(statements)
        if statement.declared or _is_requirement(statement, section)
    ]


def _without_prerequisites(statements: list[Passage]) -> list[Passage]:
    """The statements less things to have at hand, like "Docker installed", if a version like `Node 20+` is listed."""
    if not any(filler.is_dependency(statement.text) and re.search(r"\d", statement.text) for statement in statements):
        return statements
    return [
        statement
        for statement in statements
        if statement.declared or OBLIGATION.search(statement.text) or not _AT_HAND.search(statement.text)
    ]


def _is_requirement(statement: Passage, section: Section) -> bool:
    if statement.kind == "item":
        return not filler.is_dependency(statement.text) and not filler.is_chore(statement.text)
    is_story = statement.text.startswith("As a") or section.title.level == 1
    return (
        statement.kind == "prose"
        and not (is_story or statement.text.endswith(":"))
        and bool(OBLIGATION.search(statement.text))
    )
