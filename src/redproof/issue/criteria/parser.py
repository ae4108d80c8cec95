"""Reading the acceptance criteria in an issue or a spec."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile

from msgspec.structs import replace

from redproof.issue import steering
from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.blocks import blocks_of
from redproof.issue.criteria.captions import condition_in
from redproof.issue.criteria.headings import UNWANTED, WANTED, Topic
from redproof.issue.criteria.markup import has_unclosed_comment, without_comments
from redproof.issue.criteria.named_tests import named_tests
from redproof.issue.criteria.sections import Section, sections_of
from redproof.issue.criteria.selection import criteria_in
from redproof.issue.criteria.statements import Passage, statements_in
from redproof.issue.criteria.wishes import wishes_in
from redproof.model.conventions import Conventions
from redproof.model.issue import Criterion
from redproof.system.text import unix_lines

_MARKER = re.compile(r"\A[\s>]*(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[[ xX]\]\s+)?")
_BLANKED = "¶"  # stands for text that was taken out, so that no quote can run across the gap
_TAG = re.compile(r"\s*@([\w.-]+)")


class Document:
    """A text that may state criteria. Each has the id that the text gives it, or "" until it is `numbered`."""

    def __init__(self, text: str, source_id: str, conventions: Conventions) -> None:
        self._source_suffix = conventions.source_suffix
        self._lines, self._source_id = unix_lines(text).split("\n"), source_id
        self._sections = sections_of(blocks_of("\n".join(self._lines)))

    def explicit(self) -> list[Criterion]:
        """The criteria that the text states as such, in order."""
        return [
            self._criterion(statement, section)
            for section, after in self._with_following()
            for statement in criteria_in(section, after)
            if not steering.is_instruction(statement.text)
        ]

    def inferred(self) -> Iterator[Criterion]:
        """What seems to be asked for outside any list of criteria. What a form asked for comes first."""
        for section in sorted(self._sections, key=lambda section: section.topic is not Topic.WISH):
            for statement, text in wishes_in(section):
                yield replace(self._criterion(statement, section), id="", text=text, open_question=None)

    def is_cut_short(self) -> bool:
        """Whether a comment that is never closed hides the rest of the text."""
        return has_unclosed_comment("\n".join(self._lines))

    def empty_headings(self) -> list[str]:
        """Headings that promise criteria, with nothing in or under them."""
        return [
            section.name
            for section, after in self._with_following()
            if section.name and section.topic in (Topic.CRITERIA, Topic.EXPECTED, Topic.WISH)
            if not criteria_in(section, after) and not any(wishes_in(section))
            if not (after and after.parent is section and after.topic in WANTED)
        ]

    @cached_property
    def asking_text(self) -> str:
        """The text less what asks for nothing: comments, filler, ruled-out sections and lines aimed at a model."""
        lines = without_comments("\n".join(self._lines)).split("\n")
        for section in self._sections:
            for statement in statements_in(section.blocks):
                if _asks_for_nothing(statement, section):
                    lines[statement.start : statement.end] = [_BLANKED for _ in lines[statement.start : statement.end]]
        return re.sub(r"~~[^~\n]+~~", _BLANKED, "\n".join(lines))

    def _with_following(self) -> Iterator[tuple[Section, Section | None]]:
        return zip(self._sections, [*self._sections[1:], None], strict=True)

    def _criterion(self, statement: Passage, section: Section) -> Criterion:
        quote = _MARKER.sub("", "\n".join(self._lines[statement.start : statement.end])).strip()
        given_id, text = notations.split_id(statement.text)
        conditions = [*_conditions_in_headings(section), *statement.conditions]
        return Criterion(
            id=given_id or self._tagged_id(statement) or _id_by_place(statement, section),
            text=": ".join([*conditions, text]),
            quote=quote,
            context=" ".join([*conditions, statement.columns]).strip(),
            source_id=self._source_id,
            line=statement.start + 1,
            keep=notations.asks_for_no_change(quote),
            tests=named_tests(quote, self._source_suffix),
            open_question=filler.open_question_in(text),
        )

    def _tagged_id(self, statement: Passage) -> str | None:
        """The id in a tag, such as `@AC-3`, on the line above a scenario."""
        above = self._lines[statement.start - 1] if statement.start else ""
        tags = _TAG.findall(above) if _TAG.match(above) else []
        return next((tag for tag in tags if notations.split_id(tag + ": ")[0] == tag), None)


def _asks_for_nothing(statement: Passage, section: Section) -> bool:
    return (
        section.topic in UNWANTED
        or (section.topic is Topic.DONE and filler.is_about_process(statement.text))
        or filler.is_filler(statement.text)
        or (section.topic not in WANTED and notations.is_legal(statement.text))
        or steering.is_instruction(statement.text)
    )


def _id_by_place(statement: Passage, section: Section) -> str:
    """An id such as 3.2 for the second item under "Requirement 3", as Kiro's specs cite it. Otherwise ""."""
    requirement = next(filter(None, (notations.requirement_number(above.name) for above in section.lineage())), "")
    return f"{requirement}.{statement.number}" if requirement and statement.number else ""


def _conditions_in_headings(section: Section) -> list[str]:
    """The conditions that subheadings such as "When the order is open" set, from the outermost on."""
    inner = takewhile(lambda above: above.parent and above.parent.topic in WANTED, section.lineage())
    return [condition for above in inner if (condition := condition_in(above.title))][::-1]


def numbered(criteria: Iterable[Criterion]) -> list[Criterion]:
    """The criteria without repeats, and with unique ids: those given, and AC-1, AC-2… for the rest."""
    distinct: dict[tuple[str, str], Criterion] = {}
    texts: set[str] = set()
    for criterion in criteria:
        text = criterion.text.casefold().rstrip(".")
        if criterion.id or text not in texts:
            distinct.setdefault((criterion.id, text), criterion)
        texts.add(text)
    fresh = free_ids([criterion.id for criterion in distinct.values()])
    uses: dict[str, int] = {}
    unique = []
    for criterion in distinct.values():
        name = criterion.id or next(fresh)
        uses[name] = uses.get(name, 0) + 1
        unique.append(replace(criterion, id=name if uses[name] == 1 else f"{name}~{uses[name]}"))
    return unique


def free_ids(taken: Sequence[str]) -> Iterator[str]:
    """The ids AC-1, AC-2…, less those that are taken in any spelling (`AC1`, `ac-01`)."""
    numbers = {match[1] for name in taken if (match := re.fullmatch(r"(?i)AC[-_]?0*(\d+)", name))}
    return (f"AC-{number}" for number in count(1) if str(number) not in numbers)
