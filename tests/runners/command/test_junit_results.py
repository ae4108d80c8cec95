"""What the reports of common tools are taken to say."""

import pytest

from redproof.runners.command.report_format import JUnitFormat

pytestmark = pytest.mark.fast


def failure(text, tag="failure", **attributes):
    written = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"<{tag} {written}>{text}</{tag}>"


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("", "passed"),
        ("<skipped/>", "skipped"),
        (failure("", "flakyFailure", message="expected 1"), "unstable"),
        (failure("", type="org.opentest4j.AssertionFailedError", message="expected: 1 but was: 2"), "failed"),
        (failure("", "error", type="java.lang.ArithmeticException", message="/ by zero"), "failed"),
        (failure("", "error", type="java.lang.NoSuchMethodError", message="int Shop.fee()"), "missing_api"),
        (failure("", "error", type="java.lang.Error", message="Unresolved compilation problem"), "missing_api"),
        (failure("false == true\nAssertionError [ERR_ASSERTION]: false == true\n  at Context (a.js:1:2)"), "failed"),
        (failure("shop.fee is not a function\nTypeError: shop.fee is not a function"), "missing_api"),
        (
            failure("thread panicked at src/lib.rs:9:5:\nassertion `left == right` failed", type="test failure"),
            "failed",
        ),
        (failure("", type="NoMethodError", message="undefined method `fee' for nil"), "missing_api"),
        (failure("fee.c:3:1: error: expected ';'"), "missing_api"),
        (failure("./check.sh: 4: fee: not found", message="expected 3"), "missing_api"),
        (failure("", message="want 3, got 2"), "failed"),
        (failure("", message="exit status 1"), "unclassified"),
        (failure("wrong\n    at assertSomething (lib.js:1:2)"), "unclassified"),
        (failure("", type="hookFailed", message="expected 1"), "setup_error"),
        (failure("Timeout of 2000ms exceeded. For async tests, ensure done is called"), "timeout"),
    ],
)
def test_outcome(body, outcome):
    report = f'<testsuites><testsuite><testcase classname="a.B" name="c">{body}</testcase></testsuite></testsuites>'
    [line] = JUnitFormat().read(report.encode(), "the report").lines
    assert (line.id, line.outcome) == ("a.B::c", outcome)


def test_an_id_starts_with_the_file_of_its_case_or_suite():
    report = """<testsuite file="spec/a.rb">
        <testcase classname="A" name="one"/><testcase classname="A" name="two" file="spec/b.rb"/></testsuite>"""
    assert [line.id for line in JUnitFormat().read(report.encode(), "").lines] == ["spec/a.rb::one", "spec/b.rb::two"]
