"""Reading the reports that `record` is given."""

import json

import pytest

from redproof.model.errors import RedproofError
from redproof.runners.node.reports import NodeReportFormat

pytestmark = pytest.mark.fast

FORMAT = NodeReportFormat("")
RESULTS = [
    {"ancestorTitles": ["cart"], "title": "adds", "status": "passed"},
    {"ancestorTitles": ["cart"], "title": "adds", "status": "failed", "failureMessages": ["AssertionError: no"]},
    {"ancestorTitles": [], "title": "later", "status": "pending"},
]
JSON = json.dumps({"success": False, "testResults": [{"name": "src/a.test.ts", "assertionResults": RESULTS}]})
REPORTS = {
    "json": JSON,
    "json after npm's heading": f"\n> shop@1.0.0 test\n> jest --json\n\n{JSON}\n",
    "junit": """<testsuites><testsuite><testcase classname="src/a.test.ts" name="cart &gt; adds"/>
        <testcase classname="src/a.test.ts" name="cart &gt; adds"><failure message="no"/></testcase>
        <testcase classname="src/a.test.ts" name="later"><skipped/></testcase></testsuite></testsuites>""",
    "vitest": " \x1b[32m✓\x1b[39m src/a.test.ts > cart > adds 2ms\n × |dom| src/a.test.ts > cart > adds\n"
    " ↓ src/a.test.ts > later\n",
    "jest": "FAIL src/a.test.ts\n  cart\n    ✓ adds (2 ms)\n    ✕ adds\n  ○ skipped later\n\n  ● cart › adds\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", REPORTS)
def test_every_form_gives_the_same_tests(form, encoding):
    report = FORMAT.read(REPORTS[form].replace("\n", "\r\n").encode(encoding), "the report")
    assert [line[:2] for line in report.lines] == [
        ("src/a.test.ts::cart::adds", "passed"),
        ("src/a.test.ts::cart::adds #2", "failed"),
        ("src/a.test.ts::later", "skipped"),
    ]


@pytest.mark.parametrize(
    ("error", "outcome"),
    [("TypeError: fee is not a function", "missing_api"), ("Error: Test timed out in 5000ms.", "timeout")],
)
def test_not_every_failure_is_a_red(error, outcome):
    [_, line, _] = FORMAT.read(JSON.replace("AssertionError: no", error).encode(), "the report").lines
    assert line.outcome == outcome


def test_a_report_that_was_cut_off_is_refused():
    with pytest.raises(RedproofError, match="no report of Vitest or Jest"):
        FORMAT.read(JSON[:-5].encode(), "the report")


def test_an_id_may_be_spelt_as_the_runner_prints_it():
    assert FORMAT.standard_id("src/a.test.ts > cart > adds") == "src/a.test.ts::cart::adds"
    assert FORMAT.standard_id("src/a.test.ts::a.js > b") == "src/a.test.ts::a.js > b"
