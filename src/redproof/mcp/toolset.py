"""What the tools share: turning arguments into a command, and an answer or an error into a result."""

import functools
import itertools
import json
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, ParamSpec

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent

from redproof.mcp.calls import Finished, call
from redproof.model.errors import RedproofError
from redproof.report.brief import Brief

_Parameters = ParamSpec("_Parameters")
CallContext = Context[Any, Any]


class Toolset:
    """A group of tools, with the options that the server was started with. No call can switch the sandbox off."""

    def __init__(self, repo: Path, python: str | None, sandbox: bool) -> None:
        self.repo, self.python, self.sandbox = repo, python, sandbox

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


def as_tool(function: Callable[_Parameters, Awaitable[Brief]]) -> Callable[_Parameters, Awaitable[CallToolResult]]:
    """Wrap a method so that its answer, or its error, becomes a tool's result."""

    @functools.wraps(function)
    async def tool(*args: _Parameters.args, **options: _Parameters.kwargs) -> CallToolResult:
        try:
            return _result(await function(*args, **options))
        except RedproofError as error:
            return error_result(error.code, error.message, error.hint)
        except OSError as error:
            return error_result("system", str(error), "Remove the cause, and retry.")

    return tool


def error_result(code: str, message: str, hint: str) -> CallToolResult:
    return _result({"error": code, "message": message, "next": hint})


def _result(brief: Brief) -> CallToolResult:
    text = json.dumps(brief, ensure_ascii=False).encode(errors="replace").decode()
    failed = "error" in brief
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=failed)
