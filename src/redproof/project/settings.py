"""Reading the settings from a tree."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from redproof.git.tree import Tree
from redproof.model.errors import RedproofError
from redproof.model.settings import RunnerSetting, Settings
from redproof.model.trace import RISK_KINDS
from redproof.project.declared import declared_projects
from redproof.system import platform

OWN_FILE, SHARED_FILE = "redproof.toml", "pyproject.toml"
_SETTING_NAMES = Settings.__struct_encode_fields__
_EXPECTED_VALUES = {
    "budget": 'Give a number of seconds above 0, or "none".',
    "related": 'Give a whole number from 0, or "all".',
    **dict.fromkeys(("fork", "report-only", "sandbox", "strict", "waivers"), "Give true or false, without quotes."),
    "runners": "Write each entry under a heading with double brackets: [[runners]], or [[tool.redproof.runners]].",
    "refactor-patterns": "Give a list of regular expressions, such as ['^Tidy '].",
}


def closest(word: str, choices: tuple[str, ...], what: str) -> str:
    """A hint for a word that is not among the choices."""
    import difflib

    guesses = difflib.get_close_matches(word, choices, n=1)
    return f"Did you mean {guesses[0]}?" if guesses else f"The {what} are: {', '.join(choices)}."


def settings_file(tree: Tree) -> str | None:
    """The file that holds the tree's settings, if any does."""
    if OWN_FILE in tree:
        return OWN_FILE
    return None if _tool_table(_read_toml(tree, SHARED_FILE)) is None else SHARED_FILE


def read_settings(tree: Tree) -> Settings:
    """The tree's settings: those in `OWN_FILE` if it exists, or else those in `SHARED_FILE`, or else the defaults."""
    file = OWN_FILE if OWN_FILE in tree else SHARED_FILE
    document = _read_toml(tree, file)
    values = _tool_table(document)
    if values is None:
        values = document if file == OWN_FILE else {}
    elif file == OWN_FILE and (beside := [key for key in document if key in _SETTING_NAMES]):
        message = f"{file} has {beside[0]} at its top, and a [tool.redproof] table too"
        raise RedproofError("bad_setting", message, "Keep all settings in one of the two places.")
    if not isinstance(values, dict):
        raise RedproofError("bad_setting", f"tool.redproof in {file} is not a table", "Write it as [tool.redproof].")
    for key, value in values.items():
        _require_known_names(file, key, value)
    try:
        settings = msgspec.convert({"fork": platform.can_fork_safely()} | values, Settings)
    except msgspec.ValidationError as error:
        problem, key = str(error).rsplit(" - at `$.", 1)  # Expected `int`, got `str` - at `$.repeat`
        key = key.rstrip("`")
        hint = _EXPECTED_VALUES.get(key, f"{problem}.")
        raise RedproofError("bad_setting", f"{key} in {file} has a wrong value", hint) from None
    for pattern in settings.refactor_patterns:
        _require_usable_pattern(file, pattern)
    declared_projects(settings.runners, file)
    return settings


def _require_usable_pattern(file: str, pattern: str) -> None:
    message = f"refactor-patterns in {file} has a wrong value, {pattern!r}"
    try:
        matches_nothing_in_particular = re.search(pattern, "")
    except (re.error, OverflowError, RecursionError) as error:
        raise RedproofError("bad_setting", message, f"It is not a regular expression: {error}.") from None
    if matches_nothing_in_particular:
        raise RedproofError("bad_setting", message, "It matches even an empty subject. Name words, as in '^Tidy '.")


def _tool_table(document: dict[str, Any]) -> object:
    """The value of `tool.redproof`, or None if the document has none."""
    tools = document.get("tool")
    return tools.get("redproof") if isinstance(tools, dict) else None


def _require_known_names(file: str, key: str, value: object) -> None:
    """Refuse a misspelt setting or kind of risk, with a guess at what was meant."""
    if key not in _SETTING_NAMES:
        hint = closest(key, _SETTING_NAMES, "settings")
        raise RedproofError("bad_setting", f"{file} has an unknown setting, {key!r}", hint)
    for entry in value if key == "runners" and isinstance(value, list) else ():
        for name in entry if isinstance(entry, dict) else ():
            if name not in RunnerSetting.__struct_fields__:
                hint = closest(name, RunnerSetting.__struct_fields__, "keys")
                hint = "Put that setting above the first entry of runners." if name in _SETTING_NAMES else hint
                raise RedproofError("bad_setting", f"runners in {file} has an unknown key, {name!r}", hint)
    if key in ("fail-on", "allow") and isinstance(value, list):
        for kind in value:
            if kind not in RISK_KINDS:
                message = f"{key} in {file} names an unknown kind of risk, {kind!r}"
                raise RedproofError("bad_setting", message, closest(str(kind), RISK_KINDS, "kinds"))


def _read_toml(tree: Tree, file: str) -> dict[str, Any]:
    """The parsed file. TOML is UTF-8, but UTF-16 with a byte order mark is read too, as PowerShell's `>` writes it."""
    content = tree.read(file) or b""
    # A shared file that does not mention redproof is not ours to find fault with. UTF-16 puts NULs between letters.
    if file == SHARED_FILE and b"redproof" not in content.replace(b"\0", b""):
        return {}
    is_utf_16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return tomllib.loads(content.decode("utf-16" if is_utf_16 else "utf-8-sig"))
    except (ValueError, RecursionError) as error:
        if isinstance(error, UnicodeDecodeError) or (b"\0" in content and not is_utf_16):
            raise RedproofError("bad_setting", f"{file} is not UTF-8 text", "Save it as UTF-8.") from None
        raise RedproofError("bad_setting", f"{file} is not valid TOML: {error}", "Correct that line.") from None


def rooted_at(settings: Settings, root: Path) -> Settings:
    """The settings, with a relative path in `python` taken from the repository's root."""
    if settings.python and "/" in settings.python and not settings.python.startswith("~"):
        return msgspec.structs.replace(settings, python=str(root / settings.python))
    return settings
