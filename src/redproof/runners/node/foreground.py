"""`redproof test`: the project's runner in the working tree, on the user's terminal."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from redproof.interfaces.records import FinishedTest, ForegroundResult, ForegroundRun
from redproof.languages.javascript.packages import packages_of
from redproof.languages.javascript.test_script import TestCommand
from redproof.model.events import Uncollected
from redproof.runners.node.events import Error
from redproof.runners.node.failures import FailureReader
from redproof.runners.node.installation import find_installation
from redproof.runners.node.reports import ReportedTest, read_json
from redproof.system.foreground import run_in_foreground


def run_in_the_checkout(run: ForegroundRun, with_report: Callable[[list[str], Path], list[str]]) -> ForegroundResult:
    """Start the runner as the project's `test` script does, with the user's arguments after the script's."""
    project, root = run.trees.project, run.trees.head.repository.root
    installation, report, folder = (
        find_installation(run.trees.head, project),
        run.scratch / "report.json",
        root / project.root,
    )
    package = packages_of(run.trees.head).by_folder.get(project.root)
    script = (package and package.test_command(project.runner)) or TestCommand(project.runner)
    arguments = [*script.arguments, *(_from_the_project(argument, run.folder, folder) for argument in run.arguments)]
    program = [str(installation.node), *script.node_options, str(_program_of(installation.package))]
    environment = {**os.environ, **script.variables_in(os.environ)}

    def meanwhile() -> Iterator[object]:
        yield run.on_start()

    command = [*program, *with_report(arguments, report)]
    result = ForegroundResult(run_in_foreground(command, folder, environment, run.keep_stdout_free, meanwhile()))
    try:
        tests = read_json(report.read_bytes())
    except (OSError, msgspec.MsgspecError):  # the runner refused its arguments, or was interrupted
        return result
    reader = FailureReader(root.resolve(), {})
    result.tests = [_finished(test, reader) for test in tests if test.name]
    result.uncollected = [
        Uncollected(test.path, test.outcome, test.error.partition("\n")[0]) for test in tests if not test.name
    ]
    if any(argument.startswith(("-t", "--testNamePattern")) for argument in run.arguments):
        result.tests = [test for test in result.tests if test.outcome != "skipped"]  # they were only not asked for
    return result


def _from_the_project(argument: str, typed_in: Path, folder: Path) -> str:
    """A path that was typed in another folder, as the project's folder sees it."""
    is_a_path = typed_in != folder and not argument.startswith("-") and os.path.exists(typed_in / argument)
    return os.path.relpath(typed_in / argument, folder) if is_a_path else argument


def _program_of(package: Path) -> Path:
    programs = json.loads((package / "package.json").read_bytes())["bin"]
    return package / str(programs[package.name] if isinstance(programs, dict) else programs)


def _finished(test: ReportedTest, reader: FailureReader) -> FinishedTest:
    name, colon, message = test.error.partition("\n    at ")[0].partition(": ")
    error = Error("call", name, message, test.error) if colon else Error("call", "Error", name, test.error)
    failures = (reader.read(error),) if test.error and test.outcome != "passed" else ()
    return FinishedTest(test.path, test.name, test.outcome, failures=failures)
