"""bubblewrap's command line, and the environment that is let in."""

import shutil
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from redproof.execute.sandbox.mounts import SYSTEM, Mounts
from redproof.model.errors import RedproofError
from redproof.system import platform

_ISOLATION = ("--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent")
_HARMLESS_VARIABLES = frozenset("CI HOME LANG LANGUAGE LD_LIBRARY_PATH LOGNAME PATH TERM TZ USER".split())
_SECONDS_TO_ANSWER = 60


def find_bubblewrap() -> list[str]:
    """The start of every sandbox's command, once one has been seen to work here."""
    if not platform.is_linux():
        hint = "Run the check in a Linux container, or drop --sandbox for code that you trust."
        raise RedproofError("no_sandbox", "--sandbox works only on Linux", hint)
    program = shutil.which("bwrap")
    if program is None:
        hint = "Install bubblewrap (Linux only), or drop --sandbox for code that you trust."
        raise RedproofError("no_sandbox", "--sandbox needs bubblewrap, and bwrap is not on PATH", hint)
    command = [program, *_ISOLATION]
    system = Mounts(tuple(map(Path, SYSTEM)))
    trial = _run([*command, *system.arguments(), "/bin/sh", "-c", "echo inside"], {})
    if trial.stdout != "inside\n":
        hint = "Allow unprivileged user namespaces here, or drop --sandbox for code that you trust."
        raise RedproofError("no_sandbox", f"--sandbox: bubblewrap cannot make a sandbox ({complaint(trial)})", hint)
    return command


def harmless_part(environment: Mapping[str, str], also: Collection[str]) -> dict[str, str]:
    """The variables that are known to be harmless, and those in `also`. A credential can have any name."""
    allowed = _HARMLESS_VARIABLES.union(also)
    return {name: value for name, value in environment.items() if name in allowed or name.startswith("LC_")}


def run_read_only(
    bubblewrap: list[str], command: list[str], environment: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    """Run a short command in a sandbox that can read every file. So it must run none of the project's code."""
    everything = ("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev")
    return _run([*bubblewrap, *everything, *command], environment)


def _run(command: list[str], environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, env=environment, input="", capture_output=True, errors="replace", timeout=_SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", type(error).__name__)


def complaint(process: subprocess.CompletedProcess[str]) -> str:
    """The last line of a failed process's errors, or else its exit status."""
    return "".join(process.stderr.strip().splitlines()[-1:]) or f"exit status {process.returncode}"
