"""Putting a process, and the Python processes that it starts, on one side."""

from __future__ import annotations

import functools
import json
import os
import re
import sys
from os.path import basename
from typing import Any

from .events import Events
from .imports import Redirect
from .watch import Watcher

SIDE_VARIABLE = "REDPROOF_SIDE"
BOOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "boot")
_INHERITED = (SIDE_VARIABLE, "REDPROOF_BYTECODE", "PYTHONDONTWRITEBYTECODE")
_IGNORES_ENVIRONMENT = re.compile(r"(?:^|[/\s])(?:python|pypy)[\d.t]*['\"]?(?: -[a-zA-Z]+)*? -[bBOqsSuv]*[IE]")
_SKIPS_THE_PROBE = re.compile(_IGNORES_ENVIRONMENT.pattern.replace("[IE]", "[IES]"))


def enter(job_file: str, job: dict[str, Any]) -> Watcher:
    """For the process that runs pytest. As with `python -m pytest`, its folder comes first on the path."""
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
    try:
        with open(os.environ[SIDE_VARIABLE], "rb") as file:
            job = json.load(file)
    except (KeyError, OSError):
        return
    side = job["side"]
    redirect = Redirect(side["root"], side["copies"], side["watched"])
    redirect.install([])
    _keep_children_on_side(Watcher(side, redirect, Events(job["events"]), None), side)


def _keep_children_on_side(watcher: Watcher, side: dict[str, Any]) -> None:
    """A child that is given an environment of its own would import the installed project."""
    import subprocess

    start = subprocess.Popen.__init__
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    scripts = os.path.dirname(sys.executable)

    @functools.wraps(start)
    def start_on_side(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        words = args if isinstance(args, (list, tuple)) else [args]
        command = " ".join(os.fsdecode(word) for word in words if isinstance(word, (str, bytes, os.PathLike)))
        environment = os.environ if options.get("env") is None else options["env"]
        if side["installed"] and _IGNORES_ENVIRONMENT.search(command):
            watcher.note("stray", "a child process started with -I or -E")
            if words is args and basename(os.fsdecode(args[0])).startswith(("python", "pypy")):
                args = [args[0], "-B", *args[1:]]  # or it would write bytecode into the checkout
        if _SKIPS_THE_PROBE.search(command):
            watcher.note("gap", "")
        path = environment.get("PYTHONPATH") or ""
        prepared = SIDE_VARIABLE in environment and str(path).startswith(BOOT)
        program = command.partition(" ")[0]
        may_be_python = options.get("shell") or re.search(r"python|pypy|\.py\b", command) or scripts in command
        if not prepared and len(rest) < 10 and (may_be_python or os.path.isfile(os.path.join(scripts, program))):
            path = os.pathsep.join(filter(None, [BOOT, os.fsdecode(path), *side["import_roots"]]))
            options["env"] = {**environment, **inherited, "PYTHONPATH": path}
        start(self, args, *rest, **options)

    subprocess.Popen.__init__ = start_on_side  # type: ignore[method-assign]
