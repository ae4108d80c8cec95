"""`redproof completion`."""

import click


@click.command(short_help="Print the script that completes commands in a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print a shell's completion script.

    \b
    bash, in ~/.bashrc:    eval "$(redproof completion bash)"
    zsh, in ~/.zshrc:      eval "$(redproof completion zsh)"
    fish, in config.fish:  redproof completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "redproof", "_REDPROOF_COMPLETE").source())
    return 0
