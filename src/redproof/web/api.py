"""The routes under /api. Each is a plain function of the query string and the body, and runs in a thread."""

from pathlib import Path
from typing import TypeVar
from urllib.parse import parse_qsl

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from redproof.model.errors import RedproofError
from redproof.model.page import Part
from redproof.report.page.diffs import diff_of
from redproof.web.answers import answer
from redproof.web.jobs import Jobs
from redproof.web.views import Views
from redproof.workflows.issue.bench import run_bench
from redproof.workflows.page.pasted_issue import PastedIssue, assess_pasted
from redproof.workflows.page.query import KEYS, Query, Site, choices

DEFAULT_SIZE, LARGEST_SIZE = 100, 2000
_PAGING = ("page", "size", "only")
Body = TypeVar("Body")


class JobOrder(msgspec.Struct, forbid_unknown_fields=True):
    query: str
    tests: list[str] | None = None


def _parameters(text: str, *others: str) -> tuple[Query, dict[str, str]]:
    pairs = parse_qsl(text, keep_blank_values=True)
    given = dict(pairs)
    if len(given) < len(pairs):
        raise RedproofError("bad_query", "a parameter is given twice", "Give each one once.")
    if unknown := given.keys() - {*KEYS, *others}:
        raise RedproofError("bad_query", f"{min(unknown)!r} is no parameter here", f"Use {', '.join(KEYS + others)}.")
    return Query.parse({key: value for key, value in given.items() if key in KEYS}), given


def _number(given: dict[str, str], name: str, default: int, largest: int) -> int:
    text = given.get(name, str(default))
    if not (text.isascii() and text.isdecimal() and len(text) < 12 and 1 <= int(text) <= largest):
        raise RedproofError("bad_query", f"{name} is {text[:20]!r}", f"Give a whole number from 1 to {largest:,}.")
    return int(text)


def _decoded(body: bytes, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        fields = ", ".join(shape.__annotations__)
        raise RedproofError("bad_request", f"the body does not fit: {error}", f"Send JSON with: {fields}.") from None


class Api:
    def __init__(self, site: Site, sample: bool) -> None:
        self.repo, self.sample = Path(site.repo), sample
        self.jobs = Jobs(site)
        self.views = Views(site, self.jobs, sample)

    def proof(self, request: Request, _body: bytes) -> Response:
        query, given = _parameters(request.url.query, *_PAGING)
        number, size = _number(given, "page", 1, 10**9), _number(given, "size", DEFAULT_SIZE, LARGEST_SIZE)
        if given.get("only", "risks") != "risks":
            raise RedproofError("bad_query", f"only is {given['only'][:20]!r}", "The one filter is only=risks.")
        return answer(self.views.of(query).page(number, size, "only" in given))

    def part(self, request: Request, _body: bytes) -> Response:
        query, given = _parameters(request.url.query, "kind", "id")
        part = _decoded(msgspec.json.encode(given), Part)
        pages = self.views.of(query)
        detail = pages.detail(part)
        detail.diff = diff_of(pages.view, part.id) if detail.change else None
        return answer(detail)

    def targets(self, _request: Request, _body: bytes) -> Response:
        return answer(choices(self.repo, self.sample))

    def start_job(self, _request: Request, body: bytes) -> Response:
        order = _decoded(body, JobOrder)
        query, _ = _parameters(order.query, *_PAGING)
        if order.tests == []:
            raise RedproofError("bad_request", "tests is empty", "Name tests, or leave it out to run the check.")
        paths = self.views.of(query).view.paths
        for test in order.tests or ():
            if test.partition("::")[0] not in paths or "::" not in test:
                message = f"{test[:200]!r} is no test of the head"
                raise RedproofError("bad_request", message, "Give a full id, such as tests/test_x.py::test_y.")
        return answer(self.jobs.start(str(query), order.tests or ()).status, 202)

    def list_jobs(self, _request: Request, _body: bytes) -> Response:
        return answer({"version": 1, "jobs": [job.status for job in self.jobs.all()]})

    def job(self, request: Request, _body: bytes) -> Response:
        job = self.jobs.named(request.path_params["id"])
        if request.method == "DELETE" and not job.ended.is_set():
            job.cancel()
        return answer(job.status)

    def issue(self, _request: Request, body: bytes) -> Response:
        return answer(assess_pasted(self.repo, _decoded(body, PastedIssue)))

    def bench(self, _request: Request, _body: bytes) -> Response:
        return answer(run_bench())
