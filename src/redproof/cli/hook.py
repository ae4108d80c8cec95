"""`redproof hook`: Claude Code's SessionStart and Stop hooks."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import click

from redproof.cli import options
from redproof.model.errors import RedproofError

_HookReply = dict[str, object]
_ERRORS_AN_AGENT_CANNOT_FIX = ("bad_event", "no_repository", "no_commits", "no_git", "interrupted", "internal")


class _HookEvent(NamedTuple):
    """What Claude Code tells a hook."""

    repo: Path
    session: str
    was_refused: bool  # whether a Stop hook has just refused a stop


class _HookCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse as usual, but under Claude Code exit 1 on a usage error.

        To Claude Code, exit 2 is a refusal. A mistyped option would repeat it at every stop, without end.
        """
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if "CLAUDE_PROJECT_DIR" not in os.environ:
                raise
            from redproof.cli import errors

            errors.show(error, ())
            ctx.exit(1)


@click.command(cls=_HookCommand, short_help="Answer a Claude Code hook; `redproof init` sets them up.")
@click.argument("moment", type=click.Choice(["session-start", "stop"]))
@click.option("--quick", is_flag=True, help="Run only the changed tests.")
@options.budget
@options.python
@options.sandbox
def hook(moment: str, quick: bool, **flags: Any) -> int:
    """Read a hook's JSON on standard input, and answer on standard output.

    session-start remembers the working tree. stop checks what has changed since, and refuses the stop while that is
    unproven or inconclusive. It exits 0 even if it cannot check, as Claude Code reads exit 2 as another refusal.
    """
    import json

    from redproof.cli import console, errors

    event = None
    try:
        event = _read_event()
        answer = _session_start(event) if moment == "session-start" else _stop(event, quick, flags)
    except (Exception, KeyboardInterrupt) as error:
        problem = errors.explain(error)
        text = f"redproof could not check this session: {problem.message.rstrip('.')}. {problem.hint}"
        answer = {"systemMessage": text}
        if moment == "stop" and event and not event.was_refused and problem.code not in _ERRORS_AN_AGENT_CANNOT_FIX:
            answer = {"decision": "block", "reason": f"{text} If that is beyond your task, tell the user, and stop."}
    if answer:
        console.show(json.dumps(answer))
    return 0


def _read_event() -> _HookEvent:
    import json
    import re

    from redproof.system.text import read_text
    from redproof.workflows.integrations.agent_session import checkout_of

    try:
        fields = json.loads(read_text("-", "the hook's event"))
        current = Path(fields.get("cwd") or ".")  # only this follows the agent into a worktree
        folder = checkout_of(Path(os.environ.get("CLAUDE_PROJECT_DIR") or current), current)
        session = re.sub(r"[^\w-]", "_", fields.get("session_id") or "session", flags=re.ASCII)[:100]
        return _HookEvent(folder, f"claude-{session}", bool(fields.get("stop_hook_active")))
    except (ValueError, TypeError, AttributeError, RecursionError):
        hint = "This command is for Claude Code to call; see `redproof init`."
        raise RedproofError("bad_event", "standard input is not a hook's JSON", hint) from None


def _session_and_command(event: _HookEvent) -> tuple[str | None, str]:
    """The session to check, and the command that checks it.

    If its start was not recorded, the session is None, and the whole branch is checked.
    """
    from redproof.workflows.integrations.agent_session import began_here

    if began_here(event.repo, event.session):
        return event.session, f"redproof check --session {event.session}"
    return None, "redproof check"


def _session_start(event: _HookEvent) -> _HookReply:
    from redproof.workflows.integrations.agent_session import begin

    begin(event.repo, event.session)
    _, command = _session_and_command(event)
    context = (
        "redproof checks this session's changes when you stop: a change of behaviour needs a test that fails "
        f"without it. To see the verdict sooner: {command}"
    )
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}


def _stop(event: _HookEvent, quick: bool, flags: dict[str, Any]) -> _HookReply:
    from redproof.model.progress import Progress
    from redproof.report.brief import parting_note, refusal
    from redproof.report.redaction import redacted
    from redproof.workflows.check.command import CheckRequest, check
    from redproof.workflows.integrations.agent_session import may_refuse

    session, command = _session_and_command(event)
    request = CheckRequest(event.repo, depth="quick" if quick else "full", flags=flags, session=session)
    trace = redacted(check(request, Progress())[0])
    if trace.verdict in ("proven", "nothing_to_prove"):
        return {}
    if trace.exit_code and may_refuse(event.repo, event.session, event.was_refused):
        return {"decision": "block", "reason": refusal(trace, command)}
    return {"systemMessage": parting_note(trace, command)}
