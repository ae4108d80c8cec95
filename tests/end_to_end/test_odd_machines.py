"""Damaged caches, full disks, other versions of git and other systems: a right answer, or a clear error."""

import json
import os
import resource
import shutil
import subprocess
import sys

import pytest

from support.parcels import BASE, FIX, NEW_TESTS
from support.projects import COMMAND
from support.static_check import read

FAST = ("--quick", "--repeat", "2")


def run(project, command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, cwd=project.root, env=project.env, text=True, **options)


@pytest.mark.parametrize("args", [("check", "--static", "--format", "json"), ("--help",)])
def test_output_to_a_full_disk(project, args):
    with open("/dev/full", "w") as full:
        done = run(project.commit(BASE), [*COMMAND, *args], stdout=full)
        assert (done.returncode, done.stderr.count("\n"), "no space left" in done.stderr) == (2, 1, True)
        assert run(project, [*COMMAND, *args], stdout=full, stderr=full).returncode == 2


def test_unbuffered_output_that_fits_only_in_part(project):
    project.env |= {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    with open(project.marks / "schema.json", "w") as file:
        command = [*COMMAND, "schema", "trace"]
        done = run(
            project, command, stdout=file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_damaged_bytecode_and_deep_folders_do_not_reach_the_next_check(project):
    digs = """
def test_digs(tmp_path):
    import os
    for start in (os.getcwd(), tmp_path):
        folder = os.open(start, os.O_RDONLY)
        for _ in range(1200):
            os.mkdir("deeper", dir_fd=folder)
            folder, above = os.open("deeper", os.O_RDONLY, dir_fd=folder), folder
            os.close(above)
"""
    project.change(BASE, FIX | {"tests/test_weight.py": NEW_TESTS + digs})
    assert project.check(*FAST)["verdict"] == "proven"

    holding_a_name = [file for file in (project.cache / "bytecode").iterdir() if b"is_heavy" in file.read_bytes()]
    assert holding_a_name
    for file in [*holding_a_name, *(project.cache / "parses").iterdir()]:
        file.write_bytes(file.read_bytes().replace(b"test_limit", b"best_limit").replace(b"is_heavy", b"is_heave", 1))
    assert project.check(*FAST)["verdict"] == "proven"

    assert project.json("cache", "clear")[1]["parts"]["snapshots"] == {"items": 0, "bytes": 0}


def test_an_unreadable_untracked_file(project):
    project.commit(BASE).write({"private key": "mine"})
    (project.root / "private key").chmod(0)
    like_any_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = run(project, [*like_any_user, *COMMAND, "check", "--static"])
    assert done.returncode == 2
    assert "cannot read private key" in done.stderr and ".gitignore" in done.stderr


def test_an_old_git(project):
    """Before 2.31, `git rev-parse` printed --path-format back, as it does with any option that it does not know."""
    old_git = project.commit(BASE).marks / "git"
    old_git.write_text(
        '#!/bin/sh\ncase "$*" in\n--version) echo "git version 2.25.1"; exit;;\n'
        f'*--path-format*) echo --path-format=absolute;;\nesac\nexec {shutil.which("git")} "$@"\n'
    )
    old_git.chmod(0o755)
    project.env["PATH"] = f"{project.marks}:{project.env['PATH']}"
    error = project.error("check")
    assert (error["message"], error["hint"]) == ("git 2.25.1 is too old", "Install git 2.31 or newer.")


def test_hooks_in_the_configuration_do_not_run(project):
    if newer_git := os.environ.get("REDPROOF_TEST_GIT"):
        (project.marks / "git").symlink_to(newer_git)
        project.env["PATH"] = f"{project.marks}:{project.env['PATH']}"
    project.commit(BASE)
    project.git("config", "hook.a=b.command", 'touch "$MARKS/ran"; true')
    project.git("config", "hook.a=b.event", "post-index-change")
    project.write(FIX).git("add", "post")
    if not (project.marks / "ran").exists():
        pytest.skip("needs git 2.54 or newer, on PATH or in REDPROOF_TEST_GIT")
    (project.marks / "ran").unlink()
    assert read(project, revisions=None)["changes"]
    assert not (project.marks / "ran").exists()


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_a_socks_proxy(work_folder, github, scheme):
    work_folder.environment["ALL_PROXY"] = github.url.replace("http://", f"{scheme}://ada:secret@")
    code, answer = work_folder.json("issue", "acme/shop#1")
    assert (code, answer["error"]["message"]) == (2, "cannot use the SOCKS proxy in ALL_PROXY")


AS_ON_A_MAC = """
from redproof.system import platform
platform.NAME = "darwin"
from redproof.__main__ import launch
launch()
"""


def test_the_defaults_for_macos(project):
    notes_its_start = """
def test_start():
    import os, shutil
    shutil.copyfile("/proc/self/cmdline", os.environ["MARKS"] + "/start")
"""
    project.change(BASE, FIX | {"tests/test_weight.py": NEW_TESTS + notes_its_start})
    on_a_mac = [sys.executable, "-c", AS_ON_A_MAC]
    check = [*on_a_mac, "check", "old..new", *FAST, "--python", project.python, "--format", "json"]

    assert json.loads(run(project, check).stdout)["verdict"] == "proven"
    assert b"\0session\0" in (project.marks / "start").read_bytes()  # a new interpreter, and no fork of the parent
    assert "only on Linux" in run(project, [*check, "--sandbox"]).stderr
    assert run(project, [*on_a_mac, "gate", "lint", "--", "sh", "-c", "exit 3"]).returncode == 1
