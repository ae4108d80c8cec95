"""Puts a process on one side: its imports come from that snapshot, and what it touches is reported.

Runs at the start of each session, and of each Python process that a test starts, so it must be quick to import.
"""

from __future__ import annotations

import functools
import json
import os
import re
import sys
from os.path import basename
from typing import TYPE_CHECKING, Any

from .events import Events, FactKind
from .imports import Redirect
from .watch import Watcher

if TYPE_CHECKING:
    from .job import JobFile, SideDescription

SIDE_VARIABLE = "REDPROOF_SIDE"  # holds the path of the job file
BOOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "boot")
_INHERITED = (SIDE_VARIABLE, "REDPROOF_BYTECODE", "PYTHONDONTWRITEBYTECODE")
# `python -I` and `-E` ignore PYTHONPATH. `-S` keeps it, but loads no `sitecustomize`.
_IGNORES_ENVIRONMENT = re.compile(r"(?:^|[/\s])(?:python|pypy)[\d.t]*['\"]?(?: -[a-zA-Z]+)*? -[bBOqsSuv]*[IE]")
_SKIPS_THE_PROBE = re.compile(_IGNORES_ENVIRONMENT.pattern.replace("[IE]", "[IES]"))
_POSITION_OF_ENV = 10  # among the parameters of `Popen` that follow `args`, counting from 1


def enter(job_file: str, job: JobFile) -> Watcher:
    """Put the session on its side. As with `python -m pytest`, its working folder comes first on the path."""
    side = job["side"]
    redirect = Redirect(side["root"], side["copies"], side["watched"])
    redirect.install([os.getcwd(), *side["import_roots"]])
    os.environ[SIDE_VARIABLE] = job_file
    inherited = redirect.moved(list(filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))))
    os.environ["PYTHONPATH"] = os.pathsep.join([BOOT, *side["import_roots"], *inherited])
    watcher = Watcher(side, redirect, Events(job["events"]), os.getpid())
    _keep_children_on_side(watcher, side)
    return watcher


def enter_as_child() -> None:
    """Put a process that a test started on the test's side. Does nothing once the session is over."""
    try:
        with open(os.environ[SIDE_VARIABLE], "rb") as file:
            job: JobFile = json.load(file)
    except (KeyError, OSError):
        return
    side = job["side"]
    redirect = Redirect(side["root"], side["copies"], side["watched"])
    redirect.install([])
    _keep_children_on_side(Watcher(side, redirect, Events(job["events"]), None), side)


def _keep_children_on_side(watcher: Watcher, side: SideDescription) -> None:
    """Patch `Popen`, since a child that is given an environment of its own would import the installed project."""
    import subprocess

    start = subprocess.Popen.__init__
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    scripts = os.path.dirname(sys.executable)

    @functools.wraps(start)
    def start_on_side(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        command = " ".join(_words(args))
        for word in _words(args) if side["test_files"] else ():  # a program that is not Python may read it unseen
            watcher.note_use(os.path.join(os.fsdecode(options.get("cwd") or ""), word))
        if side["installed"] and _IGNORES_ENVIRONMENT.search(command):
            watcher.note(FactKind.STRAY, "a child process started with -I or -E")
            args = _without_writing_bytecode(args)
        if _SKIPS_THE_PROBE.search(command):
            watcher.note(FactKind.GAP, "")
        environment = os.environ if options.get("env") is None else options["env"]
        can_be_changed = not _loads_the_probe(environment) and len(rest) < _POSITION_OF_ENV
        if can_be_changed and (options.get("shell") or _may_be_python(command, scripts)):
            path = [BOOT, os.fsdecode(environment.get("PYTHONPATH") or ""), *side["import_roots"]]
            options["env"] = {**environment, **inherited, "PYTHONPATH": os.pathsep.join(filter(None, path))}
        start(self, args, *rest, **options)

    subprocess.Popen.__init__ = start_on_side  # type: ignore[method-assign]


def _words(args: Any) -> list[str]:
    words = args if isinstance(args, (list, tuple)) else [args]
    return [os.fsdecode(word) for word in words if isinstance(word, (str, bytes, os.PathLike))]


def _without_writing_bytecode(args: Any) -> Any:
    """A Python command with `-B` added. One that ignores the environment would write bytecode into the checkout."""
    if isinstance(args, (list, tuple)) and basename(os.fsdecode(args[0])).startswith(("python", "pypy")):
        return [args[0], "-B", *args[1:]]
    return args


def _loads_the_probe(environment: Any) -> bool:
    return SIDE_VARIABLE in environment and str(environment.get("PYTHONPATH") or "").startswith(BOOT)


def _may_be_python(command: str, scripts: str) -> bool:
    """Whether the command names Python, a Python file, or a program in `scripts`, the interpreter's folder."""
    if re.search(r"python|pypy|\.py\b", command) or scripts in command:
        return True
    return os.path.isfile(os.path.join(scripts, command.partition(" ")[0]))
