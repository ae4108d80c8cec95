"""Cutting a document into sections at its headings and labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from redproof.issue.criteria import notations
from redproof.issue.criteria.blocks import BOLD_LINE, Block, plain
from redproof.issue.criteria.captions import condition_in
from redproof.issue.criteria.headings import UNWANTED, WANTED, Topic, topic_of

_LABEL, _GROUP = 7, 8  # levels below Markdown's six
_WITH_AN_ARTICLE = re.compile(r".* (a|an|the) .*[^:：?]")
_LEADING_BOLD = re.compile(r"\*\*(?P<label>[^*]{1,70})\*\*\s+(?P<rest>[^a-z].*)")
_LEADING_LABEL = re.compile(r"(?P<label>[^:：`]{1,70})[:：](?!//|:)(?:[*_]{1,2}(?=\s|$))?\s*(?P<rest>.*)")


@dataclass
class Section:
    """The blocks up to the next heading or label. `topic` is the heading's own, or else that of the one above it."""

    title: Block
    topic: Topic | None
    parent: "Section | None" = None
    blocks: list[Block] = field(default_factory=list)

    @property
    def name(self) -> str:
        return plain(self.title.text)

    def lineage(self) -> Iterator["Section"]:
        """This section, then each that encloses it."""
        section: Section | None = self
        while section:
            yield section
            section = section.parent


def sections_of(blocks: list[Block]) -> list[Section]:
    """The sections in order. The first has no title, and holds what comes before any heading."""
    return _divide(blocks, Section(Block("heading", "", 0, 0), None))


def _divide(blocks: list[Block], first: Section) -> list[Section]:
    sections = [first]
    flat = [part for block in blocks for part in _with_labels_detached(block)]
    for block, following in zip(flat, [*flat[1:], None], strict=False):
        current = sections[-1]
        if inner := _section_in_item(block, current):
            sections += [*inner, replace(current, title=replace(current.title, text=""), blocks=[])]
        elif titled := _as_title(block, following, current):
            sections.append(_open(titled[0], current))
            sections[-1].blocks += titled[1:]
        else:
            current.blocks.append(block)
    return sections


def _section_in_item(item: Block, current: Section) -> list[Section]:
    """The sections that a list item opens: `- Out of scope:` over a list, or `- Expected: …` among a bug's facts."""
    if item.kind != "item":
        return []
    title, *rest = _split_label(item) or [item]
    topic = topic_of(plain(title.text))
    is_labelled_criterion = rest and current.topic is Topic.CRITERIA and topic is not Topic.REFUSED
    if topic not in (*WANTED, *UNWANTED) or not (rest or item.children) or is_labelled_criterion:
        return []
    opened = Section(replace(title, kind="line", level=_LABEL, children=[]), topic, current)
    return _divide([*rest, *item.children], opened)


def _with_labels_detached(block: Block) -> Iterator[Block]:
    """The block, and then any label that Markdown took for a part of it, with what follows that label.

    Markdown joins a line to the item above unless a blank line parts them, but a label is meant to stand alone.
    """
    kept, detached = _cut_at_label(block)
    yield kept
    for child in detached:
        yield from _with_labels_detached(child)


def _cut_at_label(item: Block) -> tuple[Block, list[Block]]:
    """The item up to the first label in it, at any depth, and the blocks from that label on."""
    for index, child in enumerate(item.children):
        if child.kind == "line" and not child.indented and _stands_alone(child, item):
            kept, detached = [], [replace(child, opens_paragraph=True)]
        else:
            shortened_child, detached = _cut_at_label(child)
            kept = [shortened_child]
        if not detached:
            continue
        shortened = replace(item, children=item.children[:index] + kept, end=max(item.start + 1, detached[0].start))
        return shortened, detached + item.children[index + 1 :]
    return item, []


def _stands_alone(line: Block, item: Block) -> bool:
    text = plain(line.text)
    if notations.STEP.match(text):
        return bool(condition_in(line)) and not notations.GIVEN.match(plain(item.text))
    is_label = BOLD_LINE.fullmatch(line.text) or text.endswith((":", "：")) or _split_label(line) or topic_of(text)
    return bool(is_label or notations.SCENARIO.match(text) or notations.split_id(text)[0] or item.text.endswith("."))


def _split_label(block: Block) -> list[Block]:
    """`Expected: it expires` as a label and its text, if the label is a familiar one."""
    text = plain(block.text)
    if notations.split_id(text)[0] or notations.REQUIREMENT.match(text):
        return []
    for pattern in (_LEADING_LABEL, _LEADING_BOLD):
        if (match := pattern.match(block.text)) and match["rest"] and topic_of(plain(match["label"])):
            rest = Block("line", match["rest"], block.start, block.start + 1)
            return [replace(block, text=match["label"]), rest]
    return []


def _as_title(block: Block, following: Block | None, current: Section) -> list[Block]:
    """A heading, or a line that serves as one, and then any text that follows it on that line."""
    if block.kind == "heading":
        split = _split_label(block)
        return split if split and topic_of(plain(split[0].text)) is Topic.EXPECTED else [_before_colon(block)]
    text = plain(block.text)
    if block.kind != "line" or notations.SCENARIO.match(text) or notations.split_id(text)[0]:
        return []
    label = replace(block, level=_LABEL)
    if split := _split_label(label):
        return split
    return [label] if _is_label(block, following, current) else []


def _before_colon(heading: Block) -> Block:
    """The part of a heading that gives its topic: two words of `Acceptance criteria: cart`, all of `Fix: cart`."""
    split = _split_label(heading)
    return split[0] if split and topic_of(plain(split[0].text)) in (Topic.CRITERIA, Topic.REFUSED) else heading


def _is_label(line: Block, following: Block | None, current: Section) -> bool:
    """Whether a whole line serves as a heading."""
    text = plain(line.text)
    is_bold = bool(BOLD_LINE.fullmatch(line.text))
    opens_list = following is not None and following.kind in ("item", "row")
    if topic := topic_of(text):
        is_a_sentence = not opens_list and _goes_on_with_criteria(line, current)
        return is_bold or (not is_a_sentence and _is_familiar_label(text, topic, opens_list, current))
    if notations.STEP.match(text) or condition_in(line) or following is None:
        return False
    # An unfamiliar label is one only between what a section has to say and something of its own.
    if is_bold and not text.endswith(".") and len(text.split()) <= 8:
        return bool(current.blocks) or opens_list
    return opens_list and any(last.kind in ("item", "row") for last in current.blocks[-1:])


def _goes_on_with_criteria(line: Block, current: Section) -> bool:
    """Whether it is the next of some criteria without bullets, as "Shows a hint" is. A label has no article."""
    follows_one = current.topic is Topic.CRITERIA and any(last.kind == "line" for last in current.blocks[-1:])
    return follows_one and not line.opens_paragraph and bool(_WITH_AN_ARTICLE.fullmatch(plain(line.text)))


def _is_familiar_label(text: str, topic: Topic, opens_list: bool, current: Section) -> bool:
    """Whether plain words that name a topic are a label, and not a sentence or the answer to the label above."""
    if text.endswith((":", "：", "?")):
        return True
    is_short = len(text.split()) <= 4 and not text.endswith(".")
    answers_a_label = topic is Topic.OTHER and current.topic in WANTED and not current.blocks
    return (is_short or opens_list) and not answers_a_label


def _open(title: Block, previous: Section) -> Section:
    """The empty section that a title begins, with its parent and its topic."""
    topic = topic_of(plain(title.text))
    if topic is None and _is_group_label(title, previous):
        title = replace(title, level=_GROUP)
    if topic is Topic.EXCLUDED and _is_document_title(title, previous):
        topic = None
    above = list(previous.lineage())
    parent = next((section for section in above if section.title.level < title.level), above[-1])
    is_overruled = parent.topic is Topic.REFUSED and (title.kind == "heading" or topic not in WANTED)
    inherits = topic is None and parent.topic is not Topic.OTHER
    return Section(title, parent.topic if inherits or is_overruled else topic, parent)


def _is_document_title(title: Block, previous: Section) -> bool:
    return title.level == 1 and previous.parent is None and len(title.text.split()) > 3


def _is_group_label(title: Block, previous: Section) -> bool:
    """Whether a label only groups the items of the familiar label above it, which then has none of its own."""
    if title.kind == "heading" or previous.title.level < _LABEL:
        return False
    has_items = any(block.kind != "line" or not block.text.endswith(":") for block in previous.blocks)
    return previous.title.level == _GROUP or (previous.topic is not None and not has_items)
