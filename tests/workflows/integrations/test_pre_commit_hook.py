"""The hook, installed by the real pre-commit from a repository of this source, and started by `git commit`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from redproof.runners.pytest.hook_environment import users_environment

from support.parcels import BASE, FIX
from support.projects import Project, make_environment

ROOT = Path(__file__).parents[3]


def test_a_commit_needs_its_test_staged(project, tmp_path):
    source = Project(tmp_path / "source")
    for name in ("src", "eval"):
        shutil.copytree(ROOT / name, source.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source.root)
    revision = source.commit().git("rev-parse", "HEAD")
    hook = "{id: redproof, args: [--quick, --repeat=2]}"
    config = f"repos:\n- repo: {source.root}\n  rev: {revision}\n  hooks: [{hook}]\n"
    project.commit(BASE | {".pre-commit-config.yaml": config})
    make_environment(project.root / ".venv", "pytest")
    project.env["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
    project.call(sys.executable, "-m", "pre_commit", "install")

    def commit(*paths):
        project.git("add", *paths)
        command = ["git", "commit", "-m", "Fix the limit"]
        return subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True)

    project.write(FIX)
    refused = commit("post")
    assert refused.returncode == 1 and "no_witness" in refused.stderr, refused.stderr
    assert (project.root / "tests/test_weight.py").read_text() == FIX["tests/test_weight.py"]
    accepted = commit("tests")
    assert accepted.returncode == 0 and "Passed" in accepted.stderr, accepted.stderr

    # As in CI: a shallow checkout of a commit on no branch, and no environment of the project.
    ci = Project(tmp_path / "ci")
    ci.sh(f"git fetch -q --depth=1 '{project.root.as_uri()}' main && git checkout -q --detach FETCH_HEAD")
    ci.env["PRE_COMMIT_HOME"] = project.env["PRE_COMMIT_HOME"]
    ci.env["VIRTUAL_ENV"] = str(make_environment(tmp_path / "empty").parent.parent)
    ci.env["PATH"] = f"{ci.env['VIRTUAL_ENV']}/bin:{ci.env['PATH']}"
    assert "shallow clone" in ci.call(sys.executable, "-m", "pre_commit", "run", "--all-files", "--verbose")


@pytest.mark.fast
@pytest.mark.parametrize("marker", [".install_state_v2", ".prek-hook.json"])
def test_the_hook_runners_environments_are_not_the_projects(tmp_path, monkeypatch, marker):
    for name in (f"hook/{marker}", "uvx/bin/prek", *(f"{folder}/bin/python" for folder in ("hook", "uvx", "own"))):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
        (tmp_path / name.partition("/")[0] / "pyvenv.cfg").touch()
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("VIRTUAL_ENV", f"{tmp_path}/hook")
    monkeypatch.setenv("PATH", f"{tmp_path}/hook/bin:{tmp_path}/uvx/bin:{tmp_path}/own/bin")
    assert users_environment()["VIRTUAL_ENV"] == f"{tmp_path}/own"
