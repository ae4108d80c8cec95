"""Merge queues, reviewed waivers and the comment, against a stand-in for GitHub's API."""

import json

import msgspec
import pytest

from redproof.model.errors import RedproofError
from redproof.model.github_event import GitHubEvent, PullRequest
from redproof.workflows.integrations.github_api import GitHubApi
from redproof.workflows.integrations.github_comment import update_comment
from redproof.workflows.integrations.github_event import Labels, assignment_for, read_event

from support.parcels import BASE, UNTESTED_FIX
from support.pull_request_server import REPOSITORY, TOKEN, PullRequestServer

AUTHOR, REVIEWER, APP = {"login": "ada"}, {"login": "grace"}, {"login": "agent[bot]", "type": "Bot"}
BEFORE, AFTER = "2001-01-01T00:00:00Z", "2101-01-01T00:00:00Z"


@pytest.fixture
def server():
    server = PullRequestServer()
    yield server
    server.stop()


@pytest.fixture
def api(server):
    return GitHubApi(server.url, REPOSITORY, TOKEN)


@pytest.fixture(scope="module")
def clone(new_project):
    project = new_project().change(BASE, UNTESTED_FIX, "Change it (#7)\n\nRedproof-Allow: no_witness it is obvious")
    return project.commit({"notes.md": ""}, "Add notes (#8)", tag="newer")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, clone):
    monkeypatch.setenv("REDPROOF_CACHE", str(clone.cache))


def pull(clone, title="Change it", labels=(), source=REPOSITORY):
    base = {"sha": clone.git("rev-parse", "old"), "repo": {"full_name": REPOSITORY}}
    head = {"sha": clone.git("rev-parse", "new"), "repo": source and {"full_name": source}}
    details = {"number": 7, "user": AUTHOR, "title": title, "labels": [{"name": name} for name in labels]}
    return {"base": base, "head": head} | details


def queued(clone, number=7, head="new"):
    base, head = clone.git("rev-parse", "old", head).split()
    branch = f"refs/heads/gh-readonly-queue/release/1/pr-{number}-{base}"
    return {"merge_group": {"base_sha": base, "head_sha": head, "head_ref": branch}}


def assignment(clone, api, event, waiver_label=""):
    return assignment_for(clone.root, msgspec.convert(event, GitHubEvent), Labels("refactor", waiver_label), api)


def test_a_refactor_claim_holds_in_a_merge_queue(clone, server, api):
    unread = assignment(clone, api, queued(clone))
    assert unread.refactor_claim is None and "pull-requests: read" in unread.warnings[0]
    server.pulls = {7: pull(clone, title="refactor: turn it"), 8: pull(clone, labels=["Refactor"])}
    assert assignment(clone, api, queued(clone)).refactor_claim == "title"
    assert assignment(clone, api, queued(clone, 8, "newer")).refactor_claim == "label"
    server.pulls[7] = pull(clone)  # one pull request's claim does not cover another's
    assert assignment(clone, api, queued(clone, 8, "newer")).refactor_claim is None


@pytest.mark.parametrize(
    ("additions", "event", "refusal"),
    [
        ([(REVIEWER, AFTER)], {}, None),
        ([], {"action": "labeled", "label": {"name": "Accepted"}, "sender": REVIEWER}, None),
        ([], {"action": "labeled", "label": {"name": "accepted"}, "sender": AUTHOR}, "own author"),
        ([(REVIEWER, BEFORE), (AUTHOR, AFTER)], {}, "own author"),
        ([(APP, AFTER)], {}, "no person"),
        ([(REVIEWER, BEFORE)], {}, "newer than the label"),
        ([(REVIEWER, AFTER)], {"action": "synchronize", "before": "old"}, "newer than the label"),
        ([(REVIEWER, AFTER)], {"action": "synchronize", "before": "new"}, None),
        ([], {}, "not known who"),
    ],
)
def test_a_waiver_needs_a_reviewers_label(clone, server, api, additions, event, refusal):
    label = {"event": "labeled", "label": {"name": "accepted"}}
    server.events = [label | {"actor": actor, "created_at": time} for actor, time in additions]
    if "before" in event:
        event = event | {"before": clone.git("rev-parse", event["before"])}
    task = assignment(clone, api, event | {"pull_request": pull(clone, labels=["accepted"])}, "accepted")
    assert refusal in task.waivers_refused if refusal else not task.waivers_refused


def test_waivers_without_a_label_or_an_answer_and_in_a_queue(clone, server, api):
    plain, labelled = pull(clone), pull(clone, labels=["accepted"])
    assert not assignment(clone, api, {"pull_request": plain}).waivers_refused
    assert "does not have it" in assignment(clone, api, {"pull_request": plain}, "accepted").waivers_refused
    stranger = api._replace(token="wrong")
    assert "401" in assignment(clone, stranger, {"pull_request": labelled}, "accepted").waivers_refused
    assert assignment(clone, api, queued(clone), "accepted").waivers_refused
    server.pulls[7] = labelled
    server.events = [{"event": "labeled", "label": {"name": "accepted"}, "actor": REVIEWER, "created_at": BEFORE}]
    assert not assignment(clone, api, queued(clone), "accepted").waivers_refused


def test_one_comment_is_updated_in_place(clone, server, api):
    server.pulls[7] = pull(clone)
    request = msgspec.convert(server.pulls[7], PullRequest)
    server.comments = [{"id": number, "body": "Hello", "user": REVIEWER} for number in range(120)]
    assert update_comment(api, request, "job", "first") is None
    copied = server.comments[0]["body"] = server.comments[120]["body"]
    for job, report in (("job", "second"), ("job", "second"), ("other job", "x" * 70_000)):
        assert update_comment(api, request, job, report) is None
    assert server.writes == ["POST", "PATCH", "POST"] and server.comments[0]["body"] == copied
    assert server.comments[120]["body"].endswith("\nsecond") and len(server.comments[121]["body"]) == 65_536

    for source in ("stranger/post", None):
        assert "fork" in update_comment(api, msgspec.convert(pull(clone, source=source), PullRequest), "job", "third")
    server.may_write = False
    assert "pull-requests: write" in update_comment(api, request, "job", "third")
    server.may_write, server.pulls[7]["head"]["sha"] = True, "a" * 40
    assert "newer commit" in update_comment(api, request, "job", "third")
    assert len(server.writes) == 3


def test_workflow_run_is_checked_only_for_the_repositorys_own_code(clone, api, tmp_path):
    def event_from(source):
        run = {"head_repository": source, "head_sha": clone.git("rev-parse", "new"), "head_branch": "main"}
        (tmp_path / "event").write_text(json.dumps({"workflow_run": run, "repository": {"full_name": REPOSITORY}}))
        return read_event("workflow_run", str(tmp_path / "event"), api)

    for source in ({"full_name": "stranger/post"}, None):
        with pytest.raises(RedproofError, match="fork's code"):
            event_from(source)
    clone.git("update-ref", "refs/remotes/origin/main", "newer")
    task = assignment_for(clone.root, event_from({"full_name": REPOSITORY, "fork": True}), Labels("refactor", ""), api)
    assert task.range.split("..") == clone.git("rev-parse", "old", "new").split()


def test_a_comment_on_a_forks_pull_request_is_refused(clone, server, api, tmp_path):
    (tmp_path / "event").write_text(json.dumps({"issue": {"number": 7, "pull_request": {}}}))
    server.pulls[7] = pull(clone)
    assert read_event("issue_comment", str(tmp_path / "event"), api).issue.number == 7
    server.pulls[7] = pull(clone, source="stranger/post")
    with pytest.raises(RedproofError, match="fork's pull request"):
        read_event("issue_comment", str(tmp_path / "event"), api)
