"""One check of a Python project and a Node.js project in the same repository."""

import json

import pytest

from support.node_tests import BUG, FIX, checks, require_node, settings
from support.page_server import serving
from support.parcels import BASE
from support.parcels import FIX as FIXED

EDGE = "test('edge', () => assert.ok(post.isHeavy(20)));"
HEAVY = "test('heavy', () => assert.ok(post.isHeavy(21)));"
BOTH = BASE | {"redproof.toml": settings("web"), "web/lib/post.js": BUG, "web/checks/post.test.js": checks(HEAVY)}
WITH_A_TEST = {"web/lib/post.js": FIX, "web/checks/post.test.js": checks(HEAVY, EDGE)}
QUICKLY = ("--quick", "--repeat", "2")


@pytest.fixture(autouse=True)
def node():
    require_node()


def verdicts(trace):
    return {row["root"]: row["verdict"] for row in trace["projects"]}


def test_each_project_needs_its_own_witness(project):
    trace = project.change(BOTH, FIXED | {"web/lib/post.js": FIX, "README.md": "Heavy."}).check(*QUICKLY)
    assert (trace["verdict"], verdicts(trace)) == ("unproven", {".": "proven", "web": "unproven"})
    [risk] = [risk for risk in trace["risks"] if risk["blocking"]]
    assert (risk["kind"], risk["path"]) == ("no_witness", "web/lib/post.js")
    assert risk["message"].startswith("web (command): ")
    assert [row["id"] for row in trace["not_judged"]] == ["README.md"]
    for output_format in ("text", "markdown"):
        report = project.run("check", "old..new", "--static", "--format", output_format).stdout
        assert ". (pytest)" in report and "web (command)" in report


def test_criteria_and_the_page_span_projects(project):
    project.commit({"spec.md": "## Acceptance criteria\n\n- AC-1: 20 kg is heavy.\n"})
    project.change(BOTH, FIXED | WITH_A_TEST)
    trace = project.check("--repeat", "2", "--spec", "spec.md", "--ac", "AC-1=test::edge")
    assert verdicts(trace) == {".": "proven", "web": "proven"}
    assert trace["criteria"][0]["status"] == "proven"
    assert trace["suite"]["ran"] == trace["suite"]["collected"] > 2
    assert trace.change("web/lib/post.js")["pinned_by"] == "test::edge"
    with serving(project) as server:
        shown = server.proof()
    assert (shown["verdict"], shown["projects"]) == ("proven", trace["projects"])


def test_a_witness_counts_for_a_program_that_it_starts_but_not_for_one_that_it_reads(project):
    test = """
        import pathlib, subprocess

        def test_starts():
            asked = ["node", "-p", "require('./web/lib/post.js').isHeavy(20)"]
            assert subprocess.run(asked, capture_output=True, text=True).stdout == "true\\n"
    """
    trace = project.change(BOTH, {"web/lib/post.js": FIX, "tests/test_web.py": test}).check(*QUICKLY)
    assert (trace["verdict"], verdicts(trace)["web"]) == ("proven", "proven")

    reads = 'def test_reads():\n    assert ">=" in open("web/lib/post.js").read()\n'
    project.commit({"tests/test_web.py": reads})
    assert verdicts(project.check(*QUICKLY, revisions="old..HEAD"))["web"] == "unproven"


def test_a_missing_runner_leaves_only_its_project_without_an_answer(project):
    broken = {"redproof.toml": settings("web").replace("node ", "no-such-node ")}
    trace = project.change(BOTH | broken, FIXED | WITH_A_TEST).check(*QUICKLY)
    assert (trace["verdict"], verdicts(trace)) == ("inconclusive", {".": "proven", "web": "inconclusive"})
    code, diagnosis = project.json("doctor", "--python", project.python)
    assert [choice["value"] for choice in diagnosis["projects"]] == [". (pytest)", "web (command)"]
    assert (code, [problem["code"] for problem in diagnosis["problems"]]) == (2, ["not_installed"])


def test_a_recorded_red_and_green_count(project):
    project.commit(BOTH | {"spec.md": "## Acceptance criteria\n\n- AC-1: 20 kg is heavy.\n"})
    project.run("run", "start", "heavy", "--spec", "spec.md")
    project.write({"web/checks/post.test.js": checks(HEAVY, EDGE)})
    red = project.run("test", "--ac", "AC-1=test::edge", "--format", "json", cwd=project.root / "web")
    assert (red.returncode, json.loads(red.stdout)["warnings"]) == (1, [])
    project.write({"web/lib/post.js": FIX})
    assert project.run("record", "--passed", "--test", "test::edge").returncode == 0
    trace = project.check("--static", "--run", "heavy", revisions=None)
    assert (trace["criteria"][0]["status"], trace["criteria"][0]["evidence"]) == ("proven", "reported")
    assert "web (command)" in project.error("test", "--project", "nowhere")["hint"]


def test_a_repository_without_python_needs_no_interpreter(project):
    project.change({"main.rs": "fn main() {}"}, {"main.rs": "fn main() { run() }"})
    trace = project.check("--python", "/no/such/python")
    assert (trace["verdict"], trace["projects"], trace.risks("not_checkable")) == ("unchecked", [], ["main.rs"])
    flags = ("--before", "old", "--after", "new", "--expect", "x", "--output", project.home / "proof")
    assert "only pytest" in project.error("prove", *flags, "--test", "cart.test.ts::total")["message"]
