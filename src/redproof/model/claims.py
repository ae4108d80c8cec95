"""The files and tests that a summary names, and what is known of each."""

from typing import Literal

from msgspec import Struct


class Mention(Struct, frozen=True, kw_only=True):
    """A path, a `path::name`, or a test's bare name, and what the words around it say."""

    text: str
    path: str = ""
    name: str = ""  # dotted, without parameters
    line: int = 1
    in_code: bool = False
    said_to_be_changed: bool = False
    said_to_be_foreign: bool = False
    said_to_be_a_test: bool = False


class ClaimRow(Struct, kw_only=True):
    """`subject` is the full path or id that `text` stands for. `found` is the newer tree that holds it."""

    text: str
    line: int
    kind: Literal["file", "test", "definition"]
    subject: str
    found: Literal["head", "base", "neither"]
    known: str
