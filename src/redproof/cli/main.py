"""The `redproof` command."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

import click

from redproof import __version__
from redproof.cli import (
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

NO_ANSWER = 2


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:  # click would print an empty line for it
            raise click.Abort from None


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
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


for command in (check.check, prove.prove, ui.ui, issue.issue, bench.bench, demo.demo, schema.schema, cache.cache):
    redproof.add_command(command)
for command in (run.run, run.session, record.test, record.record, gate.gate, gate.approve, ledger.ledger):
    redproof.add_command(command)
for command in (init.init, doctor.doctor, github.github, hook.hook, mcp.mcp, completion.completion):
    redproof.add_command(command)


def main() -> NoReturn:
    """Run the command that the arguments name. Each returns its exit code."""
    gc.set_threshold(100_000)  # syntax trees are many objects and no garbage; looking for it would double a parse
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        code = redproof.main(prog_name="redproof", standalone_mode=False)
    except (Exception, KeyboardInterrupt) as error:
        from redproof.cli import errors

        errors.show(error, sys.argv[1:])
        code = NO_ANSWER
    gc.freeze()  # nothing is left to collect that exiting does not free faster
    sys.exit(code)
