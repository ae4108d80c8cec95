"""`redproof hook`: Claude Code's SessionStart and Stop hooks."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import click

from redproof.cli import options
from redproof.model.errors import RedproofError

Answer = dict[str, object]
_BEYOND_THE_AGENT = ("bad_event", "no_repository", "no_commits", "no_git", "interrupted", "internal")


class Event(NamedTuple):
    repo: Path
    session: str
    was_refused: bool


@click.command(short_help="Answer a Claude Code hook; `redproof init` sets them up.")
@click.argument("moment", type=click.Choice(["session-start", "stop"]))
@click.option("--quick", is_flag=True, help="Run only the changed tests.")
@options.python
@options.sandbox
def hook(moment: str, quick: bool, **flags: Any) -> int:
    """Read a hook's JSON on standard input, and answer on standard output.

    session-start remembers the working tree. stop checks what has changed since, and refuses the stop while that is
    unproven or inconclusive. It exits 0 whatever happens, as Claude Code reads exit 2 as another refusal.
    """
    import json

    from redproof.cli import console, errors

    event = None
    try:
        event = _read_event()
        answer = _session_start(event) if moment == "session-start" else _stop(event, quick, flags)
    except Exception as error:
        problem = errors.explain(error)
        text = f"redproof could not check this session: {problem.message.rstrip('.')}. {problem.hint}"
        answer = {"systemMessage": text}
        if moment == "stop" and event and not event.was_refused and problem.code not in _BEYOND_THE_AGENT:
            answer = {"decision": "block", "reason": f"{text} If that is beyond your task, tell the user, and stop."}
    if answer:
        console.show(json.dumps(answer))
    return 0


def _read_event() -> Event:
    import json
    import re

    from redproof.issue.reading import read_text

    try:
        fields = json.loads(read_text("-", "the hook's event"))
        folder = os.environ.get("CLAUDE_PROJECT_DIR") or fields.get("cwd") or "."
        session = re.sub(r"[^\w-]", "_", fields.get("session_id") or "session", flags=re.ASCII)[:100]
        return Event(Path(folder), f"claude-{session}", bool(fields.get("stop_hook_active")))
    except (ValueError, TypeError, AttributeError, RecursionError):
        hint = "This command is for Claude Code to call; see `redproof init`."
        raise RedproofError("bad_event", "standard input is not a hook's JSON", hint) from None


def _session_start(event: Event) -> Answer:
    from redproof.workflows.agent_session import begin

    begin(event.repo, event.session)
    context = (
        "redproof checks this session's changes when you stop: a change of behaviour needs a test that fails "
        f"without it. To see the verdict sooner: redproof check --session {event.session}"
    )
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}


def _stop(event: Event, quick: bool, flags: dict[str, Any]) -> Answer:
    from redproof.model.progress import Progress
    from redproof.model.trace import EXIT_CODES
    from redproof.report.brief import refusal
    from redproof.report.redaction import redacted
    from redproof.report.summary import headline
    from redproof.workflows.agent_session import has_begun, may_refuse
    from redproof.workflows.check import CheckRequest, check

    # Hooks that were added during a session never saw it start; then the whole branch is checked.
    session = event.session if has_begun(event.repo, event.session) else None
    request = CheckRequest(event.repo, depth="quick" if quick else "full", flags=flags, session=session)
    trace = redacted(check(request, Progress())[0])
    command = "redproof check" + f" --session {session}" * bool(session)
    if EXIT_CODES[trace.verdict] == 0:
        return {}
    if may_refuse(event.repo, event.session, event.was_refused):
        return {"decision": "block", "reason": refusal(trace, command)}
    return {"systemMessage": f"redproof: the change is still {trace.verdict}: {headline(trace)}. See `{command}`."}
