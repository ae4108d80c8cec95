"""`redproof hook`: Claude Code's SessionStart and Stop hooks."""

import os
from typing import TYPE_CHECKING, Any

import click

from redproof.cli import options
from redproof.model.errors import RedproofError

if TYPE_CHECKING:
    from redproof.model.agent_event import AgentEvent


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
@click.option("--strict", flag_value=True, default=None, help="Also refuse a change whose tests leave gaps.")
@options.budget
@options.python
@options.sandbox
def hook(moment: str, quick: bool, **flags: Any) -> int:
    """Read a hook's JSON on standard input, and answer on standard output.

    session-start remembers the working tree. stop checks what has changed since, and refuses each unproven or
    inconclusive state once. It exits 0 even if it cannot check, as Claude Code reads exit 2 as another refusal.
    """
    import json

    from redproof.cli import console
    from redproof.cli.agent_replies import could_not_check, reply_to_start, reply_to_stop
    from redproof.workflows.integrations.agent_session import agent_session

    try:
        with agent_session(_read_event()) as session:
            reply = reply_to_start(session) if moment == "session-start" else reply_to_stop(session, quick, flags)
    except (Exception, KeyboardInterrupt) as error:
        reply = {"systemMessage": could_not_check(error)}
    if reply:
        console.show(json.dumps(reply))
    return 0


def _read_event() -> "AgentEvent":
    import json

    import msgspec

    from redproof.model.agent_event import AgentEvent
    from redproof.system.text import read_text

    try:
        # Claude Code cuts long texts anywhere, and msgspec's own parser would refuse half a surrogate pair.
        return msgspec.convert(json.loads(read_text("-", "the hook's event")), AgentEvent)
    except (ValueError, msgspec.ValidationError, RecursionError):
        hint = "This command is for Claude Code to call; see `redproof init`."
        raise RedproofError("bad_event", "standard input is not a hook's JSON", hint) from None
