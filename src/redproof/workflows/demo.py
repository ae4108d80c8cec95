"""The demo: a small repository of redproof's own, in which a run is really recorded and checked."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from redproof.git.repository import environment_outside_hooks
from redproof.git.sample import commit_files
from redproof.model.errors import RedproofError
from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.storage.scratch import scratch_folder
from redproof.workflows.check.command import CheckRequest, check

RUN = "deadlines"
STORY = (
    "SAMPLE: a shop is to meet three criteria. One gets a test that goes red and then green,\n"
    "one a test that passed all along, and one no test. The check finds what is missing."
)
_SPEC = """# Deadlines and late fees

## Acceptance criteria

- AC-1: An order expires at its deadline, not a moment later.
- AC-2: An order is still open before its deadline.
- AC-3: A late fee never exceeds 30.
"""
_EXPIRY = 'def expired(now, deadline):\n    """Whether it is too late to pay."""\n    return now {} deadline\n'
_TESTS = "from shop.expiry import expired\n\n\ndef test_after_deadline():\n    assert expired(11, 10)\n"
_BEFORE = {
    "pytest.ini": "[pytest]\naddopts = -p no:cacheprovider\n",
    "spec.md": _SPEC,
    "shop/__init__.py": "",
    "shop/expiry.py": _EXPIRY.format(">"),
    "shop/fees.py": "def late_fee(days):\n    return days * 2\n",
    "shop/orders.py": "from shop.expiry import expired\n\n\n"
    'def status(now, deadline):\n    return "expired" if expired(now, deadline) else "open"\n',
    "tests/test_expiry.py": _TESTS,
}
_NEW_TESTS = {
    "tests/test_expiry.py": _TESTS
    + '\n\ndef test_at_deadline():\n    """AC-1"""\n    assert expired(now=10, deadline=10)\n'
    + '\n\ndef test_before_deadline():\n    """AC-2"""\n    assert not expired(now=9, deadline=10)\n'
}
_FIX = {"shop/expiry.py": _EXPIRY.format(">="), "shop/fees.py": "def late_fee(days):\n    return min(days * 2, 30)\n"}
_DOCSTRING_GATE = "import shop.fees; raise SystemExit(shop.fees.late_fee.__doc__ is None)"


@contextlib.contextmanager
def sample_repository(
    python: str, watching: Callable[[], contextlib.AbstractContextManager[Progress]]
) -> Iterator[tuple[Path, Trace]]:
    """Build the sample and check its run. Yields its folder, which is removed afterwards, and the trace."""
    if python == sys.executable and find_spec("pytest") is None:
        hint = f"Install it with `{sys.executable} -m pip install pytest`, or install redproof with its `demo` extra."
        raise RedproofError("no_pytest", "the demo needs pytest beside redproof", hint)
    with scratch_folder() as scratch:
        folder = scratch / "shop"
        with watching() as progress:
            progress.stage("recording the sample's run", None)
            _record_run(folder, os.path.abspath(python) if "/" in python else python)
            trace, _ = check(CheckRequest(folder, flags={"python": python}, keep_cache=False, run=RUN), progress)
        yield folder, trace


def _record_run(folder: Path, python: str) -> None:
    """Commit the sample step by step, and record its run by the commands that a user would type."""
    environment = {name: value for name, value in environment_outside_hooks().items() if not name.startswith("PYTEST_")}
    environment |= {"REDPROOF_CACHE": str(folder.with_name("cache")), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"

    def redproof(*arguments: str, exits: int = 0) -> None:
        command = [sys.executable, "-m", "redproof", *arguments]
        process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if process.returncode != exits:
            last_line = "".join((process.stdout + process.stderr).strip().splitlines()[-1:]).removeprefix("redproof: ")
            message = f"the sample's `redproof {arguments[0]}` ended with {process.returncode} ({last_line})"
            raise RedproofError("demo_failed", message, "Check that git and pytest work here.")

    commit_files(folder, _BEFORE, "Sell things")
    redproof("run", "start", RUN, "--spec", "spec.md")
    redproof("approve", "spec", "--by", "sample reviewer", "--note", "The criteria are agreed.")
    commit_files(folder, _NEW_TESTS, "Test the deadline")
    redproof("test", "--python", python, exits=1)
    commit_files(folder, _FIX, "Expire orders at their deadline, and cap the late fee")
    redproof("test", "--python", python)
    redproof("gate", "docstrings", "--on", "shop/fees.py", "--", python, "-c", _DOCSTRING_GATE, exits=1)
    redproof("gate", "load-test", "--skipped", "the sample has no server to load")
