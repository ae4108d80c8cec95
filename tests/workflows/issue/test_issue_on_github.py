"""Issues and files through the API, against a local server."""

import pytest

from redproof.issue.github.address import address_of, token_for
from redproof.model.errors import RedproofError
from redproof.workflows.issue.sources import assess_source, load_issue

from support.github_server import ISSUE, REPO, TREE, GitHub, Reply
from support.issue_projects import SHOP, A, B

SOURCE = "acme/shop#7"
TOKEN = "made-up-token-for-tests"
USED_UP = Reply(
    403, {"message": "API rate limit exceeded"}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "3600"}
)


def comment(body, login="passer-by", association="NONE", kind="User"):
    return {"body": body, "user": login and {"login": login, "type": kind}, "author_association": association}


def file_reads(server):
    return [request.path for request in server.requests if "/contents/" in request.path]


@pytest.mark.parametrize("serves_raw", [True, False])
def test_a_repository_that_is_not_cloned(github, serves_raw):
    github.serves_raw = serves_raw
    report = assess_source(SOURCE)
    assert (report.verdict, [criterion.text for criterion in report.criteria]) == ("ACTIONABLE", [A, B])
    assert (report.files[0].path, report.tests[0].path) == ("shop/expiry.py", "tests/test_expiry.py")
    assert [row.command for row in report.setup.commands] == ["pip install -e .", "pytest"]
    assert (report.scan.origin, report.scan.files_listed) == ("acme/shop on GitHub, branch release/1", len(SHOP))


def test_reads_are_bounded_and_go_to_the_likeliest_files(github):
    github.files |= {f"shop/a{number} #.py": "x = 1\n" for number in range(300)}
    report = assess_source(SOURCE, reads=8)
    assert report.scan.files_read == len(file_reads(github)) == 8 + 1
    assert "defines `expired`" in report.files[0].why


@pytest.mark.parametrize(
    ("remote", "is_used"),
    [
        ("git@github.com:Acme/Shop.git", True),
        ("https://user@github.com/acme/shop/", True),
        ("https://github.com/acme/other.git", False),
    ],
)
def test_only_a_clone_of_the_issues_repository_is_scanned(github, shop, remote, is_used):
    shop.git("remote", "add", "upstream", remote)
    assert (assess_source(SOURCE).scan.origin == "the working tree") == is_used
    assert bool(file_reads(github)) != is_used
    assert assess_source(SOURCE, repo=shop.root).scan.origin == "the working tree"


def test_criteria_in_comments_count_by_who_wrote_them(github):
    github.issue["body"] = None
    github.comments = [comment("+1")] * 120 + [
        comment("AC:\n- Everything is free of charge"),
        comment("AC:\n- Deleted users decide too", login=None),
        comment("AC:\n- Robots decide too", "triage[bot]", "MEMBER", "Bot"),
        comment(None, "reporter"),
        comment(f"AC:\r\n- {A}", "reporter"),
        comment(f"Thanks. One more acceptance criterion:\n- {B}", "owner", "OWNER"),
    ]
    report = assess_source(SOURCE)
    assert [(c.id, c.text, c.source_id) for c in report.criteria] == [
        ("AC-1", A, "comment-125"),
        ("AC-2", B, "comment-126"),
    ]


def test_deleted_accounts_are_not_one_author(github):
    github.issue |= {"body": "", "user": {"login": "ghost"}}
    github.comments = [comment(f"AC:\n- {A}", "ghost")]
    assert assess_source(SOURCE).verdict == "CLARIFY FIRST"


def test_unread_comments_limit_the_evidence(github):
    github.comments = [comment("+1")] * 101
    github.overrides[f"{ISSUE}/comments"] = [None, Reply(500)]
    report = assess_source(SOURCE)
    assert (report.verdict, report.test_status) == ("EVIDENCE-LIMITED", "TEST EVIDENCE FOUND")
    assert "not all comments" in report.reason


def test_work_under_way_is_pointed_out(github):
    def mention(number, state, pull_request):
        other = {"number": number, "state": state, "pull_request": pull_request}
        return {"event": "cross-referenced", "source": {"type": "issue", "issue": other}}

    github.issue |= {"assignees": [{"login": "octocat"}], "user": None, "pull_request": {"url": "x"}}
    github.timeline = [
        {"event": "labeled"},
        mention(8, "open", {}),
        mention(9, "closed", {}),
        mention(10, "open", None),
    ]
    is_pull_request, assigned, linked = assess_source(SOURCE).warnings
    assert ("pull request, not an issue" in is_pull_request, "octocat" in assigned, "#8 (open)" in linked) == (
        True,
    ) * 3


def test_a_closed_issue(github):
    github.issue["state"] = "closed"
    assert assess_source(SOURCE).reason == "the issue is closed"


def test_a_moved_issue_is_followed_to_its_new_repository(github):
    github.overrides["/repos/old/name/issues/1"] = [Reply(301, {}, {"Location": github.url + ISSUE})]
    report = assess_source("old/name#1")
    assert (report.verdict, report.warnings) == ("ACTIONABLE", ["old/name#1 has moved to acme/shop#7."])


@pytest.mark.parametrize(
    ("reply", "code", "said"),
    [
        (Reply(404, {"message": "Not Found"}), "not_found", "private"),
        (Reply(410, {"message": "This issue was deleted"}), "gone", "deleted"),
        (Reply(401, {"message": "Bad credentials"}), "bad_token", "Renew"),
        (Reply(403, {"message": "Resource not accessible"}), "forbidden", "not accessible"),
        (USED_UP, "rate_limited", "after 01:00 UTC"),
        (Reply(429, {}, {"Retry-After": "90"}), "rate_limited", "90 seconds"),
        (Reply(403, {"message": "You have exceeded a secondary rate limit"}), "rate_limited", "60 seconds"),
        (Reply(500, b"<html>"), "github_failed", "500"),
        (Reply(200, b"<html>"), "bad_answer", "/api/v3"),
        (Reply(302, {}, {"Location": ISSUE}), "bad_answer", "circle"),
    ],
)
def test_an_issue_that_cannot_be_had(github, reply, code, said):
    github.overrides[ISSUE] = [reply]
    with pytest.raises(RedproofError) as raised:
        load_issue(SOURCE)
    assert (raised.value.code, said in raised.value.message + raised.value.hint) == (code, True)


def test_a_server_that_never_answers(github):
    github.overrides[ISSUE] = [Reply(hangs=True)]
    with pytest.raises(RedproofError, match="did not answer within"):
        load_issue(SOURCE, timeout=0.1)


def test_a_short_retry_after_is_honoured(github):
    github.overrides[ISSUE] = [Reply(429, {}, {"Retry-After": "0"}), None]
    assert assess_source(SOURCE).verdict == "ACTIONABLE"


@pytest.mark.parametrize(
    "failure", ["truncated", Reply(409, {"message": "Git Repository is empty."}), Reply(404), USED_UP]
)
def test_an_incomplete_listing_rules_out_every_negative(github, work_folder, failure):
    github.issue["body"] += "\nSee `src/clock.py`."
    del github.files["tests/test_expiry.py"]
    github.truncated = True
    github.overrides[TREE] = [None if failure == "truncated" else failure]
    work_folder.write({"draft.json": '{"files": ["shop/timer.py"]}'})
    report = assess_source(SOURCE, draft_file="draft.json")
    assert (report.verdict, report.test_status) == ("EVIDENCE-LIMITED", "SCAN INCOMPLETE / UNKNOWN")
    assert [row.path for row in report.files if row.label == "UNVERIFIED"] == ["src/clock.py", "shop/timer.py"]
    assert report.claim_gate_audit.rejected == []


def test_no_request_follows_a_rate_limit(github):
    github.overrides[f"{REPO}/contents/README.md"] = [USED_UP]
    report = assess_source(SOURCE)
    assert (report.verdict, report.setup.label, report.files[0].path) == (
        "EVIDENCE-LIMITED",
        "UNKNOWN",
        "shop/expiry.py",
    )
    assert github.requests[-1].status == 403


def test_a_second_run_asks_only_what_changed(github):
    github.comments = [comment("+1")] * 101
    first = assess_source(SOURCE)
    github.requests.clear()
    assert assess_source(SOURCE) == first
    assert {request.status for request in github.requests} == {304}
    github.issue["state"] = "closed"
    assert assess_source(SOURCE).verdict == "CLARIFY FIRST"


def test_a_comment_added_after_a_full_page_is_seen(github):
    github.comments = [comment("+1")] * 100
    load_issue(SOURCE)
    github.comments.append(comment("new"))
    assert load_issue(SOURCE).comments[-1].body == "new"


def test_the_token_reaches_the_configured_host_alone(github, work_folder):
    elsewhere = GitHub()
    github.prefix = "/api/v3"
    github.issue["body"] += f"- The token {TOKEN} is revoked\n"
    github.overrides[f"{REPO}/contents/README.md"] = [Reply(302, {}, {"Location": elsewhere.url + "/download"})]
    github.overrides[f"{ISSUE}/timeline"] = [Reply(200, [], {"Link": f'<{elsewhere.url}/page>; rel="next"'})]
    work_folder.environment |= {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": TOKEN}
    try:
        done = work_folder.run("issue", f"http://127.0.0.1:{github.server_port}/acme/shop/issues/7#issuecomment-1")
    finally:
        elsewhere.stop()
    assert {request.headers["Authorization"] for request in github.requests} == {f"Bearer {TOKEN}"}
    assert [request.headers.get("Authorization") for request in elsewhere.requests] == [None, None]
    assert "is revoked" in done.stdout
    assert TOKEN not in done.stdout + done.stderr
    assert not any(TOKEN.encode() in path.read_bytes() for path in work_folder.home.rglob("github-*"))


@pytest.mark.parametrize(
    ("source", "configured", "api", "gets_token"),
    [
        ("acme/shop#7", "", "https://api.github.com", True),
        ("github.com/acme/shop/issues/7/", "", "https://api.github.com", True),
        ("https://www.github.com/acme/shop/pull/7/files", "", "https://api.github.com", True),
        ("https://git.example/acme/shop/issues/7", "", "https://git.example/api/v3", False),
        ("https://github.com.example/acme/shop/issues/7", "", "https://github.com.example/api/v3", False),
        ("https://git.example/acme/shop/issues/7", "https://git.example/api/v3/", "https://git.example/api/v3", True),
        ("https://github.com/acme/shop/issues/7", "https://git.example/api/v3", "https://api.github.com", False),
        ("https://acme.ghe.com/acme/shop/issues/7", "https://api.acme.ghe.com", "https://api.acme.ghe.com", True),
    ],
)
def test_which_api_serves_a_source(source, configured, api, gets_token):
    environment = {"GITHUB_API_URL": configured, "GH_TOKEN": TOKEN, "GITHUB_TOKEN": "second-choice"}
    address = address_of(source, environment)
    assert (str(address), address.api) == ("acme/shop#7", api)
    assert token_for(address, environment) == (TOKEN if gets_token else None)
