"""What the tools share: turning arguments into a command, and an answer or an error into a result."""

import functools
import inspect
import itertools
import json
import os
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, Self

import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent

from redproof.mcp.arguments import FolderArgument
from redproof.mcp.calls import Finished, call
from redproof.model.errors import RedproofError
from redproof.report.brief import Brief
from redproof.workflows.integrations.checkouts import is_in_same_repository

CallContext = Context[Any, Any]


class Toolset:
    """A group of tools, with the options that the server was started with. No call can switch the sandbox off."""

    def __init__(self, repo: Path, python: str | None, sandbox: bool) -> None:
        self.repo, self.python, self.sandbox = repo, python, sandbox

    async def in_folder(self, named: str | None) -> Self:
        """These tools in another folder of the server's repository, such as a worktree that the agent has moved to."""
        if not named:
            return self
        if "\0" not in named:
            folder = Path(os.path.realpath(self.repo / os.path.expanduser(named)))
            if await anyio.to_thread.run_sync(is_in_same_repository, self.repo, folder):
                return type(self)(folder, self.python, self.sandbox)
        hint = "Name one of the folders that `git worktree list` shows there, or leave it out."
        raise RedproofError("bad_folder", f"{named!r} is no folder of the repository at {self.repo}", hint)

    async def run_command(
        self, context: CallContext, command: str, operands: Sequence[str | None] = (), /, **options: Any
    ) -> Finished:
        """Run `redproof COMMAND` in a process of its own, and pass its progress on. A None is left out."""
        option_words = [word for name, value in options.items() for word in _option(name, value)]
        given_operands = [operand for operand in operands if operand is not None]
        if any("\0" in word for word in (*option_words, *given_operands)):
            raise RedproofError("usage", "an argument holds a NUL character", "Take it out.")
        steps = itertools.count(1)

        async def report(stage: str) -> None:
            await context.report_progress(next(steps), None, stage)

        # After `--`, an operand cannot be taken for an option.
        return await call(self.repo, [*command.split(), *option_words, "--format=json", "--", *given_operands], report)

    def interpreter(self, asked: str | None) -> str | None:
        """The interpreter that a call asks for, or else the server's."""
        return asked or self.python

    def refuse_if_sandboxed(self, tool: str) -> None:
        if self.sandbox:
            message = f"{tool} runs code outside the sandbox, and this server was started with --sandbox"
            raise RedproofError("no_sandbox", message, "Use the check tool.")


def _option(name: str, value: object) -> list[str]:
    """A keyword argument on the command line: `ac=["a", "b"]` becomes `--ac=a --ac=b`."""
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool):
        return [flag] if value else []
    items = value if isinstance(value, list) else [value]
    return [f"{flag}={item}" for item in items if item is not None]


def as_tool(toolset: Toolset, name: str) -> Callable[..., Awaitable[CallToolResult]]:
    """The toolset's method as a tool. It gains the argument `folder`, and its answer or error names the folder."""
    method = getattr(toolset, name)

    @functools.wraps(method)
    async def tool(folder: str | None = None, **arguments: Any) -> CallToolResult:
        tools = toolset
        try:
            tools = await toolset.in_folder(folder)
            return _result({"folder": str(tools.repo), **await getattr(tools, name)(**arguments)})
        except RedproofError as error:
            return error_result(tools.repo, error.code, error.message, error.hint)
        except OSError as error:
            return error_result(tools.repo, "system", str(error), "Remove the cause, and retry.")

    # The SDK makes the tool's schema from its signature.
    signature = inspect.signature(method)
    folder = inspect.Parameter("folder", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=FolderArgument)
    tool.__dict__["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), folder])
    return tool


def error_result(folder: Path, code: str, message: str, hint: str) -> CallToolResult:
    return _result({"folder": str(folder), "error": code, "message": message, "next": hint})


def _result(brief: Brief) -> CallToolResult:
    text = json.dumps(brief, ensure_ascii=False).encode(errors="replace").decode()
    failed = "error" in brief
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=failed)
