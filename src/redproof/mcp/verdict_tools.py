"""The tools that give a verdict: check, prove and issue."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from anyio.to_thread import run_sync
from pydantic import Field

from redproof.mcp.arguments import (
    AttemptsArgument,
    LinksArgument,
    PluginsArgument,
    PythonArgument,
    SandboxArgument,
    SecondsArgument,
)
from redproof.mcp.toolset import CallContext, Toolset
from redproof.model.issue import Assessment
from redproof.model.proof import Proof
from redproof.model.trace import Trace
from redproof.report.brief import Brief, issue_brief, proof_brief, shortened, trace_brief
from redproof.report.documents import from_json
from redproof.workflows.integrations.checkouts import other_worktrees


@contextlib.contextmanager
def _evidence_folder(named: str | None) -> Iterator[str]:
    """The folder for a proof's evidence: the one named, or else a temporary one that stays only if it was used."""
    if named:
        yield named
        return
    parent = Path(tempfile.mkdtemp(prefix="evidence-"))
    try:
        yield f"{parent}/proof"
    finally:
        if not any(parent.iterdir()):
            parent.rmdir()


class VerdictTools(Toolset):
    """Tools that give a verdict. Each method's docstring is the description that an agent reads."""

    async def check(
        self,
        context: CallContext,
        range: Annotated[str | None, Field(description="A or A..B. Default: this branch and uncommitted work.")] = None,
        staged: Annotated[bool, Field(description="Judge the index.")] = False,
        quick: Annotated[bool, Field(description="Run only the changed tests.")] = False,
        static: Annotated[bool, Field(description="Run nothing. This proves nothing new.")] = False,
        refactor: Annotated[bool, Field(description="Only if the user asked to keep behaviour.")] = False,
        spec: Annotated[str | None, Field(description="A file or GitHub issue with acceptance criteria.")] = None,
        ac: LinksArgument = None,
        run: Annotated[str | None, Field(description="Judge this run's criteria and records.")] = None,
        session: Annotated[str | None, Field(description="Judge only what changed in this session.")] = None,
        claims: Annotated[str | None, Field(description="A file with your summary, to verify what it names.")] = None,
        output: Annotated[str | None, Field(description="A new folder for the full reports and logs.")] = None,
        related: Annotated[int | Literal["all"] | None, Field(description="Unchanged test functions to run.")] = None,
        budget: Annotated[float | Literal["none"] | None, Field(description="Seconds for unchanged tests.")] = None,
        strict: Annotated[
            bool, Field(description="Also block on gaps, untested changes or an incomplete suite.")
        ] = False,
        sandbox: SandboxArgument = False,
        repeat: AttemptsArgument = None,
        timeout: SecondsArgument = None,
        python: PythonArgument = None,
    ) -> Brief:
        """Run a change's tests on the old and the new code, and say whether one of them proves the change."""
        finished = await self.run_command(
            context,
            "check",
            [range],
            staged=staged,
            quick=quick,
            static=static,
            refactor=refactor,
            spec=spec,
            ac=ac,
            run=run,
            session=session,
            claims=claims,
            output=output,
            related=related,
            budget=budget,
            strict=strict,
            sandbox=sandbox or self.sandbox,
            repeat=repeat,
            timeout=timeout,
            python=self.interpreter(python),
        )
        trace = from_json(finished.document, Trace)
        brief = trace_brief(trace)
        if trace.verdict == "nothing_to_prove" and (others := await run_sync(other_worktrees, self.repo)):
            brief["other_worktrees"] = shortened(others)
            brief["next"] = "Only this folder was checked. If you edited in another worktree, pass that as `folder`."
        return brief

    async def prove(
        self,
        context: CallContext,
        before: Annotated[str, Field(description="The commit with the bug.")],
        after: Annotated[str, Field(description="The commit with the fix and the test.")],
        test: Annotated[str, Field(description="The test's full pytest id.")],
        expect: Annotated[str, Field(description="Text in the message of the assertion that must fail.")],
        output: Annotated[str | None, Field(description="A new folder outside the repository.")] = None,
        plugins: PluginsArgument = None,
        sandbox: SandboxArgument = False,
        repeat: AttemptsArgument = None,
        timeout: SecondsArgument = None,
        python: PythonArgument = None,
    ) -> Brief:
        """Show that one marked assertion fails at one commit and passes at another, and keep the evidence."""
        claim = {"before": before, "after": after, "test": test, "expect": expect}
        run_options = {"plugins": plugins, "repeat": repeat, "timeout": timeout, "python": self.interpreter(python)}
        with _evidence_folder(output) as folder:
            finished = await self.run_command(
                context, "prove", (), output=folder, sandbox=sandbox or self.sandbox, **claim, **run_options
            )
        return proof_brief(from_json(finished.document, Proof), folder)

    async def issue(
        self,
        context: CallContext,
        source: Annotated[str, Field(description="A file, a GitHub issue's URL, or OWNER/REPO#N.")],
        draft: Annotated[str | None, Field(description="A JSON file with your analysis, to be verified.")] = None,
    ) -> Brief:
        """Say whether an issue is ready to work on, with its criteria and the likely files. It runs no code."""
        finished = await self.run_command(context, "issue", [source], draft=draft)
        return issue_brief(from_json(finished.document, Assessment))
