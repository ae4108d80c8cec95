"""`redproof test`: running pytest in the working tree, and storing what was seen."""

import functools
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from redproof.languages.python.stamps.locator import Locator
from redproof.model.events import Linked, TestOutcome, TestsRan, Uncollected
from redproof.model.runs import Receipt
from redproof.model.settings import Settings
from redproof.model.test_ids import function_of
from redproof.model.trace import Place
from redproof.project.paths import is_within
from redproof.runners.pytest.foreground_session import (
    OwnSession,
    Ran,
    paths_as_they_come,
    pytest_command,
    read_session,
    require_pytest,
)
from redproof.runners.pytest.interpreter import find_python
from redproof.runners.pytest.shadowing_installs import other_copies
from redproof.runners.pytest.stale_bytecode import without_stale_bytecode
from redproof.system.foreground import run_in_foreground
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.recorder import Recorder, open_recorder
from redproof.workflows.toolchain import use_project_toolchain


def run_pytest(
    repo: Path,
    run: str | None,
    arguments: Sequence[str],
    links: Sequence[str] = (),
    python: str | None = None,
    keep_stdout_free: bool = False,
) -> tuple[int, Receipt]:
    """pytest's exit code, and what was stored. The tree is read first: an edit made meanwhile is not what ran."""
    with open_recorder(repo, run) as desk:
        root, events = desk.repository.root, desk.scratch / "events"
        linked = links_from(links, desk.spec, desk.spelling)
        configured = desk.settings.python
        if configured and "/" in configured and not configured.startswith("~"):
            configured = str(root / configured)
        interpreter = find_python(root, python or configured)
        use_project_toolchain(root, Settings(python=str(interpreter)))
        command, environment = pytest_command(interpreter, root, events)
        environment = without_stale_bytecode(environment, root, desk.head.entries, desk.scratch / "bytecode")
        code = run_in_foreground(
            [*command, *arguments], root / desk.folder, environment, keep_stdout_free, _reading_ahead(desk, events)
        )
        require_pytest(interpreter, events, code)
        session = read_session(events, code, desk.files.layout.is_test_side)
        outcomes, uncollected = _Stamper(desk).outcomes(session, linked)
        outcomes, warnings = _less_other_copies(desk, session, outcomes)
        ran = TestsRan(
            evidence="observed",
            code=desk.code,
            outcomes=tuple(outcomes),
            uncollected=tuple(uncollected),
            command=shlex.join(["pytest", *arguments]),
        )
        return code, desk.store([*linked, ran], warnings)


def _less_other_copies(
    desk: Recorder, session: OwnSession, outcomes: list[TestOutcome]
) -> tuple[list[TestOutcome], list[str]]:
    """The outcomes, and a warning. A run of another version of a changed file says nothing of the change."""
    copies = other_copies(desk.files.layout, session.modules)
    if not copies:
        return outcomes, []
    path = min(copies, key=lambda own: own not in desk.code.files)
    message = f"pytest ran {copies[path]}, which differs from {path}"
    if path in desk.code.files:
        outcomes = [
            replace(own, outcome="wrong_import", message=message) if own.outcome in ("passed", "failed") else own
            for own in outcomes
        ]
    return outcomes, [f"{message}. Install this checkout with `pip install -e`, or put it on PYTHONPATH."]


def _reading_ahead(desk: Recorder, events: Path) -> Iterator[object]:
    """Stamps take parsing, which is done while pytest runs, for each file as soon as it has a report."""
    yield desk.code
    for path in paths_as_they_come(events):
        yield path and desk.files.read_ahead(desk.spelling.on_disk(path))


class _Stamper:
    def __init__(self, desk: Recorder) -> None:
        self.desk, self.files = desk, desk.files
        self.path_of = functools.cache(self._path_of)

    def _path_of(self, absolute: str) -> str:
        path = self.desk.spelling.on_disk(absolute)
        return "" if path == str(self.desk.repository.root) else path

    def outcomes(self, session: OwnSession, links: Sequence[Linked]) -> tuple[list[TestOutcome], list[Uncollected]]:
        found = {outcome.test: outcome for outcome in map(self._of_run, session.ran)}
        functions = set(map(function_of, found))
        uncollected = [replace(own, path=self.path_of(own.path)) for own in session.uncollected]
        for own in uncollected:
            names = self.files.tests_in(own.path) if own.path in self.files.tree else []
            linked = (link.test for link in links if is_within(link.test.partition("::")[0], own.path))
            for test in (*(f"{own.path}::{name}" for name in names), *linked):
                if "::" in test and function_of(test) not in functions:
                    found[test] = TestOutcome(test=test, outcome=own.outcome, message=own.message)
        locator = Locator(self.files, self.files.tree)
        for path, name in session.asked:
            test = f"{self.path_of(path)}::{name}"
            if test not in found and locator.problem(function_of(test)):
                found[test] = TestOutcome(test=test, outcome="not_found")
        return list(found.values()), uncollected

    def _of_run(self, ran: Ran) -> TestOutcome:
        path = self.path_of(ran.path)
        test = f"{path}::{ran.name}"
        failure = ran.failures[0] if ran.failures else None
        frames = [frame for frame in failure.frames if frame.path == path] if failure else []
        message = (failure.summary if failure else ran.note)[:300]
        return TestOutcome(
            test=test,
            outcome=ran.outcome,
            stamp=self.files.stamp(path, function_of(test).partition("::")[2]),
            message=message or None,
            failure=Place(path, frames[-1].line, frames[-1].source, message) if frames else None,
        )
