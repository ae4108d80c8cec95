"""Checks with a command that writes JUnit XML: regressions, silenced tests, and reports that give no answer."""

import pytest

from support.node_tests import BUG, FIX, checks, require_node, settings

DELETED = "test('deleted', () => assert.deepEqual([19, 20].filter(post.isHeavy), []));"


def light(title, check="assert.equal(post.isHeavy(20), false)"):
    return f"test('{title}', () => {check});"


def test_regressions_and_silenced_tests(project):
    require_node()
    titles = ("skipped", "loosened", "rewritten", "old title")
    base = {"redproof.toml": settings(), "lib/post.js": BUG, "checks/a.test.js": checks(*map(light, titles), DELETED)}
    base["checks/b.test.js"] = checks(light("breaks"))
    heavy = "assert.equal(post.isHeavy(20), true)"
    edited = checks(
        light("skipped").replace("test(", "test.skip("),
        light("loosened", "assert.notEqual(post.isHeavy(20), null)"),
        light("rewritten", heavy),
        light("new title", heavy.replace("true", "!false")),
    )
    trace = project.change(base, {"lib/post.js": FIX, "checks/a.test.js": edited}).check("--repeat", "2")
    assert trace.risks("test_fails") == ["test::breaks"]
    assert set(trace.risks("test_silenced")) == {"test::skipped", "test::loosened", "test::deleted"}
    assert set(trace.risks("expectation_changed")) == {"test::rewritten", "test::old title"}
    assert trace.outcome("test::rewritten") == "witness assertion base"
    assert [change["id"] for change in trace["changes"]] == ["lib/post.js"]
    assert any("whole files" in note for note in trace["notes"])


FAILED = '<testsuite><testcase classname="a" name="b"><failure message="expected 1"/></testcase></testsuite>'


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("true {report}", "wrote no report"),
        ("echo '<testsuites/>' > {report}", "names no test"),
        ("echo 1 passed > {report}", "not JUnit XML"),
        ("cp old.xml {report}", "a copy of a file in the repository"),
        ("no-such-runner {report}", "could not start"),
    ],
)
def test_a_report_that_cannot_be_trusted_is_no_answer(project, command, complaint):
    base = {"redproof.toml": f'[[runners]]\ncommand = "{command}"\n', "fee.c": "1", "old.xml": FAILED}
    head = {"fee.c": "2", "old.xml": FAILED.replace('<failure message="expected 1"/>', ""), "tests/fee.sh": "new"}
    trace = project.change(base, head).check()
    assert trace["verdict"] == "inconclusive"
    assert any(complaint in risk["message"] for risk in trace["risks"])
