"""The tools on runs and the ledger. `approve` is not among them: only a person approves."""

from typing import Annotated, Literal

from pydantic import Field

from redproof.mcp.arguments import LinksArgument, PythonArgument, RunArgument
from redproof.mcp.calls import Finished
from redproof.mcp.toolset import CallContext, Toolset
from redproof.model.runs import Receipt, RunDetails, RunList
from redproof.report.brief import Brief
from redproof.report.documents import from_json
from redproof.report.redaction import Redactor
from redproof.report.runs_text import answer_text
from redproof.report.terminal import TerminalPage

_THEN_CHECK = "Call check with this run when the work is done."
_WIDTH, _LONGEST_ANSWER = 200, 6000


def _brief(finished: Finished, kind: type[Receipt | RunList | RunDetails], next_step: str) -> Brief:
    """A command's answer as the terminal would show it, with the middle of a long one cut out."""
    text = answer_text(from_json(finished.document, kind), TerminalPage(_WIDTH, colour=False))
    if len(text) > _LONGEST_ANSWER:
        text = f"{text[: _LONGEST_ANSWER // 2]}\n[... cut ...]\n{text[-_LONGEST_ANSWER // 2 :]}"
    return {"answer": text.strip(), "next": next_step}


def _brief_with_output(finished: Finished, next_step: str) -> Brief:
    """The answer of a command that ran a program, with the end of that program's output if it failed."""
    output = {"output": Redactor.of_this_process().text(finished.tail)} if finished.code else {}
    return {"exit": finished.code, **output, **_brief(finished, Receipt, next_step)}


class LedgerTools(Toolset):
    """Tools on the ledger. Each method's docstring is the description that an agent reads."""

    async def run_start(
        self,
        context: CallContext,
        name: str,
        spec: Annotated[str, Field(description="A file or GitHub issue with acceptance criteria.")],
        base: Annotated[str | None, Field(description="The ref where the work starts.")] = None,
    ) -> Brief:
        """Start a run: a spec's criteria, and a record of the tests that prove them."""
        finished = await self.run_command(context, "run start", [name], spec=spec, base=base)
        return _brief(finished, Receipt, "Write a failing test for each criterion, and call test with its ac link.")

    async def run_list(self, context: CallContext) -> Brief:
        """List the runs."""
        return _brief(await self.run_command(context, "run list"), RunList, "Call run_show for one, or run_start.")

    async def run_show(self, context: CallContext, name: RunArgument = None) -> Brief:
        """Show a run's criteria and their tests."""
        return _brief(await self.run_command(context, "run show", [name]), RunDetails, _THEN_CHECK)

    async def run_finish(self, context: CallContext, name: RunArgument = None) -> Brief:
        """Close a run to new records."""
        return _brief(
            await self.run_command(context, "run finish", [name]), Receipt, "Report the verdict of its last check."
        )

    async def session_start(self, context: CallContext, name: str) -> Brief:
        """Remember the working tree, so that check can judge only what changes from now on."""
        finished = await self.run_command(context, "session start", [name])
        return _brief(finished, Receipt, "Make the change, then call check with this session.")

    async def test(
        self,
        context: CallContext,
        args: Annotated[list[str] | None, Field(description="The test runner's arguments.")] = None,
        project: Annotated[str | None, Field(description="The project's folder, if args name no path in it.")] = None,
        ac: LinksArgument = None,
        run: RunArgument = None,
        python: PythonArgument = None,
    ) -> Brief:
        """Run tests in the working tree, and record each outcome as observed."""
        self.refuse_if_sandboxed("test")
        finished = await self.run_command(
            context, "test", args or (), project=project, ac=ac, run=run, python=self.interpreter(python)
        )
        on_red = "If it failed for the reason that you expected, fix the code and call test again."
        return _brief_with_output(finished, on_red if finished.code else _THEN_CHECK)

    async def record(
        self,
        context: CallContext,
        outcome: Literal["passed", "failed"],
        tests: Annotated[list[str], Field(description="Full test ids.")],
        ac: LinksArgument = None,
        command: Annotated[str | None, Field(description="The command that ran them.")] = None,
        runner_report: Annotated[str | None, Field(description="A file with JUnit XML or the runner's output.")] = None,
        run: RunArgument = None,
    ) -> Brief:
        """Record an outcome that redproof did not see. It is labelled as reported; prefer the test tool."""
        details = {outcome: True, "command": command, "runner_report": runner_report}
        finished = await self.run_command(context, "record", (), test=tests, ac=ac, run=run, **details)
        return _brief(finished, Receipt, _THEN_CHECK)

    async def gate(
        self,
        context: CallContext,
        name: str,
        command: Annotated[list[str] | None, Field(description="A program and its arguments, to be run.")] = None,
        status: Annotated[Literal["passed", "failed"] | None, Field(description="A result seen elsewhere.")] = None,
        skipped: Annotated[str | None, Field(description="Why it was not run.")] = None,
        run: RunArgument = None,
    ) -> Brief:
        """Run or report a named check, such as lint. Give one of command, status and skipped."""
        if command:
            self.refuse_if_sandboxed("gate with a command")
        verdict = {"passed": status == "passed", "failed": status == "failed", "skipped": skipped}
        finished = await self.run_command(context, "gate", [name, *(command or ())], run=run, **verdict)
        is_red = finished.code or status == "failed"
        return _brief_with_output(finished, "Fix what it found, and run the gate again." if is_red else _THEN_CHECK)
