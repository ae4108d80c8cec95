"""`redproof test` with a command: it runs in the working tree, and its report is read."""

import os
import shlex

from redproof.interfaces.records import FinishedTest, ForegroundResult, ForegroundRun
from redproof.languages.files.layout import FileLayout
from redproof.model.errors import RedproofError
from redproof.model.events import Uncollected
from redproof.runners.command.report_format import recorded_as
from redproof.runners.command.reports import REPORT_NAME, read_reports, with_report
from redproof.runners.command.results import ResultReader
from redproof.runners.command.shell import SHELL, search_path
from redproof.system.foreground import run_in_foreground


def run_command(run: ForegroundRun) -> ForegroundResult:
    """The user's arguments go at the end of the command."""
    project, head = run.trees.project, run.trees.head
    root, report = head.repository.root, run.scratch / REPORT_NAME
    command = f"{with_report(project.command or '', report)} {shlex.join(run.arguments)}".strip()
    environment = {**os.environ, "PATH": search_path(root, project, os.environ)}
    run.on_start()
    result = ForegroundResult(
        run_in_foreground([SHELL, "-c", command], root / project.root, environment, run.keep_stdout_free)
    )
    try:
        entries = read_reports(report, head)
    except RedproofError as error:
        message = f"the command of {project.label} ended with status {result.exit_code}, and {error.message}"
        raise RedproofError(error.code, message, f"Nothing was recorded. {error.hint}") from None
    for test in ResultReader(FileLayout(run.trees), head, str(root)).tests(entries):
        said = " ".join(f"{failure.type}: {failure.message}" for failure in test.failures)
        if test.is_a_file:
            result.uncollected.append(Uncollected(path=str(root / test.case.path), outcome=test.outcome, message=said))
        else:
            holder, _, name = test.case.id.partition("::")
            outcome = recorded_as(test.outcome, said)
            result.tests.append(FinishedTest(str(root / holder), name, outcome, test.note, test.failures))
    return result
