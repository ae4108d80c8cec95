"""The stdio server."""

import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from redproof import __version__
from redproof.mcp.ledger_tools import LedgerTools
from redproof.mcp.toolset import CallContext, as_tool, error_result
from redproof.mcp.verdict_tools import VerdictTools
from redproof.report.brief import Brief

_INSTRUCTIONS = (
    "Call check before you say that a code change is done. Each answer has a `next` step. "
    "check, prove, test and gate run the project's code. Paths are relative to the repository's folder."
)


class _Server(MCPServer[Any]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: CallContext | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Call a tool, but refuse an unknown argument.

        The SDK would drop one, such as `base`, and the answer would be about some other change.
        """
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known):
                hint = f"Its arguments are: {', '.join(known) or 'none'}."
                return error_result("usage", f"{name} has no argument {min(unknown)!r}", hint)
        given = {key: value for key, value in arguments.items() if value != ""}  # models write "" for "none"
        return await super().call_tool(name, given, context)


def serve(repo: Path, python: str | None, sandbox: bool) -> None:
    """Answer calls on standard input until it closes."""
    verdicts, ledger = VerdictTools(repo, python, sandbox), LedgerTools(repo, python, sandbox)
    read_only_tools: list[Callable[..., Awaitable[Brief]]] = [verdicts.issue, ledger.run_list, ledger.run_show]
    other_tools: list[Callable[..., Awaitable[Brief]]] = [verdicts.check, verdicts.prove, ledger.run_start]
    other_tools += [ledger.run_finish, ledger.session_start, ledger.test, ledger.record, ledger.gate]
    server = _Server("redproof", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for function in (*other_tools, *read_only_tools):
        hints = ToolAnnotations(read_only_hint=function in read_only_tools)
        server.add_tool(as_tool(function), annotations=hints, structured_output=False)
    # The SDK would go on waiting for standard input. Running calls notice the server's end, and clean up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.run("stdio")
