"""`redproof audit` on one history: on this machine, and then on a real Dask cluster."""

import contextlib
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.audited_history import FLAGS, HOSTILE_SUBJECT, VERDICTS, audit, findings, make_history, wait_until
from support.processes import assert_none_left, processes_of
from support.projects import Project, make_environment, validator


@pytest.fixture(scope="module")
def history(new_project):
    return make_history(new_project())


@pytest.fixture(scope="module")
def local(history):
    """The audit of the whole history, in `out`."""
    return audit(history, history.home / "out", "--export-tasks", history.home / "tasks.jsonl")


def copy_of_results(history, tmp_path):
    return Path(shutil.copytree(history.home / "out", tmp_path / "out"))


def test_each_first_parent_commit_gets_a_result(history, local):
    rows = local["commits"]
    assert [row["commit"] for row in rows] == history.git("rev-list", "--reverse", "--first-parent", "main").split()
    assert [row["verdict"] for row in rows] == list(VERDICTS.values())
    assert [row["label"] for row in rows] == ["no_parent", None, None, None, "check_failed", None, "suite_cannot_start"]
    assert "repeat in redproof.toml" in rows[4]["error"]["message"]
    for row in rows:
        trace = json.loads((history.home / "out/commits" / f"{row['commit']}.json").read_text())
        validator("trace").validate(trace)
        assert trace["verdict"] == row["verdict"]
    assert not (history.root / ".git/redproof").exists()  # nothing competes with the page's stored results

    summary = local["summary"]
    assert (summary["blocked"], summary["no_answer"]) == (1, 2)
    assert summary["reasons"] == [{"kind": "no_witness", "commits": 1}]
    assert {"setting": "--setup CMD", "effect": "may_answer", "commits": 1} in summary["settings"]
    assert summary["held"]["of"] == 3  # the lines of the commit whose suite cannot start do not count
    assert "shop/tax.py" in [file["path"] for file in summary["untested_files"]]


def test_the_report_is_one_file_with_the_evidence(history, local):
    page = (history.home / "out/report.html").read_text()
    assert "1 of 7 commits would have been blocked" in page
    assert "<script" not in page and "\x1b" not in page and "&lt;/summary&gt;&lt;script&gt;" in page
    assert "Ada" not in page and local["commits"][2]["subject"] == HOSTILE_SUBJECT
    links = re.findall(r'(?:href|src)="([^"]*)"', page)
    assert links == [f"#c-{row['commit']}" for row in local["commits"]]
    assert "test_at_deadline" in page.partition(f'id="{links[1][1:]}"')[2].partition("</pre>")[0]


def test_exported_tasks_replay(history, local):
    fix, fee = map(json.loads, (history.home / "tasks.jsonl").read_text().splitlines())
    assert local["tasks"] == 2 and all(isinstance(value, str) for value in fix.values())
    assert fix["problem_statement"] == "Expire at the deadline\n\nIt was late\u2028."
    assert json.loads(fix["FAIL_TO_PASS"]) == ["tests/test_expiry.py::test_at_deadline"]
    assert json.loads(fix["PASS_TO_PASS"]) == ["tests/test_expiry.py::test_late", "tests/test_name.py::test_name"]
    assert json.loads(fee["FAIL_TO_PASS"]) == ["tests/test_fee.py::test_fee"]  # its file does not load before
    assert "tests/fee.bin" in fee["test_patch"] and "NOTES.md" in fix["patch"]
    script = Path(__file__).parents[3] / "benchmarks/replay_tasks.py"
    assert "2 of 2 tasks replay" in history.call(sys.executable, script, "../tasks.jsonl", ".", history.python)


def test_only_what_is_missing_or_damaged_runs_again(history, local, tmp_path):
    output = copy_of_results(history, tmp_path)
    (output / "commits" / f"{history.git('rev-parse', 'mended')}.json").write_text('{"verdict": "proven"')
    again = audit(history, output, "--workers", "1", "--export-tasks", tmp_path / "tasks.jsonl")
    assert [row["resumed"] for row in again["commits"]] == [name != "mended" for name in VERDICTS]
    assert again["summary"] == local["summary"]
    assert (tmp_path / "tasks.jsonl").read_text() == (history.home / "tasks.jsonl").read_text()

    text = history.run("audit", "main", "--python", history.python, "--output", output, *FLAGS).stdout
    assert "1 of 7 commits would have been blocked, and 2 got no answer" in text and "suite cannot start" in text
    assert not audit(history, output, "--static", "--last", "1")["commits"][0]["resumed"]


def with_version(history, folder, version):
    """Variables under which redproof has another version."""
    (folder / "sitecustomize.py").write_text(f"import redproof\nredproof.__version__ = {version!r}\n")
    return history.env | {"PYTHONPATH": str(folder)}


def test_a_result_of_another_version_is_not_reused(history, local, tmp_path):
    command = ("audit", "start", "--python", history.python, "--output", copy_of_results(history, tmp_path), *FLAGS)
    with history.start(*command, "--format", "json", env=with_version(history, tmp_path, "0.0.1")) as process:
        assert not json.load(process.stdout)["commits"][0]["resumed"]


def test_a_task_is_made_for_a_resumed_commit(history, tmp_path):
    flags, tasks = ("--quick", "--path", "tests/test_expiry.py"), tmp_path / "tasks.jsonl"
    audit(history, tmp_path / "out", *flags, revisions="start..main")
    [row] = audit(history, tmp_path / "out", *flags, "--export-tasks", tasks, revisions="start..main")["commits"]
    assert row["resumed"]
    assert json.loads(tasks.read_text())["PASS_TO_PASS"] == '["tests/test_expiry.py::test_late"]'


def test_setup_runs_once_for_each_set_of_manifests(history, tmp_path):
    """The command's `.venv` has the module that the last commit needs. The interpreter of these tests lacks it."""
    python = make_environment(tmp_path / "environment", "pytest")
    next(python.parent.parent.glob("lib/*/site-packages")).joinpath("not_installed.py").touch()
    setup = f"pwd >> {tmp_path}/calls; test -e requirements.txt || {{ echo no list; exit 3; }}; "
    setup += f"ln -s {python.parent.parent} .venv"
    code, result = history.json("audit", "untested..main", "--output", tmp_path / "out", "--setup", setup, *FLAGS)
    assert code == 0
    assert [row["label"] for row in result["commits"]] == ["setup_failed"] * 3 + [None]
    assert result["commits"][0]["error"]["message"] == "--setup exited with status 3\nno list"
    assert result["commits"][-1]["verdict"] == "unproven"
    folders = (tmp_path / "calls").read_text().splitlines()
    assert len(set(folders)) == len(folders) == 2
    assert not any(Path(folder).is_relative_to(history.root) for folder in folders)


def test_bad_input(history, tmp_path):
    (tmp_path / "mine").write_text("precious")
    new = ("--output", tmp_path / "new")
    for arguments, code in [
        (("main..fix", *new), "empty_range"),
        (("main", "--output", tmp_path), "bad_output"),
        (("main", *new, "--export-tasks", tmp_path / "mine"), "bad_output"),
        (("main", *new, "--python", "no/such/python"), "no_python"),
        (("main", *new, "--workers", "1", "--scheduler", "tcp://127.0.0.1:1"), "usage"),
    ]:
        assert history.error("audit", *arguments)["code"] == code
    assert (tmp_path / "mine").read_text() == "precious"


@contextlib.contextmanager
def held_audit(history, output, *flags, revisions="fix..fee"):
    """A running audit, and the name of the worker on which its test of the fee is waiting."""
    (history.marks / "hold").touch()
    command = ("audit", revisions, "--python", history.python, "--output", output, "--format", "json", *FLAGS, *flags)
    with history.start(*command) as process:
        try:
            wait_until(lambda: process.poll() is not None or any(history.marks.glob("held-on-*")))
            assert process.poll() is None, process.communicate()
            yield process, next(history.marks.glob("held-on-*")).name.removeprefix("held-on-")
        finally:
            process.kill()
            for mark in history.marks.iterdir():
                mark.unlink()


def test_ctrl_c_ends_the_tests_and_keeps_what_is_finished(history, tmp_path):
    with held_audit(history, tmp_path / "out", "--quick", "--workers", "1") as (process, _):
        process.send_signal(signal.SIGINT)
        output, progress = process.communicate()
        assert_none_left(history)
    result = json.loads(output)
    assert (process.returncode, result["interrupted"], result["not_reached"]) == (2, True, 1)
    assert [row["verdict"] for row in result["commits"]] == ["unproven"]
    assert re.search(r"^1/2 .* unproven .* about .* left$", progress, re.MULTILINE)
    assert list(history.temporary.iterdir()) == []


class Cluster:
    """`dask scheduler` and `dask worker` on loopback. Each process has a folder and a cache of its own."""

    def __init__(self, home, history, cleanup):
        self._home, self._history, self._cleanup = home, history, cleanup
        self.processes, self.places = {}, {}
        file = home / "scheduler.json"
        ports = ("--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self._start("scheduler", {}, "scheduler", *ports, "--scheduler-file", file)
        self.address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]

    def add_workers(self, *names, **variables):
        options = ("--nthreads", "1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        logs = [self._start(name, variables, "worker", self.address, *options) for name in names]
        wait_until(lambda: all("Registered to" in log.read_text() for log in logs))

    def _start(self, name, variables, *arguments):
        place = self.places[name] = Project(self._home / name)
        environment = place.env | {"MARKS": str(self._history.marks), "WORKER": name} | variables
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
        log = place.home / "log"
        with log.open("w") as output:
            process = subprocess.Popen(command, cwd=place.home, env=environment, stdout=output, stderr=output)
        self.processes[name] = process
        self._cleanup.callback(self.kill, name)
        return log

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, history):
    with contextlib.ExitStack() as cleanup:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), history, cleanup)
        cluster.add_workers("one", "two")
        yield cluster


def is_testing(cluster, name):
    """Whether a process that the worker started is still there."""
    return set(processes_of(cluster.places[name])) - {str(cluster.processes[name].pid)}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_cancelling_ends_the_tests_on_the_workers(history, cluster, tmp_path, how):
    flags = ("--quick", "--scheduler", cluster.address)
    with held_audit(history, tmp_path / "out", *flags, revisions="untested..fee") as (process, worker):
        process.send_signal(how)
        wait_until(lambda: not is_testing(cluster, worker))
        process.communicate()
    if how == signal.SIGINT:  # this audit also removed what the killed one left
        for name in ("one", "two"):
            assert not is_testing(cluster, name) and not list(cluster.places[name].temporary.glob("redproof-*"))


def test_a_worker_without_the_runner_is_refused(history, cluster, tmp_path):
    flags = ("--python", make_environment(tmp_path / "bare"), "--scheduler", cluster.address)
    error = history.error("audit", "start..fix", "--output", tmp_path / "out", *flags)
    assert error["code"] == "worker_refused" and "pytest" in error["message"]
    assert list((tmp_path / "out/commits").iterdir()) == []


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(history, local, cluster, tmp_path):
    output, tasks = tmp_path / "out", tmp_path / "tasks.jsonl"
    flags = ("--scheduler", cluster.address, "--export-tasks", tasks)
    with held_audit(history, output, *flags, revisions="main") as (process, worker):
        wait_until((output / "commits" / f"{history.git('rev-parse', 'fix')}.json").exists)
        finished = {file: file.stat().st_mtime_ns for file in (output / "commits").iterdir()}
        cluster.kill(worker)
        assert_none_left(cluster.places[worker])
        (history.marks / "hold").unlink()
        result = json.loads(process.communicate()[0])
    assert process.returncode == 0
    assert {file: file.stat().st_mtime_ns for file in finished} == finished
    assert findings(output) == findings(history.home / "out")
    assert result["summary"] == local["summary"]
    assert tasks.read_text() == (history.home / "tasks.jsonl").read_text()
    assert all(any(cluster.places[name].cache.glob("snapshots/*-0")) for name in ("one", "two"))


def test_a_worker_of_another_version_is_refused(history, cluster, tmp_path):
    cluster.add_workers("old", PYTHONPATH=with_version(history, tmp_path, "0.0.1")["PYTHONPATH"])
    error = history.error("audit", "start..fix", "--output", tmp_path / "out", "--scheduler", cluster.address)
    cluster.kill("old")
    assert error["code"] == "worker_refused" and "it has redproof 0.0.1" in error["message"]
