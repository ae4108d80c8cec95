"""Fetching an issue with its comments and linked pull requests."""

import re
from dataclasses import replace

from redproof.issue.github.address import Address
from redproof.issue.github.client import Client, GitHubError
from redproof.issue.github.payloads import CommentPayload, IssuePayload, TimelineEvent, issue_from
from redproof.model.errors import RedproofError
from redproof.model.issue import Issue


def fetch_issue(client: Client, address: Address) -> tuple[Issue, Address]:
    """The issue, and where it is now: its repository may have been renamed, or it may have been transferred."""
    payload = _fetch(client, address)
    home = re.search(r"/repos/([\w.-]+/[\w.-]+)$", payload.repository_url or "")
    current = replace(address, repository=home[1], number=payload.number or address.number) if home else address
    path = f"repos/{current.repository}/issues/{current.number}"
    comments: list[CommentPayload] = []
    comments_failure = None
    if payload.comments != 0:
        comments, comments_failure = client.pages(f"{path}/comments", list[CommentPayload])
    events, timeline_failure = client.pages(f"{path}/timeline", list[TimelineEvent])
    issue = issue_from(payload, comments)
    issue.linked_pull_requests = _linked_pull_requests(events)
    if comments_failure:
        issue.gaps.append(f"not all comments were read: {comments_failure}")
    if timeline_failure:
        issue.notes.append(
            f"Linked pull requests may be missing, as the timeline was not read to its end: {timeline_failure}."
        )
    if str(current).lower() != str(address).lower():
        issue.notes.append(f"{address} has moved to {current}.")
    return issue, current


def _fetch(client: Client, address: Address) -> IssuePayload:
    try:
        return client.get(f"repos/{address.repository}/issues/{address.number}", IssuePayload)
    except GitHubError as error:
        if error.status == 404:
            access = (
                "GITHUB_TOKEN to a token that can read it"
                if address.trusted
                else f"GITHUB_API_URL={address.api} and GITHUB_TOKEN"
            )
            hint = f"Check the name and number. If the repository is private, set {access}."
            raise RedproofError("not_found", f"{address} was not found on GitHub (404)", hint) from None
        if error.status == 410:
            message = f"{address} is gone (410): it was deleted, or the repository has turned issues off"
            raise RedproofError("gone", message, "If you have its text, save it to a file and name that.") from None
        raise


def _linked_pull_requests(events: list[TimelineEvent]) -> list[str]:
    """The open or merged pull requests that mention the issue. Failing those, a note on any linked by hand."""
    linked = {}
    for event in events:
        other = event.source.issue if event.event == "cross-referenced" and event.source else None
        if other and other.pull_request is not None and (other.state == "open" or other.pull_request.get("merged_at")):
            linked[other.html_url or f"#{other.number}"] = "open" if other.state == "open" else "merged"
    kinds = [event.event for event in events]
    by_hand = ["shown under Development on its page"] if kinds.count("connected") > kinds.count("disconnected") else []
    return [f"{name} ({state})" for name, state in linked.items()] or by_hand
