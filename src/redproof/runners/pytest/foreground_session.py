"""Running pytest as its user would, in the working tree, and reading what became of each test.

The plugin in `probe/plugin` appends a line of JSON to a file for each thing that happens.
"""

import contextlib
import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from redproof.git.repository import environment_outside_hooks
from redproof.interfaces.records import FinishedTest, ForegroundResult, ForegroundRun
from redproof.languages.python.failures.recorded_reds import failure_is_only_a_missing_name
from redproof.languages.python.layout import Layout
from redproof.languages.python.trees import PythonTrees
from redproof.model.errors import RedproofError
from redproof.model.events import Uncollected
from redproof.model.observation import Failure
from redproof.project.settings import rooted_at
from redproof.runners.pytest import probe
from redproof.runners.pytest.interpreter import find_python
from redproof.runners.pytest.outcomes import Report, read_reports
from redproof.runners.pytest.shadowing_installs import other_copies
from redproof.runners.pytest.stale_bytecode import without_stale_bytecode
from redproof.system.foreground import run_in_foreground

_EXIT_INTERRUPTED = 2
_SECONDS_BETWEEN_POLLS = 0.02
_REPORTED_PATH = re.compile(rb'^\{"event": "report", "path": ("(?:[^"\\]|\\.)*")', re.MULTILINE)
_XDIST_GROUP = re.compile(r"@[^\]@]*\Z")  # xdist appends it to an id: `test_total@database`
_OTHER_COPIES_HINT = "Install this checkout with `pip install -e`, or put it on PYTHONPATH."


class _PluginEvent(msgspec.Struct):
    event: str
    path: str
    name: str = ""
    when: str = ""
    outcome: str = ""
    xfail: bool = False
    grouped: bool = False
    failures: list[Failure] = []
    modules: dict[str, str] = {}  # the file of each module that was imported


def run_session(run: ForegroundRun) -> ForegroundResult:
    """Run pytest with the user's arguments, and wait for it."""
    head, events = run.trees.head, run.scratch / "events"
    root = head.repository.root
    python = find_python(root, run.program or rooted_at(run.trees.settings, root).python)
    environment = without_stale_bytecode(_environment(root, events), root, head.entries, run.scratch / "bytecode")
    command = [str(python), "-m", "pytest", "-p", "redproof_recorder", *run.arguments]
    # After Ctrl-C pytest ends in good order, or a debugger lets it go on. The tests that finished then count.
    exit_code = run_in_foreground(
        command, run.folder, environment, run.keep_stdout_free, _meanwhile(run, events), (0, _EXIT_INTERRUPTED)
    )
    if exit_code == 1 and not events.exists():  # Python also exits 1 if it finds no pytest, which is no failing test
        hint = "Install pytest there, or name the project's interpreter with --python. Nothing was recorded."
        raise RedproofError("no_pytest", f"{python} could not start pytest", hint)
    return _read_result(events, exit_code, PythonTrees.of(run.trees).layout)


def _environment(root: Path, events: Path) -> dict[str, str]:
    environment = environment_outside_hooks()
    path = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(Path(probe.__file__).parent / "plugin")]))
    return environment | {"PYTHONPATH": path, "REDPROOF_EVENTS": str(events), "REDPROOF_ROOT": str(root)}


def _meanwhile(run: ForegroundRun, events: Path) -> Iterator[object]:
    """Call the run's callbacks while pytest runs. Each `yield` is a chance to stop."""
    yield run.on_start()
    known_paths, position = set(), 0
    while True:
        time.sleep(_SECONDS_BETWEEN_POLLS)
        with contextlib.suppress(FileNotFoundError), events.open("rb") as file:
            file.seek(position)
            whole_lines = file.read().rpartition(b"\n")[0]
            position += len(whole_lines)
            for path in dict.fromkeys(_REPORTED_PATH.findall(whole_lines)):
                if path not in known_paths:
                    known_paths.add(path)
                    yield run.on_file(json.loads(path))
        yield None


def _read_events(events: Path) -> Iterator[_PluginEvent]:
    for line in events.read_bytes().splitlines() if events.exists() else ():
        with contextlib.suppress(ValueError):  # a line that a crash cut short
            yield msgspec.convert(json.loads(line), _PluginEvent)  # json, as a message can hold a lone surrogate


def _read_result(events: Path, exit_code: int, layout: Layout) -> ForegroundResult:
    result = ForegroundResult(exit_code, other_copies_hint=_OTHER_COPIES_HINT)
    reports_by_test: dict[tuple[str, str], list[Report]] = defaultdict(list)
    uncollected: dict[str, Uncollected] = {}
    modules: dict[str, str] = {}
    for event in _read_events(events):
        if event.event == "report":
            name = _XDIST_GROUP.sub("", event.name) if event.grouped else event.name
            reports_by_test[event.path, name].append(Report(event.when, event.outcome, event.xfail, event.failures))
        elif event.event == "asked":
            result.refused.append((event.path, event.name))
        elif event.event == "imported":
            modules |= event.modules
        else:
            uncollected[event.path] = _uncollected(event)
    for (path, name), reports in reports_by_test.items():
        if test := _finished_test(path, name, reports, exit_code, layout.is_test_side):
            result.tests.append(test)
    result.uncollected, result.other_copies = list(uncollected.values()), other_copies(layout, modules)
    return result


def _uncollected(event: _PluginEvent) -> Uncollected:
    return Uncollected(
        path=event.path,
        outcome="skipped" if event.outcome == "skipped" else "collection_error",
        message=event.failures[0].summary if event.failures else None,
    )


def _finished_test(
    path: str, name: str, reports: list[Report], exit_code: int, is_test_code: Callable[[str], bool]
) -> FinishedTest | None:
    """None for a test that the user interrupted, or that was only set up (`--setup-only`)."""
    if reports[-1].when != "teardown":
        if exit_code == _EXIT_INTERRUPTED:
            return None
        return FinishedTest(path, name, "crashed", "pytest ended while it ran")
    if all(report.when != "call" and report.outcome == "passed" for report in reports):
        return None
    outcome, note, failures = read_reports(reports, plugins=True, is_own=lambda _module: True)
    if outcome == "failed" and all(failure_is_only_a_missing_name(failure, is_test_code) for failure in failures):
        outcome = "missing_api"
    return FinishedTest(path, name, outcome, note, failures)
