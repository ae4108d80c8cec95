"""The stdio server."""

import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from redproof import __version__
from redproof.mcp.door import Call, as_tool, failure
from redproof.mcp.judging import Judging
from redproof.mcp.recording import Recording
from redproof.report.brief import Brief

_INSTRUCTIONS = (
    "Call check before you say that a code change is done. Each answer has a `next` step. "
    "check, prove, test and gate run the project's code. Paths are relative to the repository's folder."
)


class _Server(MCPServer[Any]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Call | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK drops an unknown argument, such as `base`, and the answer would be about some other change."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known):
                hint = f"Its arguments are: {', '.join(known) or 'none'}."
                return failure("usage", f"{name} has no argument {min(unknown)!r}", hint)
        given = {key: value for key, value in arguments.items() if value != ""}  # models write "" for "none"
        return await super().call_tool(name, given, context)


def serve(repo: Path, python: str | None, sandbox: bool) -> None:
    judging, recording = Judging(repo, python, sandbox), Recording(repo, python, sandbox)
    reading: list[Callable[..., Awaitable[Brief]]] = [judging.issue, recording.run_list, recording.run_show]
    acting: list[Callable[..., Awaitable[Brief]]] = [judging.check, judging.prove, recording.run_start]
    acting += [recording.run_finish, recording.session_start, recording.test, recording.record, recording.gate]
    server = _Server("redproof", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for function in (*acting, *reading):
        hints = ToolAnnotations(read_only_hint=function in reading)
        server.add_tool(as_tool(function), annotations=hints, structured_output=False)
    # The SDK would go on waiting for standard input. Running calls notice the server's end, and clean up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.run("stdio")
