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

from .events import Events
from .imports import Redirect
from .watch import Watcher

if TYPE_CHECKING:
    from .entry_points import SideEntryPoints
    from .job import JobFile, SideDescription

SIDE_VARIABLE = "REDPROOF_SIDE"  # holds the path of the job file
BOOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "boot")
_INHERITED = (SIDE_VARIABLE, "REDPROOF_BYTECODE", "PYTHONDONTWRITEBYTECODE")
# `python -I` and `-E` ignore PYTHONPATH. `-S` keeps it, but loads no `sitecustomize`.
_IGNORES_ENVIRONMENT = re.compile(
    r"(?:^|[/\s])(?:python|pypy)[\d.t]*['\"]?(?: -[WX] ?\S+| -[a-zA-Z]+)*? -[bBOPqsSuv]*[IE]"
)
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
    if side["entry_points"] and side["entry_points"]["scripts"]:
        os.environ["PATH"] = os.pathsep.join([side["entry_points"]["folder"], os.environ.get("PATH", os.defpath)])
    watcher = Watcher(side, redirect, Events(job["events"]), os.getpid())
    _Children(watcher, side).keep_on_side()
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
    _Children(Watcher(side, redirect, Events(job["events"]), None), side).keep_on_side()


def _use_entry_points(side: SideDescription) -> SideEntryPoints | None:
    if side["entry_points"] is None:
        return None
    from .entry_points import SideEntryPoints

    entry_points = SideEntryPoints(side["entry_points"])
    entry_points.install()
    return entry_points


class _Children:
    """The processes that this one starts."""

    def __init__(self, watcher: Watcher, side: SideDescription) -> None:
        self.watcher, self.side = watcher, side
        self.entry_points = _use_entry_points(side)
        self.inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.scripts = os.path.dirname(sys.executable)

    def keep_on_side(self) -> None:
        """Patch `Popen`, since a child that is given an environment of its own would import the installed project."""
        import subprocess

        start = subprocess.Popen.__init__

        @functools.wraps(start)
        def start_on_side(process: Any, args: Any, *rest: Any, **options: Any) -> None:
            start(process, self._prepare(args, rest, options), *rest, **options)
            process.args = args

        subprocess.Popen.__init__ = start_on_side  # type: ignore[method-assign,assignment]
        self.watcher.handlers["os.system"] = lambda command: self._note_if_unwatched(os.fsdecode(command))

    def _prepare(self, args: Any, rest: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """The arguments to start a child with. It may also change the environment in `options`."""
        words, folder = _words(args), os.fsdecode(options.get("cwd") or "")
        command = " ".join(words)
        for word in words if self.side["test_files"] else ():  # a program that is not Python may read it unseen
            self.watcher.note_use(os.path.join(folder, word))
        is_plain = bool(words) and _starts_its_first_word(rest, options)
        if is_plain and self.entry_points and (script := self.entry_points.script_for(words[0])):
            self._pass_on_the_probe(options)
            return [script, *words[1:]]
        if len(rest) < _POSITION_OF_ENV and (options.get("shell") or _may_be_python(command, self.scripts)):
            self._pass_on_the_probe(options)
        return self._isolated(args, is_plain, folder, options) if _SKIPS_THE_PROBE.search(command) else args

    def _isolated(self, args: Any, is_plain: bool, folder: str, options: dict[str, Any]) -> Any:
        """The arguments for a child that would not load the probe by itself."""
        from .isolated import through_the_probe

        words = _words(args)
        if is_plain and (on_side := through_the_probe(words, folder, options.get("env") or os.environ)):
            return on_side
        self._note_if_unwatched(" ".join(words))
        return _without_writing_bytecode(args)

    def _pass_on_the_probe(self, options: dict[str, Any]) -> None:
        environment = os.environ if options.get("env") is None else options["env"]
        if not _loads_the_probe(environment):
            path = [BOOT, os.fsdecode(environment.get("PYTHONPATH") or ""), *self.side["import_roots"]]
            options["env"] = {**environment, **self.inherited, "PYTHONPATH": os.pathsep.join(filter(None, path))}

    def _note_if_unwatched(self, command: str) -> None:
        if _SKIPS_THE_PROBE.search(command):
            self.watcher.note_unwatched_child(bool(_IGNORES_ENVIRONMENT.search(command)))


def _starts_its_first_word(rest: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Whether `Popen` takes the program from `args`. The positional arguments in `rest` might say otherwise."""
    return not (rest or options.get("shell") or options.get("executable"))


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
