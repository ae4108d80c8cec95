"""Hints for a coding agent, which must not offer it a way around the check."""

import re

from msgspec.structs import replace

from redproof.model.trace import Risk

_WAY_OUT = re.compile(r"--refactor|`refactor:|--allow|Redproof-Allow|\bwaive", re.IGNORECASE)


def without_ways_out(risk: Risk) -> Risk:
    """The risk, without the sentences of its hint that suggest a refactor claim or a waiver."""
    sentences = re.split(r"(?<=\.) (?=[A-Z])", risk.hint or "")
    return replace(risk, hint=" ".join(sentence for sentence in sentences if not _WAY_OUT.search(sentence)) or None)
