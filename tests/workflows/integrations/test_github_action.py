"""The Action's own script, run by bash on a shallow clone with a sample event, and the GitLab recipe."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from redproof.model.trace import Risk, Target, Trace
from redproof.report.annotations import annotations

from support.linters import assert_actionlint_accepts, assert_fits_schema
from support.parcels import BASE, FIX, UNTESTED_FIX, module
from support.projects import Project
from support.pull_request_server import REPOSITORY, TOKEN, PullRequestServer

ROOT = Path(__file__).parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}
WAIVER = "Redproof-Allow: no_witness it is obvious"
PRINTS = module("""
    import os

    def test_prints():
        print("only for the log")
        assert is_heavy(20) and not os.environ.keys() & {"GITHUB_ENV", "REDPROOF_GITHUB_TOKEN"}
        assert "tool-python" not in os.environ.get("LD_LIBRARY_PATH", "")
""")


@pytest.fixture(scope="module")
def origin(new_project):
    """`main` has moved on since each branch left it."""
    project = new_project().commit(BASE, tag="old")
    branches = {
        "fix": FIX | {"tests/test_prints.py": PRINTS},
        "untested": UNTESTED_FIX,
        "waived": UNTESTED_FIX,
        "tidy": {"post/weight.py": "def is_heavy(kilos):\n    return 20 < kilos\n"},
    }
    for name, files in branches.items():
        project.git("checkout", "-qb", name, "old")
        project.commit(files).commit({"notes.md": name}, "Add notes\n\n" + WAIVER * (name == "waived"))
    project.git("checkout", "-q", "main")
    project.git("config", "uploadpack.allowFilter", "true")
    project.sh("for n in $(seq 70); do git commit -q --allow-empty -m $n; done")
    # A branch with an untested change takes in a proven one from its target.
    project.git("checkout", "-qb", "behind", "old")
    project.commit({"post/fees.py": "def fee():\n    return 1\n"})
    project.sh("git checkout -qb caught-up && git merge -q --no-edit fix && git checkout -q main")
    return project


class Job:
    def __init__(self, origin, home, branch, fetch="--depth=1"):
        self.origin, self.project = origin, Project(home)
        self.project.git("remote", "add", "origin", origin.root.as_uri())
        self.project.sh(f"git fetch -q --no-tags {fetch} origin {branch} && git checkout -q --detach FETCH_HEAD")
        self.home, self.head = home, origin.git("rev-parse", branch)

    def pull_request(self, title="Fix it", labels=(), body=None, name="pull_request", **inputs):
        ends = {"base": {"sha": self.origin.git("rev-parse", "main")}, "head": {"sha": self.head}}
        details = {"number": 7, "title": title, "body": body, "labels": [{"name": label} for label in labels]}
        return self.run(name, {"pull_request": ends | details}, **inputs)

    def run(self, name, event, **inputs):
        folder = self.home / f"step-{len(list(self.home.glob('step-*')))}"
        (folder / "venv").mkdir(parents=True)
        (folder / "venv/bin").symlink_to(Path(sys.executable).parent)
        (folder / "libraries").write_text(f"{folder}/tool-python/lib\n")
        (folder / "event").write_text(json.dumps(event))
        inputs = {"python": str(self.origin.python), "args": "--repeat 2", "token": TOKEN} | inputs
        values = {f"inputs.{key}": inputs.get(key, own["default"]) for key, own in ACTION["inputs"].items()}
        values["steps.install.outputs.folder"] = str(folder)
        env = {key: values[value.strip("${} ")] for key, value in STEPS["check"]["env"].items()}
        env |= {f"GITHUB_{key}": str(folder / key) for key in ("STEP_SUMMARY", "OUTPUT", "ENV")}
        env |= {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(folder / "event")}
        command = ["bash", "-eo", "pipefail", "-c", STEPS["check"]["run"]]
        done = subprocess.run(
            command, cwd=self.project.root, env=self.project.env | env, capture_output=True, text=True
        )
        self.log, self.summary = done.stdout, (folder / "STEP_SUMMARY").read_text()
        self.outputs = dict(line.split("=", 1) for line in (folder / "OUTPUT").read_text().splitlines())
        self.published = {file.name: file.read_text() for file in (folder / "report").rglob("*") if file.is_file()}
        return done.returncode, self.outputs["verdict"]

    @property
    def target(self):
        return json.loads(self.published["report.json"])["target"]


def test_a_pull_request_on_a_shallow_and_partial_clone(origin, tmp_path):
    job = Job(origin, tmp_path, "fix", fetch="--depth=1 --filter=blob:none")
    hostile = f"$(touch {tmp_path}/ran) `touch {tmp_path}/ran`\n::error::no"
    assert job.pull_request(title=hostile, labels=[hostile], body=hostile) == (0, "proven")
    assert (job.target["base"], job.target["head"]) == (origin.git("rev-parse", "old"), job.head)
    assert "PROVEN" in job.summary and "::error" not in job.log and not (tmp_path / "ran").exists()
    assert {"report.md", "report.sarif", "report.html"} <= job.published.keys()
    assert not any("only for the log" in text for text in (job.log, *job.published.values()))


def test_logs_and_claims_on_request(origin, tmp_path):
    job = Job(origin, tmp_path, "fix")
    result = job.pull_request(body="I added `tests/test_imagined.py`.", logs="true", claims="true", args="--quick")
    assert result == (1, "unproven") and "false_claim" in job.summary
    assert any("only for the log" in text for text in job.published.values())


def test_an_unproven_change_is_annotated_on_its_line(origin, tmp_path):
    job = Job(origin, tmp_path, "untested")
    assert job.pull_request() == (1, "unproven")
    assert "\n::error file=post/weight.py,line=1,title=redproof%3A no_witness::" in job.log
    assert re.match(r"::stop-commands::(\w+)\nUNPROVEN.*\n::\1::\n", job.log, re.DOTALL)


@pytest.mark.parametrize(
    ("claim", "by"),
    [
        ({"title": "refactor(post): turn it"}, "title"),
        ({"title": "Simplify it"}, "title"),
        ({"labels": ["Refactor"]}, "label"),
    ],
)
def test_a_title_or_a_label_claims_a_refactor(origin, tmp_path, claim, by):
    job = Job(origin, tmp_path, "tidy")
    assert job.pull_request(**claim) == (0, "proven")
    assert f"{by} claims a refactor" in job.summary
    assert f"pull request's {by}" in json.loads(job.published["report.json"])["refactor"]["source"]


def test_the_comment_follows_the_verdict_and_a_waiver_waits_for_its_label(origin, tmp_path, request):
    server, job = PullRequestServer(), Job(origin, tmp_path, "waived", fetch="--filter=tree:0")
    request.addfinalizer(server.stop)
    job.project.env |= {"GITHUB_API_URL": server.url, "GITHUB_REPOSITORY": REPOSITORY}
    assert job.pull_request(comment="true", args="--quick", **{"waiver-label": "accepted"}) == (1, "unproven")
    assert "need a reviewer's label" in job.log and server.comments[0]["body"].endswith(job.summary)
    assert job.pull_request(comment="true", args="--static") == (2, "error")
    assert server.writes == ["POST", "PATCH"] and "gave no answer" in server.comments[0]["body"]


def test_the_actions_python_finds_its_library_wherever_it_was_put(tmp_path):
    """This stand-in for it only notes LD_LIBRARY_PATH, and makes an environment of itself."""
    python = tmp_path / "x64/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        '#!/bin/sh\necho "$LD_LIBRARY_PATH" >> seen\n'
        'if [ "$3" = venv ]; then mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; cp "$0" "$4/bin/redproof"; fi\n'
    )
    python.chmod(0o755)
    env = {"PATH": os.environ["PATH"], "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "out", "LD_LIBRARY_PATH": "/own"}
    subprocess.run(
        ["bash", "-ec", STEPS["install"]["run"]], cwd=tmp_path, env=env | {"TOOL_PYTHON": python}, check=True
    )
    env["INPUT_FOLDER"] = (tmp_path / "out").read_text().strip().removeprefix("folder=")
    subprocess.run(["bash", "-ec", STEPS["check"]["run"]], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "seen").read_text().splitlines() == [f"{tmp_path}/x64/lib:/own"] * 3


def test_report_only_passes_and_strict_blocks_more(origin, tmp_path):
    job = Job(origin, tmp_path, "untested")
    assert job.pull_request(strict="true", budget="none", **{"report-only": "true"}) == (0, "unproven")
    assert "did not block" in job.summary and "::error" not in job.log
    assert re.search(r"::warning .*change_unpinned::", job.log)


@pytest.mark.parametrize(
    ("name", "before", "base"),
    [
        ("push", "untested~", "untested~"),
        ("push", "0" * 40, "old"),
        ("push", "1" * 40, "old"),
        ("merge_group", "old", "old"),
    ],
    ids=["a push", "a new branch", "a forced push", "a merge queue"],
)
def test_the_range_of_other_events(origin, tmp_path, name, before, base):
    job, before = Job(origin, tmp_path, "untested"), origin.git("rev-parse", before)
    pushed = {"before": before, "after": job.head, "repository": {"default_branch": "main"}}
    queued = {"merge_group": {"base_sha": before, "head_sha": job.head}}
    pushed["commits"] = [{"message": "x" * 5000}] * 1000  # larger than a spec may be
    job.run(name, pushed if name == "push" else queued, args="--quick")
    assert job.target["base"] == origin.git("rev-parse", base)


@pytest.mark.parametrize("name", ["pull_request", "push"])
def test_work_merged_in_from_the_target_proves_nothing(origin, tmp_path, name):
    job = Job(origin, tmp_path, "caught-up")
    ends = {"base": {"sha": origin.git("rev-parse", "old"), "ref": "fix"}, "head": {"sha": job.head}}
    pushed = {"before": origin.git("rev-parse", "behind"), "after": job.head, "repository": {"default_branch": "fix"}}
    assert job.run(name, pushed if name == "push" else {"pull_request": ends}, args="--quick") == (1, "unproven")
    assert job.target["base"] == origin.git("rev-parse", "fix")


@pytest.mark.parametrize(("ref", "base"), [("refs/heads/main", "main~2"), ("refs/tags/v1", "main~")])
def test_a_commit_that_the_default_branch_has_left_behind(origin, tmp_path, ref, base):
    job = Job(origin, tmp_path, origin.git("rev-parse", "main~"))
    job.run("workflow_dispatch", {"ref": ref}, args="--quick")
    assert job.target["base"] == origin.git("rev-parse", base)


def test_refusals(origin, tmp_path):
    job = Job(origin, tmp_path, "untested")
    assert job.pull_request(args="--quick --static") == (2, "error") and "--static" in job.summary
    assert job.pull_request(args="main") == (2, "error") and "cannot hold a range" in job.summary
    assert job.pull_request(args="--help") == (2, "error") and "a bug" not in job.summary
    assert job.pull_request(name="pull_request_target") == (2, "error") and "::error " in job.log
    assert job.run("push", {"before": "--upload-pack=x"}) == (2, "error") and "before" in job.summary


def test_annotations_keep_to_githubs_limits_and_syntax():
    risks = [
        Risk(kind="test_fails", blocking=n < 12, path="a,b:c.py", line=3, message="5%\n::error::x") for n in range(25)
    ]
    trace = Trace(verdict="unproven", evidence=None, depth="full", target=Target("staged", "a", None), risks=risks)
    lines = "\n".join(annotations(trace)).splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 10 + ["::warning"] * 10 + ["::notice"]
    assert lines[0].startswith("::error file=a%2Cb%3Ac.py,line=3,") and "::5%25" in lines[0]
    assert "::5 more" in lines[-1]


def test_the_action_is_well_formed_and_its_scripts_hold_no_expression():
    assert_fits_schema("github-actions", ROOT / "action.yml")
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_actionlint_accepts_the_action_and_its_steps(project):
    """actionlint reads only an action's interface, so its steps are also given to it as a workflow."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    jobs = {
        "steps": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]},
        "use": {"runs-on": "ubuntu-latest", "steps": [{"uses": "./", "with": {"logs": "true"}}]},
    }
    workflow = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs})
    project.write({"action.yml": (ROOT / "action.yml").read_bytes(), ".github/workflows/a.yml": workflow.encode()})
    assert_actionlint_accepts(project.root)


@pytest.mark.parametrize("merged_results", [False, True])
def test_the_gitlab_recipe(origin, project, merged_results):
    recipe = re.search(r"## GitLab.*?```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    (project.home / "recipe.yml").write_text(recipe)
    assert_fits_schema("gitlab-ci", project.home / "recipe.yml")

    project.sh(f"git fetch -q '{origin.root}' tidy fix && git checkout -q --detach FETCH_HEAD")
    head = origin.git("rev-parse", "tidy")
    project.env |= {
        "VIRTUAL_ENV": str(origin.python.parent.parent),
        "REDPROOF_HOME": sys.prefix,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.git("rev-parse", "old"),
        "CI_MERGE_REQUEST_TITLE": "Draft: " * merged_results + "perf(post): $(touch ran)",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": head * merged_results,
        "CI_COMMIT_SHA": origin.git("rev-parse", "fix") if merged_results else head,
    }
    job = yaml.safe_load(recipe)["redproof"]
    assert {"when": "always"} in yaml.safe_load(recipe)["workflow"]["rules"]  # or the other jobs would not gate merges
    assert project.sh("\n".join(job["script"])).startswith("REFACTOR HOLDS")
    assert (project.root / job["artifacts"]["paths"][0] / "report.md").exists() and not (project.root / "ran").exists()
