"""Captions that state a condition, such as "**When the order is open:**". The criteria below one hold only under it."""

from redproof.issue.criteria import notations
from redproof.issue.criteria.blocks import BOLD_LINE, Block, plain
from redproof.issue.criteria.headings import topic_of


def condition_in(block: Block) -> str:
    """The condition that a heading, or a line or item in bold or with a final colon, states. Otherwise ""."""
    text = plain(block.text)
    is_set_off = block.kind == "heading" or BOLD_LINE.fullmatch(block.text) or text.endswith((":", "："))
    if block.kind in ("code", "row") or block.in_code or not is_set_off or text.endswith("?"):
        return ""
    words = text.lstrip("".join(char for char in text[:4] if not char.isalnum()))  # less an emoji
    if not notations.CONDITION.match(words) or notations.is_self_declared(words) or topic_of(text):
        return ""
    return words.rstrip(":：,.… ")
