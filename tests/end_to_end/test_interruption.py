"""However a run ends, the repository is as it was, and no process or temporary file is left."""

import fcntl
import os
import signal
import time

import pytest

from support.parcels import BASE, UNTESTED_FIX, module

# The test and its child hold a lock for as long as they live.
LINGERS = module("""
    import fcntl, os, subprocess, sys, time

    def test_lingers():
        lock = open(os.path.join(os.environ["MARKS"], "lock"), "w")
        fcntl.flock(lock, fcntl.LOCK_SH)
        child = [sys.executable, "-c", "import time; time.sleep(120)"]
        subprocess.Popen(child, pass_fds=[lock.fileno()], start_new_session=DETACHED)
        open(os.path.join(os.environ["MARKS"], "started"), "w").close()
        time.sleep(SECONDS)
        assert is_heavy(20), "LIMIT"
""")


def lingering(project, seconds, detached=False):
    test = LINGERS.replace("SECONDS", str(seconds)).replace("DETACHED", str(detached))
    return project.cold().change(BASE, UNTESTED_FIX | {"tests/test_lingers.py": test}).write({"notes.txt": "mine"})


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def all_ended(project):
    with open(project.marks / "lock") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def start(project, *args):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = project.start(*args, "--python", project.python, start_new_session=True, preexec_fn=as_in_a_terminal)
    assert eventually((project.marks / "started").exists)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_asked_to_stop(project, number):
    before = lingering(project, 120).state()
    process = start(project, "check", "old")
    os.killpg(process.pid, number)
    _, complaint = process.communicate(timeout=30)
    assert process.returncode == 2
    assert len(complaint.splitlines()) == 1 and "interrupted" in complaint
    assert eventually(lambda: all_ended(project))
    assert list(project.temporary.iterdir()) == []
    assert project.state() == before


def test_an_interrupted_proof_leaves_no_evidence(project):
    claim = ["--before", "old", "--after", "new", "--test", "tests/test_lingers.py::test_lingers", "--expect", "LIMIT"]
    process = start(lingering(project, 120), "prove", *claim, "--output", project.home / "out")
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    assert process.returncode == 2
    assert not (project.home / "out").exists()


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["alone", "with its group"])
def test_killed(project, kill):
    before = lingering(project, 120).state()
    process = start(project, "check", "old")
    kill(process.pid, signal.SIGKILL)
    process.communicate(timeout=30)
    assert eventually(lambda: all_ended(project))
    assert project.state() == before
    (project.temporary / "redproof-notes").mkdir()
    project.run("check", "--static")
    assert [path.name for path in project.temporary.iterdir()] == ["redproof-notes"]


def test_a_finished_run_leaves_not_even_a_detached_child(project):
    assert lingering(project, 0, detached=True).check("--quick", "--repeat", "2")["verdict"] == "proven"
    assert eventually(lambda: all_ended(project))


def test_what_a_test_does_with_git_stays_in_its_snapshot(project):
    test = module("""
        import subprocess

        def test_commits():
            subprocess.run("touch x; git add x; git commit -qm x; git tag x; git stash; git gc -q", shell=True)
            assert is_heavy(20)
    """)
    project.change(BASE, UNTESTED_FIX | {"tests/test_git.py": test})
    assert project.check("--quick", "--repeat", "2")["verdict"] == "proven"
    assert project.git("tag").split() == ["new", "old"]
