"""What a report shows of an edited test."""

import textwrap
from difflib import SequenceMatcher


def differing_lines(old: str, new: str) -> tuple[str, str]:
    """The lines that only the old version has, and those that only the new one has."""
    old_lines, new_lines = old.splitlines(), new.splitlines()
    matcher = SequenceMatcher(None, old_lines, new_lines, autojunk=False)
    removed: list[str] = []
    added: list[str] = []
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            removed += old_lines[old_start:old_end]
            added += new_lines[new_start:new_end]
    return textwrap.dedent("\n".join(removed)), textwrap.dedent("\n".join(added))
