"""`redproof mcp`."""

from pathlib import Path

import click

from redproof.cli import options
from redproof.model.errors import RedproofError


@click.command(short_help="Serve the commands to a coding agent, over MCP.")
@options.repo
@options.python
@options.sandbox
def mcp(repo: Path, python: str | None, sandbox: bool | None) -> int:
    """Serve check, prove, issue and the run commands as MCP tools, on standard input and output."""
    import os

    if not repo.is_dir():
        raise RedproofError("no_repository", f"--repo {repo} is not a folder", "Name a checkout.")
    try:
        from redproof.mcp.server import serve
    except ImportError as error:
        hint = "Install redproof again with its `mcp` extra: in its clone, `pipx install --force '.[demo,mcp]'`."
        raise RedproofError("no_mcp", f"the MCP SDK, version 2, is not installed ({error})", hint) from None
    if python and "/" in python:  # a path, and not a name to look up: the tools run in another folder
        python = os.path.abspath(os.path.expanduser(python))
    serve(repo.absolute(), python, bool(sandbox))
    return 0
