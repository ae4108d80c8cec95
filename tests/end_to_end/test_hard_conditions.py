"""Signals, a full disk, a read-only repository, worktrees and crowds. Afterwards all is as it was."""

import json
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.parcels import BASE, CAUGHT, FIX, LIMIT
from support.processes import assert_none_left
from support.projects import COMMAND, Trace

FAST = ("--repeat", "2", "--jobs", "1")
FIRST_STEP = 4  # until then, the temporary folder has no owner by which the next run could know it


@pytest.fixture(scope="module")
def sample(new_project):
    return new_project().cold().commit(BASE, tag="old").write(FIX)


def users_state(project):
    """redproof keeps records of its own in .git/redproof."""
    return {path: own for path, own in project.state().items() if not path.startswith(".git/redproof")}


def arguments(project, *more):
    return ["check", "--python", str(project.python), *FAST, "--format", "json", *more]


def assert_right(output):
    trace = Trace(json.loads(output))
    assert (trace["verdict"], trace.outcome(LIMIT)) == ("proven", CAUGHT)
    assert trace.change("is_heavy")["status"] == ("pinned" if trace["depth"] == "full" else "exercised")


def signalled(project, flags, step=0, number=0, kill="kill"):
    launcher = [sys.executable, Path(__file__).parents[1] / "support/signalled.py", str(step), str(int(number)), kill]
    options = {"cwd": project.root, "env": project.env, "capture_output": True, "text": True, "timeout": 300}
    return subprocess.run([*launcher, *arguments(project, *flags)], start_new_session=True, **options)


def under_mounts(project, mounts, *args, **environment):
    """Runs redproof where these mounts, and no others, differ."""
    command = ["bwrap", "--dev-bind", "/", "/", *map(str, mounts), *COMMAND, *args]
    return subprocess.run(command, cwd=project.root, env=project.env | environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "flags", [(), ("--no-fork", "--quick"), ("--sandbox", "--quick")], ids=["forking", "no fork", "sandbox"]
)
def test_signals_at_random_moments(project, flags):
    sample = project.cold().commit(BASE, tag="old").write(FIX)
    before, chance = users_state(sample), random.Random(repr(flags))
    steps = int(signalled(sample, flags).stderr)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL) * (1 if flags else 2):
        done = signalled(sample, flags, chance.randint(FIRST_STEP, steps), number, chance.choice(["kill", "killpg"]))
        if done.returncode == 0:  # it came too late
            assert_right(done.stdout)
        elif number != signal.SIGKILL:
            assert done.stdout, (done.returncode, done.stderr)
            assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (2, "interrupted")
        assert_none_left(sample)
        assert users_state(sample) == before
    assert_right(signalled(sample, flags).stdout)
    assert list(sample.temporary.iterdir()) == []


@pytest.mark.parametrize("variable", ["TMPDIR", "REDPROOF_CACHE"])
def test_a_full_disk_is_an_error_and_never_a_verdict(sample, variable):
    before, codes = users_state(sample), set()
    for kilobytes in (8, 48, 120, 240, 8000):
        mounts = ("--size", kilobytes << 10, "--tmpfs", sample.marks)
        done = under_mounts(sample, mounts, *arguments(sample), **{variable: str(sample.marks)})
        codes.add(done.returncode)
        if done.returncode:
            assert json.loads(done.stdout)["error"]["code"] == "disk_full" and len(done.stderr.splitlines()) == 1
        else:
            assert_right(done.stdout)
    assert codes == {0, 2} and users_state(sample) == before
    assert_none_left(sample)


def test_a_read_only_repository(sample):
    done = under_mounts(sample, ("--ro-bind", sample.root, sample.root), *arguments(sample))
    assert_right(done.stdout)


def test_four_checks_at_once_in_a_repository_and_its_linked_worktree(project):
    linked = project.home / "linked"
    project.commit(BASE).git("worktree", "add", "-q", "-b", "side", linked)
    project.write(FIX)
    (linked / "post/weight.py").write_text(FIX["post/weight.py"])
    before = users_state(project)
    running = [project.start(*arguments(project), cwd=folder) for folder in (project.root, linked) * 2]
    outputs = [process.communicate(timeout=300)[0] for process in running]
    assert [process.returncode for process in running] == [0, 1, 0, 1]
    for output in outputs[::2]:
        assert_right(output)
    assert [Trace(json.loads(output)).blocking for output in outputs[1::2]] == [{"no_witness"}] * 2
    assert users_state(project) == before and list(project.temporary.iterdir()) == []
    assert_none_left(project)
