"""`redproof demo`, and the commands that need no repository."""

from redproof import __version__

from support.projects import Trace, validator


def test_the_demo_really_checks_its_sample(project):
    code, document = project.json("demo", cwd=project.marks)
    validator("trace").validate(document)
    trace = Trace(document)
    assert (code, trace["verdict"]) == (0, "unproven")
    assert trace.outcome("test_at_deadline") == "witness assertion base"
    assert [row["outcome"] for row in trace.test("test_at_deadline")["history"]] == ["failed", "passed"]
    assert [criterion["status"] for criterion in trace["criteria"]] == ["proven", "never_red", "untested"]
    assert trace.change("late_fee")["status"] == "unreached"
    assert [gate["status"] for gate in trace["gates"]] == ["failed", "skipped"]
    assert [approval["stale"] for approval in trace["approvals"]] == [False]
    assert not project.cache.exists()
    assert list(project.marks.iterdir()) == []


def test_version(project):
    assert project.run("--version").stdout == f"redproof {__version__}\n"


def test_no_command_shows_help(project):
    done = project.run()
    assert done.returncode == 0
    assert "check" in done.stdout and "prove" in done.stdout
