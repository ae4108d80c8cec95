"""Gherkin, in a code block, in prose or as a list. A scenario, with its steps and examples, is one criterion."""

from dataclasses import dataclass, field, replace

from redproof.issue.criteria import notations
from redproof.issue.criteria.blocks import Block, plain

_MOST_LINES = 200


@dataclass
class Scenario:
    """A run of Given, When and Then steps, with its lines. `title` is None without a "Scenario:" line."""

    title: str | None
    start: int
    end: int
    steps: list[str] = field(default_factory=list)

    @property
    def has_action(self) -> bool:
        return any(notations.WHEN.match(step) for step in self.steps)

    @property
    def has_outcome(self) -> bool:
        return any(notations.THEN.match(step) for step in self.steps)

    @property
    def is_unmistakable(self) -> bool:
        """Whether it has a title, or all of Given, When and Then. Prose can start lines with "when" and "then" too."""
        has_all_parts = notations.GIVEN.match(self.steps[0]) and self.has_action
        return self.title is not None or bool(has_all_parts)

    @property
    def text(self) -> str:
        steps = " ".join(self.steps)
        return f"{self.title.rstrip('.:')}: {steps}" if self.title else steps


def with_scenarios(blocks: list[Block]) -> list[Block | Scenario]:
    """The blocks, with each run of them that forms a scenario replaced by it."""
    result: list[Block | Scenario] = []
    blocks = [part for block in blocks for part in _unpacked(block)]
    position = 0
    while position < len(blocks):
        scenario, after = _scenario_at(blocks, position)
        result += [scenario] if scenario else blocks[position:after]
        position = after
    return result


def _title_in(block: Block) -> str | None:
    """The title on a "Scenario:" line, which may be empty. None for any other block."""
    text = block.text if block.in_code else plain(block.text)
    given_id, rest = notations.split_id(text)
    if match := notations.SCENARIO.match(rest) or (block.in_code and notations.EXAMPLE.match(rest)):
        title = rest[match.end() :]
        return f"{given_id}: {title}" if given_id else title
    return None


def _unpacked(block: Block) -> list[Block]:
    """A code block of Gherkin as its lines, and an item that is a scenario's title as its parts."""
    if block.kind == "code":
        lines = enumerate(map(str.strip, block.text.split("\n")), block.start)
        parts = [Block("line", line, number, number + 1, in_code=True) for number, line in lines if line]
        if any(notations.THEN.match(part.text) for part in parts) and any(_may_open_scenario(part) for part in parts):
            return parts
    if block.children and _title_in(block) is not None:
        return [replace(block, children=[], end=block.start + 1), *block.children]
    return [block]


def _may_open_scenario(block: Block) -> bool:
    text = plain(block.text)
    return _title_in(block) is not None or bool(notations.GIVEN.match(text) or notations.WHEN.match(text))


def _scenario_at(blocks: list[Block], position: int) -> tuple[Scenario | None, int]:
    """The scenario that starts here, if one does, and where to look next."""
    first = blocks[position]
    if first.kind in ("code", "row") or not _may_open_scenario(first):
        return None, position + 1
    scenario = Scenario(_title_in(first), first.start, first.end)
    after = position + (scenario.title is not None)
    while after < min(len(blocks), position + _MOST_LINES) and _continues(scenario, blocks[after]):
        _extend(scenario, blocks[after])
        after += 1
    # One item that holds all its steps is a criterion as it stands.
    is_scenario = scenario.has_outcome or (
        scenario.title is not None and any(map(notations.is_self_declared, scenario.steps))
    )
    return (scenario, after) if is_scenario else (None, position + 1)


def _extend(scenario: Scenario, block: Block) -> None:
    """Add a block as a new step, or as the rest of the last one. A description adds only its lines."""
    if block.in_code:
        text = " ".join(block.text.split())
    else:
        text = " ".join(plain(part.text) for part in [block, *block.children])
    is_step = notations.STEP.match(text) or (block.in_code and text.startswith("* "))
    if is_step or notations.EXAMPLES.match(text) or block.kind == "row":
        scenario.steps.append(text)
    elif scenario.steps and not block.in_code and block.kind == "line":
        scenario.steps[-1] += " " + text
    scenario.end = block.end


def _continues(scenario: Scenario, block: Block) -> bool:
    """Whether the block belongs to the scenario above it."""
    text = plain(block.text)
    if _title_in(block) is not None or notations.BACKGROUND.match(text) or text.startswith(("@", "Rule:", "Feature:")):
        return False
    if notations.GIVEN.match(text) or notations.WHEN.match(text):
        return scenario.title is not None or not _starts_another(scenario, text)
    if notations.STEP.match(text) or notations.EXAMPLES.match(text) or block.kind == "row" or block.in_code:
        return True
    return block.kind == "line" and _is_wrapped_step_or_description(scenario, block)


def _starts_another(scenario: Scenario, step: str) -> bool:
    """Whether a Given or When step starts the next scenario, where there are no titles to tell."""
    if not scenario.steps:
        return False
    last = scenario.steps[-1]
    is_given_after_when = notations.GIVEN.match(step) and scenario.has_action
    is_second_when = notations.WHEN.match(step) and notations.WHEN.match(last)
    either_is_whole = notations.is_self_declared(step) or notations.is_self_declared(last)
    return bool(scenario.has_outcome or is_given_after_when or is_second_when or either_is_whole)


def _is_wrapped_step_or_description(scenario: Scenario, line: Block) -> bool:
    if scenario.steps:
        return not line.opens_paragraph and plain(line.text)[:1].islower()
    return not line.opens_paragraph or scenario.title is not None
