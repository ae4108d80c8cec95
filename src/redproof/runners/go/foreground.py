"""`redproof test` for Go: the user's own `go test` in the working tree, read through `-json`."""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname

from redproof.interfaces.records import FinishedTest, ForegroundResult, ForegroundRun
from redproof.languages.go.layout import GoLayout
from redproof.model.events import Uncollected
from redproof.model.observation import Case
from redproof.runners.go.events import GoEvents
from redproof.runners.go.failures import GoFailureReader
from redproof.runners.go.outcomes import result_of
from redproof.runners.go.packages import read_test_file
from redproof.runners.go.reports import JsonEvent, json_event
from redproof.runners.go.toolchain import OFFLINE, find_go
from redproof.system.foreground import run_in_foreground

SECONDS_BETWEEN_POLLS = 0.05


def run_go_test(run: ForegroundRun) -> ForegroundResult:
    """Shows what `go test -v` would. `-count=1` keeps Go from answering with a result from its cache."""
    go_test = [run.program or str(find_go()), "test", "-json", "-count=1", *(run.arguments or ["./..."])]
    events: dict[str, list[JsonEvent]] = defaultdict(list)  # by package
    with (run.scratch / "go-events").open("w+b") as file:

        def show_new_events() -> None:
            lines = file.readlines()
            if lines and not lines[-1].endswith(b"\n"):
                file.seek(-len(lines.pop()), os.SEEK_CUR)
            for line in lines:
                event, terminal = json_event(line), sys.stderr if run.keep_stdout_free else sys.stdout
                print(event.output if event else line.decode(errors="replace"), end="", file=terminal, flush=True)
                if event:
                    events[event.package or event.import_path.partition(" ")[0]].append(event)

        def meanwhile() -> Iterator[object]:
            yield run.on_start()
            while True:
                show_new_events()
                time.sleep(SECONDS_BETWEEN_POLLS)
                yield None

        command = ["/bin/sh", "-c", 'exec "$@" > "$0"', file.name, *go_test]
        status = run_in_foreground(command, run.folder, os.environ | OFFLINE, run.keep_stdout_free, meanwhile())
        show_new_events()
    result = ForegroundResult(status)
    layout = GoLayout(run.trees)
    for package, its_events in events.items():
        if (folder := layout.folder_of(package)) is not None:
            _add_package(result, run, folder, its_events)
    return result


def _add_package(result: ForegroundResult, run: ForegroundRun, folder: str, events: list[JsonEvent]) -> None:
    root, records = run.trees.head.repository.root, GoEvents()
    for event in events:
        records.add(event.event)
    cases = list(_cases_in(run, folder))
    if not records.tests and any(event.action == "fail" for event in events):
        printed = "".join(event.output for event in events).splitlines()
        message = next((line for line in printed if not line.startswith("#")), None)
        paths = dict.fromkeys(case.path for case in cases)
        result.uncollected += [
            Uncollected(path=str(root / path), outcome="collection_error", message=message) for path in paths
        ]
    result.tests += _finished(records, cases, root)


def _cases_in(run: ForegroundRun, folder: str) -> Iterator[Case]:
    head = run.trees.head
    for path in head.entries:
        if path.endswith("_test.go") and dirname(path) == folder:
            yield from read_test_file(path, head.skim(path)).cases


def _finished(records: GoEvents, cases: list[Case], root: Path) -> Iterator[FinishedTest]:
    """A name that several files of a package define is left out, since Go does not say which of them ran."""
    reader = GoFailureReader(root, root)
    for record in records.tests:
        namesakes = [case for case in cases if case.name == record.name]
        if len(namesakes) != 1:
            continue
        path = str(root / namesakes[0].path)
        if record.ending:
            yield FinishedTest(path, record.name, *result_of(record, namesakes[0], reader, record.text()))
        else:
            yield FinishedTest(path, record.name, "crashed", "the test program ended while it ran")
