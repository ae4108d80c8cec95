"""A surviving variant as a diff that `git apply` takes at the head."""

import difflib
import io
import json
from collections.abc import Iterator

from redproof.git.tree import Tree
from redproof.judge.check.inputs import Survivor
from redproof.model.variant import Variant


def survivor_of(variant: Variant, head: Tree) -> Survivor | None:
    """None if the diff cannot be put into JSON, since it holds bytes that are not UTF-8."""
    diffs = {path: _diff(path, head.read(path) or b"", new) for path, new in variant.contents(head.read).items()}
    hunks = [line for lines in diffs.values() for line in lines[2:]]
    try:
        return Survivor(
            kind=variant.kind,
            description=variant.description,
            advice=variant.advice,
            patch=b"".join(_with_line_ends(line for lines in diffs.values() for line in lines)).decode(),
            before="\n".join(line[1:].decode().rstrip() for line in hunks if line.startswith(b"-")),
            after="\n".join(line[1:].decode().rstrip() for line in hunks if line.startswith(b"+")),
        )
    except UnicodeError:
        return None


def _diff(path: str, old: bytes, new: bytes) -> list[bytes]:
    """git ends a line only at a line feed, as a binary file does, and `bytes.splitlines` does not."""
    before, after = (_quoted(f"{side}/{path}").encode(errors="surrogateescape") for side in "ab")
    return list(difflib.diff_bytes(difflib.unified_diff, list(io.BytesIO(old)), list(io.BytesIO(new)), before, after))


def _quoted(name: str) -> str:
    """git reads a name up to a tab, and one with special characters in quotes."""
    quoted = json.dumps(name, ensure_ascii=False)
    if quoted[1:-1] != name:
        return quoted
    return f"{name}\t" if " " in name else name


def _with_line_ends(lines: Iterator[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
