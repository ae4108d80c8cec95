"""The shapes of the JSON that redproof sends to the probe.

redproof builds the job file and the request from these types. The probe imports them only for the type checker, so
they cost its processes nothing.
"""

from __future__ import annotations

from typing import TypedDict


class KeeperRequest(TypedDict):
    """What a keeper is to run: a command or, without one, the session in `job_file` in a fork of the parent."""

    command: list[str] | None
    job_file: str
    folder: str  # the working folder
    log: str  # the file that takes stdout and stderr
    environment: dict[str, str]  # added to the parent's


class EntryPointsDescription(TypedDict):
    """A side's entry points, where they differ from the installed ones."""

    texts: dict[str, str]  # its `entry_points.txt`, by the real path of each folder of metadata
    scripts: dict[str, bool]  # the console scripts that differ, and whether the side has each
    folder: str  # holds the side's version of those scripts


class SideDescription(TypedDict):
    """What a process needs to import the project from one snapshot, and to watch it."""

    root: str  # the snapshot
    import_roots: list[str]
    copies: dict[str, str | None]  # see `Redirect`
    installed: bool  # whether the interpreter can import the project without the probe
    entry_points: EntryPointsDescription | None
    spans: dict[str, list[tuple[int, int]]]  # the first and last line of each function to trace, by path
    ports: str  # the folder in which sessions claim ports
    left_behind: list[str]  # the ignored files and folders that the snapshot lacks
    watched: list[str]  # the paths whose loading is reported
    test_files: list[str]  # the changed samples, scripts and data of the tests, whose every use is reported


class WantedCases(TypedDict):
    """The cases to run of one test function."""

    ids: list[str]
    known: list[str]  # all of the function's ids, in the order that an earlier session collected them


class SuiteDescription(TypedDict):
    """A run of whatever pytest collects, in its own order."""

    leave_out: list[str]  # folders, files and test ids
    until: list[str]  # stop after the last of these ids; empty to run all


class TrialsDescription(TypedDict):
    """A session that keeps its tests loaded, and runs some of them on each request."""

    request: str  # the file that holds the latest `TrialRequest`
    asked: str  # a named pipe that gets a byte for each request
    answered: str  # one that gets a byte when the session is ready, and after each request


class TrialRequest(TypedDict):
    """Tests to run in one fork, up to the first red."""

    ids: list[str]
    files: dict[str, str]  # other content for some files of the snapshot, as Latin-1
    timeout: float
    cpu_limit: float | None  # None for a run that shows what is normal


class JobFile(TypedDict):
    """One session."""

    side: SideDescription
    wanted: dict[str, list[str] | None]  # the names to collect in each file; None for all
    cases: dict[str, WantedCases] | None  # by test function; None for every case
    suite: SuiteDescription | None  # in place of `wanted` and `cases`
    trials: TrialsDescription | None
    is_variant: bool  # the code may be mutated, and so must not use up the machine's memory
    arguments: list[str]  # pytest's command line
    plugins: bool  # whether the project's plugins are loaded
    events: str  # the file to report to
    stop: str  # a file that appears when no further test is to start
    turns: str  # the file that is locked while a test runs, so that an exclusive test can wait for the others
    schema_changed: bool  # whether the change edits models or migrations
    fork: bool  # whether a test may run alone in a fork of the session

    # As in redproof's `Job`.
    forced: bool
    alone_up_to: int
    exclusive: bool
    stop_at_red: bool
    collect_only: bool
