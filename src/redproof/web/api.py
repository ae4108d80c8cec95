"""The routes under /api. Each is a plain function of the query string and the body, and runs in a thread."""

from pathlib import Path
from typing import TypeVar
from urllib.parse import parse_qsl

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from redproof.model.errors import RedproofError
from redproof.model.page import PagePart
from redproof.report.page.diffs import diff_of
from redproof.web.answers import json_response
from redproof.web.jobs import Jobs
from redproof.web.views import ViewCache
from redproof.workflows.issue.bench import run_bench
from redproof.workflows.page.pasted_issue import PastedIssue, assess_pasted
from redproof.workflows.page.query import QUERY_KEYS, Query, Site, target_choices

DEFAULT_SIZE, LARGEST_SIZE = 100, 2000
_PAGING_KEYS = ("page", "size", "only")
_BodyT = TypeVar("_BodyT")


class JobRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The body of `POST /api/jobs`. Without `tests`, it asks for the whole check."""

    query: str
    tests: list[str] | None = None


def _parse_query(text: str, *others: str) -> tuple[Query, dict[str, str]]:
    """The target that a query string names, and all its parameters. `others` are allowed beside the target."""
    pairs = parse_qsl(text, keep_blank_values=True)
    parameters = dict(pairs)
    if len(parameters) < len(pairs):
        raise RedproofError("bad_query", "a parameter is given twice", "Give each one once.")
    if unknown := parameters.keys() - {*QUERY_KEYS, *others}:
        raise RedproofError(
            "bad_query", f"{min(unknown)!r} is no parameter here", f"Use {', '.join(QUERY_KEYS + others)}."
        )
    return Query.parse({key: value for key, value in parameters.items() if key in QUERY_KEYS}), parameters


def _whole_number(parameters: dict[str, str], name: str, default: int, largest: int) -> int:
    text = parameters.get(name, str(default))
    if not (text.isascii() and text.isdecimal() and len(text) < 12 and 1 <= int(text) <= largest):
        raise RedproofError("bad_query", f"{name} is {text[:20]!r}", f"Give a whole number from 1 to {largest:,}.")
    return int(text)


def _parse_json(body: bytes, shape: type[_BodyT]) -> _BodyT:
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        fields = ", ".join(shape.__annotations__)
        raise RedproofError("bad_request", f"the body does not fit: {error}", f"Send JSON with: {fields}.") from None


class PageApi:
    """The handlers of the routes, with the jobs and traces that they share. `sample` marks the demo."""

    def __init__(self, site: Site, sample: bool) -> None:
        self.repo, self.sample = Path(site.repo), sample
        self.jobs = Jobs(site)
        self.views = ViewCache(site, self.jobs, sample)

    def proof(self, request: Request, _body: bytes) -> Response:
        query, parameters = _parse_query(request.url.query, *_PAGING_KEYS)
        number, size = (
            _whole_number(parameters, "page", 1, 10**9),
            _whole_number(parameters, "size", DEFAULT_SIZE, LARGEST_SIZE),
        )
        if parameters.get("only", "risks") != "risks":
            raise RedproofError("bad_query", f"only is {parameters['only'][:20]!r}", "The one filter is only=risks.")
        return json_response(self.views.pages_for(query).page(number, size, "only" in parameters))

    def part(self, request: Request, _body: bytes) -> Response:
        query, parameters = _parse_query(request.url.query, "kind", "id")
        part = _parse_json(msgspec.json.encode(parameters), PagePart)
        pages = self.views.pages_for(query)
        detail = pages.detail(part)
        detail.diff = diff_of(pages.view, detail.change) if detail.change else None
        return json_response(detail)

    def targets(self, _request: Request, _body: bytes) -> Response:
        return json_response(target_choices(self.repo, self.sample))

    def start_job(self, _request: Request, body: bytes) -> Response:
        job_request = _parse_json(body, JobRequest)
        query, _ = _parse_query(job_request.query, *_PAGING_KEYS)
        if job_request.tests == []:
            raise RedproofError("bad_request", "tests is empty", "Name tests, or leave it out to run the check.")
        view, asked_for = self.views.pages_for(query).view, job_request.tests or []
        tests = [test for test in asked_for if view.may_have(test)]
        if asked_for and not tests:
            message = f"{asked_for[0][:200]!r} is no test of the head"
            raise RedproofError("bad_request", message, "Give a full id, such as tests/test_x.py::test_y.")
        left_out = [test for test in asked_for if not view.may_have(test)]  # a stale link must not hold up the rest
        return json_response(self.jobs.start(str(query), tests, left_out).status, 202)

    def list_jobs(self, _request: Request, _body: bytes) -> Response:
        return json_response({"version": 1, "jobs": [job.status for job in self.jobs.all()]})

    def job(self, request: Request, _body: bytes) -> Response:
        job = self.jobs.named(request.path_params["id"])
        if request.method == "DELETE" and not job.ended.is_set():
            job.cancel()
        return json_response(job.status)

    def issue(self, _request: Request, body: bytes) -> Response:
        return json_response(assess_pasted(self.repo, _parse_json(body, PastedIssue)))

    def bench(self, _request: Request, _body: bytes) -> Response:
        return json_response(run_bench())
