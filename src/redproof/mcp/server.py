"""The stdio server."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from redproof import __version__
from redproof.mcp.door import as_tool
from redproof.mcp.judging import Judging
from redproof.mcp.recording import Recording
from redproof.report.brief import Brief

_INSTRUCTIONS = (
    "Call check before you say that a code change is done. Each answer has a `next` step. "
    "check, prove, test and gate run the project's code. Paths are relative to the repository's folder."
)


def serve(repo: Path, python: str | None, sandbox: bool) -> None:
    judging, recording = Judging(repo, python, sandbox), Recording(repo, python, sandbox)
    reading: list[Callable[..., Awaitable[Brief]]] = [judging.issue, recording.run_list, recording.run_show]
    acting: list[Callable[..., Awaitable[Brief]]] = [judging.check, judging.prove, recording.run_start]
    acting += [recording.run_finish, recording.session_start, recording.test, recording.record, recording.gate]
    server = MCPServer("redproof", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for function in (*acting, *reading):
        hints = ToolAnnotations(read_only_hint=function in reading)
        server.add_tool(as_tool(function), annotations=hints, structured_output=False)
    server.run("stdio")
