"""Running pytest as its user would, in the working tree, and reading what became of each test."""

import contextlib
import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from redproof.git.repository import environment_outside_hooks
from redproof.languages.python.failures.error_messages import missing_names
from redproof.model.errors import RedproofError
from redproof.model.events import Uncollected
from redproof.model.observation import Failure, Outcome
from redproof.runners.pytest import probe
from redproof.runners.pytest.outcomes import Report, read_reports

_INTERRUPTED = 2
_SECONDS_BETWEEN_LOOKS = 0.02
_PATH = re.compile(rb'^\{"event": "report", "path": ("(?:[^"\\]|\\.)*")', re.MULTILINE)


class _Line(msgspec.Struct):
    event: str
    path: str
    name: str = ""
    when: str = ""
    outcome: str = ""
    xfail: bool = False
    grouped: bool = False
    failures: list[Failure] = []
    modules: dict[str, str] = {}


@dataclass(frozen=True)
class Ran:
    path: str
    name: str
    outcome: Outcome
    note: str = ""
    failures: tuple[Failure, ...] = ()


@dataclass
class OwnSession:
    """Paths are absolute. `asked` holds the tests named on a command line that pytest refused."""

    ran: list[Ran] = field(default_factory=list)
    uncollected: list[Uncollected] = field(default_factory=list)
    asked: list[tuple[str, str]] = field(default_factory=list)
    modules: dict[str, str] = field(default_factory=dict)  # the file of each that was imported


def pytest_command(python: Path, root: Path, events: Path) -> tuple[list[str], dict[str, str]]:
    """The start of the command line, and its environment."""
    environment = environment_outside_hooks()
    path = filter(None, [environment.get("PYTHONPATH"), str(Path(probe.__file__).parent / "plugin")])
    environment |= {"PYTHONPATH": os.pathsep.join(path), "REDPROOF_EVENTS": str(events), "REDPROOF_ROOT": str(root)}
    return [str(python), "-m", "pytest", "-p", "redproof_recorder"], environment


def require_pytest(python: Path, events: Path, exit_code: int) -> None:
    """Python exits 1 where it finds no pytest, and that must not read as a failing test."""
    if exit_code == 1 and not events.exists():
        hint = "Install pytest there, or name the project's interpreter with --python. Nothing was recorded."
        raise RedproofError("no_pytest", f"{python} could not start pytest", hint)


def paths_as_they_come(events: Path) -> Iterator[str]:
    """Each file that the running session has reached, once, and "" after a short wait where there is no new one."""
    known, position = set(), 0
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        with contextlib.suppress(FileNotFoundError), events.open("rb") as file:
            file.seek(position)
            lines = file.read().rpartition(b"\n")[0]
            position += len(lines)
            for path in dict.fromkeys(_PATH.findall(lines)):
                if path not in known:
                    known.add(path)
                    yield json.loads(path)
        yield ""


def _lines(events: Path) -> Iterator[_Line]:
    for line in events.read_bytes().splitlines() if events.exists() else ():
        with contextlib.suppress(ValueError):  # a line that a crash cut short
            yield msgspec.convert(json.loads(line), _Line)  # json, as a message can hold a lone surrogate


def read_session(events: Path, exit_code: int, is_test_code: Callable[[str], bool]) -> OwnSession:
    session, uncollected = OwnSession(), {}
    reports: dict[tuple[str, str], list[Report]] = defaultdict(list)
    for line in _lines(events):
        if line.event == "report":
            name = re.sub(r"@[^\]@]*\Z", "", line.name) if line.grouped else line.name
            reports[line.path, name].append(Report(line.when, line.outcome, line.xfail, line.failures))
        elif line.event == "asked":
            session.asked.append((line.path, line.name))
        elif line.event == "imported":
            session.modules |= line.modules
        else:
            uncollected[line.path] = Uncollected(
                path=line.path,
                outcome="skipped" if line.outcome == "skipped" else "collection_error",
                message=line.failures[0].summary if line.failures else None,
            )
    session.uncollected = list(uncollected.values())
    for (path, name), own in reports.items():
        if own[-1].when != "teardown":
            if exit_code != _INTERRUPTED:
                session.ran.append(Ran(path, name, "crashed", "pytest ended while it ran"))
        elif any(report.when == "call" or report.outcome != "passed" for report in own):  # else: --setup-only
            outcome, note, failures = read_reports(own, plugins=True, is_own=lambda _module: True)
            if outcome == "failed" and all(_only_lacks_a_name(failure, is_test_code) for failure in failures):
                outcome = "missing_api"
            session.ran.append(Ran(path, name, outcome, note, failures))
    return session


def _only_lacks_a_name(failure: Failure, is_test_code: Callable[[str], bool]) -> bool:
    """Inside the product, a wrong attribute or argument is a bug; in a test, it is code that is yet to be written."""
    if failure.type in ("ImportError", "ModuleNotFoundError", "NameError"):
        return True
    frames = [frame for frame in failure.frames if frame.in_repository and "/site-packages/" not in frame.path]
    in_test = not frames or is_test_code(frames[-1].path) or frames[-1].function == "__getattr__"
    return failure.type != "UnboundLocalError" and any(
        in_test or lack.kind == "name" for lack in missing_names(failure)
    )
