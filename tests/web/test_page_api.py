"""The server's routes and refusals."""

import contextlib
import http.client
import json
import resource
from urllib.parse import quote

import pytest

from redproof.cli.schema import RECORDS

from support.page_server import BASE, FIX, HEAVY, LIGHT, RANGE, SCHEMAS, serving


@pytest.fixture(scope="module")
def checked(new_project):
    project = new_project().change(BASE, FIX)
    return project, project.check()


@pytest.fixture(scope="module")
def server(checked):
    with serving(checked[0]) as server:
        yield server


def test_the_page_judges_a_terminal_check_as_the_terminal_did(checked, server):
    proof = server.proof()
    for field in ("verdict", "evidence", "depth", "target", "tests", "changes", "risks"):
        assert proof[field] == checked[1][field]
    assert (proof["verdict"], proof["observed"]["state"], proof["observed"]["depth"]) == ("proven", "current", "full")


def test_pages_hold_each_row_once_under_one_verdict(checked, server):
    pages = [server.proof(f"{RANGE}&size=1&page={number}") for number in (1, 2, 3, 4)]
    assert [test for page in pages for test in page["tests"]] == checked[1]["tests"]
    assert {(page["verdict"], page["totals"]["tests"], page["page"]["pages"]) for page in pages} == {("proven", 3, 3)}


def test_the_filter_keeps_rows_with_a_risk(server):
    proof = server.proof(f"{RANGE}&only=risks")
    assert [test["id"] for test in proof["tests"]] == [LIGHT]
    assert proof["marks"] == {LIGHT: ["test_never_red"], "post.py::stamps": ["test_gap"]}


def test_a_diff_marks_pinned_and_unrun_lines(server):
    lines = server.json("part", f"/api/proof/part?{RANGE}&kind=change&id=post.py::stamps")["diff"]["lines"]
    marks = {"".join(text for _, text in tokens).strip(): (edit, mark) for edit, _, _, mark, tokens in lines}
    assert marks["return 1"] == ("removed", None)
    assert marks["# heavy"] == ("added", None)
    assert marks["return 9"] == ("added", "unrun")
    assert marks["return 2 if grams > 20 else 1"] == ("added", "pinned")
    assert ["keyword", "def"] in lines[0][4]


def test_a_test_has_its_values_and_logs(server):
    detail = server.json("part", f"/api/proof/part?{RANGE}&kind=test&id={HEAVY}")
    assert "where 1 = stamps(50)" in detail["raised"]
    assert len(detail["logs"]) == len(detail["test"]["attempts"]) == 6
    assert all("weighing" in log for log in detail["logs"])


def test_every_target_answers(server):
    targets = server.json("targets", "/api/proof/targets")["targets"]
    assert [target["kind"] for target in targets] == ["live", "range"]
    assert [server.proof(target["query"])["verdict"] for target in targets] == ["nothing_to_prove", "proven"]


def test_a_pasted_issue_goes_through_the_claim_gate(server):
    pasted = {"text": BASE["spec.md"], "draft": json.dumps({"files": ["made/up.py"]})}
    report = server.json("issue", "/api/issue", "POST", pasted)
    assert [row["value"] for row in report["claim_gate_audit"]["rejected"]] == ["made/up.py"]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        *((query, 400) for query in ("", "head=new", "live=0", "live=1&run=x", "run=", "live=1&live=1", "live=1&x=1")),
        *((f"live=1&{paging}", 400) for paging in ("size=0", "size=2001", "page=0", "page=x", "only=x")),
        *((f"base={quote(ref)}", 400) for ref in ("--output=x", "a\0b")),
        *((query, 404) for query in ("run=x", "session=x", "base=nothing", "base=old..new")),
    ],
)
def test_a_bad_query_is_explained(server, query, status):
    answer = server.send(f"/api/proof?{query}")
    assert answer.status == status
    assert all(json.loads(answer.body)["error"].values())


@pytest.mark.parametrize("body", [[], {}, {"query": RANGE, "tests": []}, {"query": RANGE, "tests": ["--version"]}])
def test_a_bad_job_is_refused(server, body):
    assert server.send("/api/jobs", "POST", body).status == 400


@pytest.mark.parametrize(("text", "status"), [(" ", 400), ("log\n" * ((1 << 20) + 1), 413)], ids=["blank", "long"])
def test_a_pasted_issue_has_the_limits_of_a_file(server, text, status):
    assert server.send("/api/issue", "POST", {"text": text}).status == status


def test_a_body_larger_than_the_memory_is_refused(checked):
    megabytes = 256
    with (
        serving(checked[0], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)) as own,
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", own.port)) as connection,
    ):
        body = [bytes(1 << 20)] * megabytes
        connection.request("POST", "/api/issue", body, {"Authorization": f"Bearer {own.token}"})
        assert connection.getresponse().status == 413
        assert own.proof()["verdict"] == "proven"


def test_the_token_host_and_origin_are_checked(server):
    cookie = server.send(f"/?token={server.token}", Authorization=None).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    browser = {"Authorization": None, "Cookie": cookie.partition(";")[0]}
    assert server.send("/api/jobs", **browser).status == 200
    assert "Set-Cookie" not in server.send("/?token=wrong").headers
    assert server.send("/api/jobs", Authorization=None).status == 401
    assert server.send("/api/jobs", Authorization="Bearer wrong").status == 401
    assert server.send("/", Host=f"other.example:{server.port}").status == 403
    for headers in (browser, browser | {"Origin": "null"}, {"Origin": "http://other.example"}):
        assert server.send("/api/jobs", "POST", {"query": RANGE}, **headers).status == 403


def test_only_its_own_assets_are_served(server):
    assert "default-src 'none'" in server.send("/assets/main.js").headers["Content-Security-Policy"]
    for path in ("/assets/../html.py", "/assets/..%2Fhtml.py", "/post.py", "/api/jobs/none"):
        assert server.send(path).status == 404


def test_a_taken_port_is_explained(checked, server):
    done = checked[0].run("ui", "--no-open", "--port", server.port)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "--port" in done.stderr


@pytest.mark.parametrize("name", RECORDS)
def test_the_committed_schema_is_the_generated_one(checked, name):
    assert (SCHEMAS / f"{name}.json").read_text() == checked[0].run("schema", name).stdout, "run scripts/schemas"
