"""Reading the settings from a tree."""

import codecs
import re
import tomllib
from typing import Any

import msgspec

from redproof.git.tree import Tree
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.model.trace import RISK_KINDS

OWN_FILE, SHARED_FILE = "redproof.toml", "pyproject.toml"
_NAMES = Settings.__struct_encode_fields__


def closest(word: str, choices: tuple[str, ...], what: str) -> str:
    """A hint for a word that is not among the choices."""
    import difflib

    guesses = difflib.get_close_matches(word, choices, n=1)
    return f"Did you mean {guesses[0]}?" if guesses else f"The {what} are: {', '.join(choices)}."


def _document(tree: Tree, name: str) -> dict[str, Any]:
    content = tree.read(name) or b""
    if name == SHARED_FILE and b"redproof" not in content.replace(b"\0", b""):  # UTF-16 too
        return {}
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return tomllib.loads(content.decode("utf-16" if is_wide else "utf-8-sig"))
    except UnicodeDecodeError:
        raise RedproofError("bad_setting", f"{name} is not UTF-8 text", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        if b"\0" in content and not is_wide:
            raise RedproofError("bad_setting", f"{name} is not UTF-8 text", "Save it as UTF-8.") from None
        raise RedproofError("bad_setting", f"{name} is not valid TOML: {error}", "Correct that line.") from None


def settings_file(tree: Tree) -> str | None:
    """The file that holds the tree's settings, if any does."""
    if OWN_FILE in tree:
        return OWN_FILE
    tools = _document(tree, SHARED_FILE).get("tool")
    return SHARED_FILE if isinstance(tools, dict) and "redproof" in tools else None


def read_settings(tree: Tree) -> Settings:
    name = OWN_FILE if OWN_FILE in tree else SHARED_FILE
    document = _document(tree, name)
    tools = document.get("tool")
    values = (
        tools["redproof"] if isinstance(tools, dict) and "redproof" in tools else document if name == OWN_FILE else {}
    )
    if not isinstance(values, dict):
        raise RedproofError("bad_setting", f"tool.redproof in {name} is not a table", "Write it as [tool.redproof].")
    for key, value in values.items():
        if key not in _NAMES:
            raise RedproofError(
                "bad_setting", f"{name} has an unknown setting, {key!r}", closest(key, _NAMES, "settings")
            )
        for kind in value if key in ("fail-on", "allow") and isinstance(value, list) else ():
            if kind not in RISK_KINDS:
                message = f"{key} in {name} names an unknown kind of risk, {kind!r}"
                raise RedproofError("bad_setting", message, closest(str(kind), RISK_KINDS, "kinds"))
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        problem, key = re.split(r" - at `\$\.", str(error))
        raise RedproofError("bad_setting", f"{key.rstrip('`')} in {name} has a wrong value", f"{problem}.") from None
