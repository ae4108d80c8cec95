"""The job of GitHub Actions that redproof runs in: its environment, summary, outputs and comment."""

import os

from redproof.cli import console, errors
from redproof.model.github_event import PullRequest
from redproof.report.annotations import annotation
from redproof.report.issue_markdown import inert
from redproof.report.redaction import Redactor
from redproof.workflows.integrations.github_api import GitHubApi
from redproof.workflows.integrations.github_comment import update_comment

# Through these files, a test could write the job's summary or steer its later steps.
_RUNNER_FILES = ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")


class GitHubJob:
    """Making one takes all out of the environment that is meant for redproof, and not for the project's tests."""

    def __init__(self, comment_key: str) -> None:
        self._redactor = Redactor.of_this_process()
        self._files = {name: os.environ.pop(name, "") for name in _RUNNER_FILES}
        self._name = "\n".join([os.environ.get("GITHUB_WORKFLOW", ""), os.environ.get("GITHUB_JOB", ""), comment_key])
        self.api = GitHubApi.of_this_job()
        self.comments_on: PullRequest | None = None
        _drop_own_libraries()

    def publish(self, summary: str, **outputs: str) -> None:
        """Write the job's summary, the step's outputs and any comment. A comment that fails changes no verdict."""
        summary = self._redactor.text(summary)
        self._append("GITHUB_STEP_SUMMARY", summary)
        self._append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
        if self.comments_on and (why := update_comment(self.api, self.comments_on, self._name, summary)):
            message = f"The report is in the job's summary, and not in a comment: {why}."
            console.show(annotation("notice", message, title="redproof"))

    def publish_error(self, error: Exception) -> None:
        """Show an error wherever a report would be, and as an annotation."""
        problem = errors.explain(error)
        text = self._redactor.text(f"{problem.message.rstrip('.')}. {problem.hint}")
        console.show(annotation("error", text, title="redproof gave no answer"))
        self.publish(f"### ❔ redproof gave no answer\n\n{inert(text[:2000])}\n", verdict="error")

    def _append(self, variable: str, text: str) -> None:
        if file := self._files[variable]:
            with open(file, "a", encoding="utf-8") as stream:
                stream.write(text)


def _drop_own_libraries() -> None:
    """Take out the folder that the Action put first on LD_LIBRARY_PATH. The project's Python has its own libpython."""
    own = os.environ.pop("REDPROOF_LIBRARIES", "")
    first, _, others = os.environ.get("LD_LIBRARY_PATH", "").partition(":")
    if own and first == own:
        del os.environ["LD_LIBRARY_PATH"]
        if others:
            os.environ["LD_LIBRARY_PATH"] = others
