"""bubblewrap's command line, and the environment that is let in."""

import json
import shutil
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from redproof.execute.sandbox.mounts import SYSTEM, Mounts
from redproof.model.errors import RedproofError

_ISOLATION = ("--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent")
_HARMLESS = frozenset(
    "CI CONDA_PREFIX HOME LANG LANGUAGE LD_LIBRARY_PATH LOGNAME PATH PYTEST_DISABLE_PLUGIN_AUTOLOAD "
    "PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONPATH PYTHONUTF8 TERM TZ USER VIRTUAL_ENV".split()
)
_WHERE_IT_LIVES = "import json, sys; print(json.dumps([sys.executable, sys.base_prefix]))"
_SECONDS_TO_ANSWER = 60


def find_bubblewrap() -> list[str]:
    """The start of every sandbox's command, once one has been seen to work here."""
    program = shutil.which("bwrap")
    if program is None:
        hint = "Install bubblewrap (Linux only), or drop --sandbox for code that you trust."
        raise RedproofError("no_sandbox", "--sandbox needs bubblewrap, and bwrap is not on PATH", hint)
    command = [program, *_ISOLATION]
    system = Mounts(tuple(map(Path, SYSTEM)))
    tried = _run([*command, *system.arguments(), "/bin/sh", "-c", "echo inside"], {})
    if tried.stdout != "inside\n":
        hint = "Allow unprivileged user namespaces here, or drop --sandbox for code that you trust."
        raise RedproofError("no_sandbox", f"--sandbox: bubblewrap cannot make a sandbox ({_complaint(tried)})", hint)
    return command


def harmless_part(environment: Mapping[str, str], also: Collection[str]) -> dict[str, str]:
    """Only what is known to be harmless: a credential can have any name."""
    return {
        name: value for name, value in environment.items() if name in _HARMLESS or name in also or name[:3] == "LC_"
    }


def locate_interpreter(command: list[str], python: Path, environment: Mapping[str, str]) -> tuple[Path, Path]:
    """The program behind a launcher such as pyenv's, and its installation. -I -S keep the project's code out."""
    everything = ("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev")
    asked = _run([*command, *everything, str(python), "-I", "-S", "-c", _WHERE_IT_LIVES], environment)
    try:
        executable, prefix = json.loads(asked.stdout)
    except ValueError:
        hint = "Name the interpreter that runs the project's tests with --python."
        raise RedproofError("no_python", f"{python} did not start in the sandbox ({_complaint(asked)})", hint) from None
    return Path(executable), Path(prefix)


def _run(command: list[str], environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, env=environment, input="", capture_output=True, errors="replace", timeout=_SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", type(error).__name__)


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    return "".join(done.stderr.strip().splitlines()[-1:]) or f"exit status {done.returncode}"
