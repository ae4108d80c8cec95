"""`--sandbox`, with real bubblewrap, against files and a loopback server that these tests set up."""

import json
import socket

import pytest

from support.parcels import BASE, CAUGHT, FIX, UNTESTED_FIX, module, moved
from support.projects import make_environment, site_packages

FAST = ("--quick", "--repeat", "2")
# It fails on both sides, and its message tells what it could do.
SURVEY = """
    import glob, json, os, socket, subprocess, tempfile

    def can(action):
        try:
            return bool(action())
        except OSError:
            return False

    def write(path):
        with open(path, "a") as file:
            return file.write("x")

    def test_survey():
        actions = {
            "connect": lambda: socket.create_connection(("127.0.0.1", PORT), 5),
            "read the environment": lambda: os.environ.get("ODD_NAME"),
            "read a passed variable": lambda: os.environ.get("SHOP_MODE"),
            "read the home": lambda: open(os.path.expanduser("~/.netrc")).read(),
            "read a shared folder": lambda: open(os.path.expanduser("~/data/prices")).read(),
            "read the checkout": lambda: open(TOP + "/the repo/.env").read(),
            "read git's settings": lambda: open(TOP + "/the repo/.git/config").read(),
            "read the history": lambda: subprocess.run(["git", "log"]).returncode == 0,
            "write the home": lambda: write(os.path.expanduser("~/planted")),
            "write a shared folder": lambda: write(os.path.expanduser("~/data/planted")),
            "write git's objects": lambda: write(TOP + "/the repo/.git/objects/planted"),
            "write the cache": lambda: write(TOP + "/cache/bytecode/.planted"),
            "write the snapshot": lambda: write("made"),
            "write a temporary file": lambda: write(tempfile.mktemp()),
            "add to the session's folder": lambda: write(os.environ["TMPDIR"] + "/../planted"),
            "see another snapshot": lambda: len(glob.glob(os.getcwd() + "/../../../*/tree")) > 1,
        }
        pytest.fail(json.dumps([name for name, action in actions.items() if can(action)]), pytrace=False)
"""


def surveyed(project, *flags):
    home = project.home / "me"
    (home / "data").mkdir(parents=True)
    (home / ".netrc").write_text("a made-up password")
    (home / "data/prices").write_text("1")
    project.env |= {"HOME": str(home), "ODD_NAME": "a made-up token", "SHOP_MODE": "test"}
    settings = {"redproof.toml": 'sandbox-env = ["SHOP_MODE"]\nsandbox-read = ["~/data"]\n', ".gitignore": ".env\n"}
    with socket.create_server(("127.0.0.1", 0)) as server:
        test = module(SURVEY).replace("PORT", str(server.getsockname()[1])).replace("TOP", repr(str(project.home)))
        project.change(BASE | settings, FIX | {"tests/test_survey.py": test}).write({".env": "A=1"})
        done = project.run("check", "old..new", "--python", project.python, *FAST, "--jobs=2", "--format=json", *flags)
    rows = {row["id"].partition("::")[2]: row for row in json.loads(done.stdout)["tests"]}
    assert rows["test_limit"]["result"] == "witness"
    message = rows["test_survey"]["failure"]["message"]
    return set(json.loads(message[message.index("[") :]))


def test_what_a_test_can_do_inside(project):
    assert surveyed(project, "--sandbox") == {
        "read a passed variable",
        "read a shared folder",
        "read the history",
        "write the snapshot",
        "write a temporary file",
    }
    assert not list(project.home.rglob("*planted"))
    assert [path.name for part in ("snapshots", "bytecode") for path in (project.cache / part).glob("[!.]*")] == []


def test_the_same_test_can_do_everything_outside(project):
    (project.cache / "snapshots/another/tree").mkdir(parents=True)  # whether or not two sessions overlap
    (project.cache / "snapshots/.gitignore").write_text("*\n")
    assert len(surveyed(project)) == SURVEY.count(": lambda:")


def test_a_build_is_confined_too_and_its_products_reach_the_tests(project):
    test = module("def test_limit():\n    from post.built import LIMIT\n    assert is_heavy(LIMIT)\n")
    project.change(BASE, UNTESTED_FIX | {"tests/test_built.py": test})
    build = f"touch '{project.marks}/built'; echo LIMIT = 20$MARKS > post/built.py"
    trace = project.check(*FAST, "--sandbox", "--build", build)
    assert trace.outcome("test_limit") == CAUGHT and trace["sandbox"]
    assert list(project.marks.iterdir()) == []


def test_an_editable_install_runs_none_of_the_checkouts_code_outside(project):
    project.env["HOME"] = str(project.home)
    base = moved(BASE, "post/", "src/post/") | {".gitignore": ".venv\n__pycache__\n"}
    startup = f"try:\n    open({str(project.marks / 'ran')!r}, 'w')\nexcept OSError:\n    pass\n"
    project.change(base | {"src/sitecustomize.py": startup}, moved(FIX, "post/", "src/post/"))
    project.python = make_environment(project.root / ".venv", "pytest")
    (site_packages(project.python) / "post.pth").write_text(f"{project.root / 'src'}\n")
    assert project.check(*FAST, "--sandbox", "--no-fork").outcome("test_limit") == CAUGHT
    assert list(project.marks.iterdir()) == []

    project.git("add", "-f", ".venv/pyvenv.cfg")
    assert "git tracks .venv/pyvenv.cfg" in project.error("check", "old..new", "--sandbox")["message"]


def test_a_hang_is_stopped_and_prove_is_sandboxed_too(project):
    hangs = module("import time\n\ndef test_hangs():\n    while not is_heavy(20):\n        time.sleep(1)\n")
    project.change(BASE, UNTESTED_FIX | {"tests/test_hangs.py": hangs})
    claim = ("--before", "old", "--after", "new", "--test", "tests/test_hangs.py::test_hangs", "--expect", "X")
    flags = ("--python", project.python, "--repeat", "2", "--timeout", "0.5", "--output", project.home / "out")
    _, report = project.json("prove", *claim, *flags, "--sandbox")
    assert "timeout" in [attempt["outcome"] for attempt in report["attempts"]]
    assert any("sandbox" in limit for limit in report["limits"])


@pytest.mark.parametrize("program", [None, "echo 'bwrap: no namespaces' >&2; exit 1"], ids=["absent", "refusing"])
def test_without_a_working_bubblewrap_nothing_runs(project, program):
    marks = module("import os\nopen(os.environ['MARKS'] + '/ran', 'w')\n\ndef test_it():\n    pass\n")
    project.change(BASE | {"redproof.toml": "sandbox = true\n"}, FIX | {"tests/test_marks.py": marks})
    tools = project.home / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(project.sh("command -v git"))
    if program:
        (tools / "bwrap").write_text(f"#!/bin/sh\n{program}\n")
        (tools / "bwrap").chmod(0o755)
    project.env["PATH"] = str(tools)
    error = project.error("check", "old..new", "--python", project.python)
    assert error["code"] == "no_sandbox" and "--sandbox" in error["message"]
    assert list(project.marks.iterdir()) == []
