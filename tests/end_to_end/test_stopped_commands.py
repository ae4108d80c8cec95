"""`test` and `gate` under signals: the command ends with all that it started, and nothing false is recorded."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from support.parcels import BASE, module
from support.processes import assert_none_left, processes_of
from support.projects import COMMAND

# It starts a daemon that ignores SIGTERM, says so, and waits.
LINGERS = "(trap '' TERM; exec setsid sleep 600 >/dev/null 2>&1 &); echo started; sleep 600"
SLOW_TESTS = module("""
    import os, time

    def test_quick():
        assert is_heavy(50)

    def test_slow():
        os.write(1, b"\\nstarted\\n")
        time.sleep(600)
""")


def start(project, *args):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = project.start(*args, start_new_session=True, preexec_fn=as_in_a_terminal)
    assert "started\n" in iter(process.stdout.readline, "")
    return process


def has_records(project):
    return any((project.root / ".git").glob("redproof/ledger*"))


@pytest.mark.parametrize(
    ("kill", "number"),
    [
        (os.kill, signal.SIGKILL),
        (os.killpg, signal.SIGKILL),
        (os.kill, signal.SIGTERM),
        (os.kill, signal.SIGINT),
        (os.killpg, signal.SIGHUP),
    ],
)
def test_a_stopped_gate(project, kill, number):
    process = start(project.commit(BASE), "gate", "slow", "--", "sh", "-c", LINGERS)
    kill(process.pid, number)
    _, complaint = process.communicate(timeout=120)
    if number != signal.SIGKILL:
        assert (process.returncode, complaint.count("\n"), "interrupted" in complaint) == (2, 1, True)
    assert_none_left(project)
    assert not has_records(project)


def test_tests_that_finished_count_after_ctrl_c_but_not_after_sigterm(project):
    project.commit(BASE | {"tests/test_weight.py": SLOW_TESTS})
    for number in (signal.SIGTERM, signal.SIGINT):
        process = start(project, "test", "--python", project.python, "--", "-s")
        os.killpg(process.pid, number)
        process.communicate(timeout=120)
        assert (process.returncode, has_records(project)) == (2, number == signal.SIGINT)
    exported = project.run("ledger", "export").stdout
    assert "test_quick" in exported and "test_slow" not in exported


def test_a_gate_can_read_the_terminal_and_leave_a_daemon(project):
    script = "read answer; test $answer = yes; setsid sleep 600 </dev/null >/dev/null 2>&1 &"
    ours, terminal = pty.openpty()
    command = ["setsid", "--ctty", "--wait", *COMMAND, "gate", "asks", "--format", "json", "--", "sh", "-ec", script]
    os.write(ours, b"yes\n")
    done = subprocess.run(command, cwd=project.commit(BASE).root, env=project.env, stdin=terminal, capture_output=True)
    os.close(ours), os.close(terminal)
    [daemon] = processes_of(project)
    os.kill(int(daemon), signal.SIGKILL)
    assert json.loads(done.stdout)["events"][0]["status"] == "passed"


# Each sends the signal from a place where Python does not let a KeyboardInterrupt through as it is.
SIGNAL_DURING_AN_IMPORT = """
import os, signal, sys, time
class Wraps:
    def __set_name__(self, *_): os.kill(os.getpid(), signal.SIGTERM); time.sleep(0.1)
class Drops:
    def __del__(self): os.kill(os.getpid(), signal.SIGTERM); time.sleep(0.1)
def on_event(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        {action}
sys.addaudithook(on_event)
from redproof.__main__ import launch
launch()
"""


@pytest.mark.parametrize(
    ("module", "action"),
    [("click", "type('C', (), {'a': Wraps()})"), ("sqlite3", "type('C', (), {'a': Wraps()})"), ("sqlite3", "Drops()")],
)
def test_a_signal_during_an_import(project, module, action):
    script = SIGNAL_DURING_AN_IMPORT.format(module=module, action=action)
    command = [sys.executable, "-c", script, "gate", "lint", "--passed"]
    done = subprocess.run(command, cwd=project.commit(BASE).root, env=project.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "interrupted" in done.stderr) == (2, 1, True), done.stderr
    assert not has_records(project) or not project.run("ledger", "export").stdout
