"""Adding redproof's hooks to Claude Code's settings, beside whatever those hold."""

import json
import os
import re
from pathlib import Path
from typing import Any

from redproof.model.errors import RedproofError
from redproof.model.setup import SetupStep
from redproof.system.text import read_text

SETTINGS_FILE = ".claude/settings.json"
_HOOKS = {"SessionStart": ("session-start", 60), "Stop": ("stop", 900)}  # the argument, and the seconds allowed


def hooks_step(root: Path, strict: bool) -> SetupStep:
    """The step that adds the hooks. It keeps indentation and line endings, and leaves a broken file alone."""
    exists = os.path.lexists(root / SETTINGS_FILE)
    try:
        text = read_text(str(root / SETTINGS_FILE), "the file") if exists else ""
        settings = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
        added = _add_hooks(settings, strict)
    except RedproofError as error:
        return _left_alone(f"the hooks were not added: {error.message}")
    except (ValueError, RecursionError) as error:
        return _left_alone(f"the hooks were not added, as it is not plain JSON ({error}); mend it and run init again")
    except (AttributeError, TypeError):
        return _left_alone("the hooks were not added, as its `hooks` are not in Claude Code's form")
    if not added:
        return _left_alone("it has the hooks already")
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    content = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    has_crlf = exists and b"\r" in (root / SETTINGS_FILE).read_bytes()
    return SetupStep(
        part="hooks",
        path=SETTINGS_FILE,
        action="extend" if exists else "create",
        why="Claude Code hooks that refuse a stop while the session's change is unproven"
        + (", or its tests leave gaps" if strict else ""),
        content=content.replace("\n", "\r\n") if has_crlf else content,
        shown=json.dumps({"hooks": added}, indent=2),
    )


def _left_alone(why: str) -> SetupStep:
    return SetupStep(part="hooks", path=SETTINGS_FILE, action="keep", why=why)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object as a dict. A repeated key is refused, as writing the file again would lose one of its values."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


def _add_hooks(settings: dict[str, Any], strict: bool) -> dict[str, object]:
    """Add the missing hooks to `settings`, or make an existing Stop hook strict. Returns what is new, by event."""
    added: dict[str, object] = {}
    for event, (argument, seconds) in _HOOKS.items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        call = re.compile(rf"redproof\W* hook\b.*? {argument}\b")
        ours = [hook for group in groups for hook in group.get("hooks", []) if call.search(hook.get("command", ""))]
        if not ours:
            ours = [{"type": "command", "command": f"redproof hook {argument}", "timeout": seconds}]
            groups.append({"hooks": ours})
            added[event] = [{"hooks": ours}]
        if strict and event == "Stop" and "--strict" not in ours[0]["command"]:
            ours[0]["command"] = call.sub(r"\g<0> --strict", ours[0]["command"], count=1)
            added[event] = [{"hooks": ours}]
    return added
