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

Arguments = ParamSpec("Arguments")
Call = Context[Any, Any]


class Door:
    """Holds the options that the server was started with. No call can switch its sandbox off."""

    def __init__(self, repo: Path, python: str | None, sandbox: bool) -> None:
        self.repo, self.python, self.sandbox = repo, python, sandbox

    async def run(
        self, context: Call, command: str, operands: Sequence[str | None] = (), /, **options: Any
    ) -> Finished:
        words = [word for name, value in options.items() for word in _option(name, value)]
        given = [operand for operand in operands if operand is not None]
        if any("\0" in word for word in (*words, *given)):
            raise RedproofError("usage", "an argument holds a NUL character", "Take it out.")
        steps = itertools.count(1)

        async def report(stage: str) -> None:
            await context.report_progress(next(steps), None, stage)

        # After `--`, an operand cannot be taken for an option.
        return await call(self.repo, [*command.split(), *words, "--format=json", "--", *given], report)

    def interpreter(self, asked: str | None) -> str | None:
        return asked or self.python

    def refuse_if_sandboxed(self, tool: str) -> None:
        if self.sandbox:
            message = f"{tool} runs code outside the sandbox, and this server was started with --sandbox"
            raise RedproofError("no_sandbox", message, "Use the check tool.")


def _option(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool):
        return [flag] * value
    return [f"{flag}={own}" for own in (value if isinstance(value, list) else [value]) if own is not None]


def as_tool(function: Callable[Arguments, Awaitable[Brief]]) -> Callable[Arguments, Awaitable[CallToolResult]]:
    @functools.wraps(function)
    async def tool(*args: Arguments.args, **options: Arguments.kwargs) -> CallToolResult:
        try:
            return _result(await function(*args, **options))
        except RedproofError as error:
            return failure(error.code, error.message, error.hint)
        except OSError as error:
            return failure("system", str(error), "Remove the cause, and retry.")

    return tool


def failure(code: str, message: str, hint: str) -> CallToolResult:
    return _result({"error": code, "message": message, "next": hint})


def _result(brief: Brief) -> CallToolResult:
    text = json.dumps(brief, ensure_ascii=False).encode(errors="replace").decode()
    failed = "error" in brief
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text), is_error=failed)
