"""The stdio server."""

import signal
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from redproof import __version__
from redproof.mcp.ledger_tools import LedgerTools
from redproof.mcp.toolset import CallContext, as_tool, error_result
from redproof.mcp.verdict_tools import VerdictTools

_INSTRUCTIONS = (
    "Call check before you say that a code change is done. Each answer has a `next` step. "
    "check, prove, test and gate run the project's code. "
    "Each answer names the `folder` that it is about. If you work in another worktree, pass that as `folder` "
    "in every call. Paths are relative to it."
)
_VERDICT_TOOLS = ("check", "prove", "issue")
_LEDGER_TOOLS = ("run_start", "run_list", "run_show", "run_finish", "session_start", "test", "record", "gate")
_READ_ONLY_TOOLS = ("issue", "run_list", "run_show")


class _Server(MCPServer[Any]):
    def __init__(self, repo: Path) -> None:
        super().__init__("redproof", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
        self._repo = repo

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
                return error_result(self._repo, "usage", f"{name} has no argument {min(unknown)!r}", hint)
        given = {key: value for key, value in arguments.items() if value != ""}  # models write "" for "none"
        return await super().call_tool(name, given, context)


def serve(repo: Path, python: str | None, sandbox: bool) -> None:
    """Answer calls on standard input until it closes."""
    verdicts, ledger = VerdictTools(repo, python, sandbox), LedgerTools(repo, python, sandbox)
    server = _Server(repo)
    for toolset, names in ((verdicts, _VERDICT_TOOLS), (ledger, _LEDGER_TOOLS)):
        for name in names:
            hints = ToolAnnotations(read_only_hint=name in _READ_ONLY_TOOLS)
            server.add_tool(as_tool(toolset, name), annotations=hints, structured_output=False)
    # The SDK would go on waiting for standard input. Running calls notice the server's end, and clean up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.run("stdio")
