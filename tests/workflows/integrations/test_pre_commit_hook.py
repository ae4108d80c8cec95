"""The hook, installed by the real pre-commit from a repository of this source, and started by `git commit`."""

import shutil
import subprocess
import sys
from pathlib import Path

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
