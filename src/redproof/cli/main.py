"""The `redproof` command."""

import gc
import os
import sys
from typing import NoReturn

import click

from redproof import __version__
from redproof.cli import (
    audit,
    bench,
    cache,
    check,
    completion,
    demo,
    doctor,
    gate,
    github,
    hook,
    init,
    issue,
    ledger,
    mcp,
    prove,
    record,
    run,
    schema,
    ui,
)
from redproof.model.errors import RedproofError
from redproof.system import signals, streams

NO_ANSWER = 2
# The headings of `--help`. Scripts find the commands after the first "Commands:", so the first heading ends that way.
COMMAND_GROUPS: dict[str, list[click.Command]] = {
    "Everyday Commands": [check.check, ui.ui, prove.prove, audit.audit, demo.demo, init.init, doctor.doctor],
    "Issues and acceptance criteria": [
        issue.issue,
        run.run,
        record.test,
        record.record,
        gate.gate,
        gate.approve,
        ledger.ledger,
    ],
    "CI and coding agents": [github.github, hook.hook, mcp.mcp, run.session],
    "Utilities": [cache.cache, completion.completion, schema.schema, bench.bench],
}


class _MainGroup(click.Group):
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands under their headings, with all descriptions in one column."""
        name_width = max(map(len, self.commands))
        room = formatter.width - 6 - name_width  # as in click's own list
        for heading, commands in COMMAND_GROUPS.items():
            rows = [(f"{command.name:{name_width}}", command.get_short_help_str(room)) for command in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:  # click would print an empty line for it
            raise click.Abort from None


@click.group(cls=_MainGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="redproof %(version)s")
@click.pass_context
def redproof(context: click.Context) -> None:
    """Evidence that a code change does what it claims.

    Exit 0 means yes, 1 no, and 2 no answer.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())
    elif os.name != "posix":
        raise RedproofError("platform", "redproof needs a POSIX system", "On Windows, run it in WSL.")


for commands in COMMAND_GROUPS.values():
    for command in commands:
        redproof.add_command(command)


def main() -> NoReturn:
    """Run the command that the arguments name. Each command returns its exit code."""
    gc.set_threshold(100_000)  # syntax trees are many objects and no garbage; looking for it would double a parse
    try:
        try:
            streams.prepare()
            signals.start_raising()
            code = redproof.main(prog_name="redproof", standalone_mode=False)
            streams.flush()
        finally:
            signals.stop_raising()
    except (Exception, KeyboardInterrupt) as error:
        from redproof.cli import errors

        errors.show(error, sys.argv[1:])
        streams.drop_what_cannot_be_written()
        code = NO_ANSWER
    gc.freeze()  # nothing is left to collect that exiting does not free faster
    signals.ignore()
    sys.exit(code)
