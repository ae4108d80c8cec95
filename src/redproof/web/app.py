"""The application: the API's routes, and the front end's files."""

from collections.abc import Awaitable, Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from redproof.model.errors import RedproofError
from redproof.report.page.bundle import assets
from redproof.web.answers import error_response
from redproof.web.api import PageApi

_LARGEST_BODY = 8 << 20
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css", "html": "text/html"}


def _endpoint(handler: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    """A route that reads the request's body, runs the handler in a thread, and turns any error into JSON."""

    async def endpoint(request: Request) -> Response:
        try:
            body = bytearray()
            async for chunk in request.stream():
                body += chunk
                if len(body) > _LARGEST_BODY:
                    raise RedproofError("too_large", "the request is larger than 8 MiB", "Send less.")
            return await run_in_threadpool(handler, request, bytes(body))
        except Exception as error:
            return error_response(error)

    return endpoint


async def _no_route(request: Request, error: Exception) -> Response:
    code = "wrong_method" if getattr(error, "status_code", 404) == 405 else "no_route"
    return error_response(RedproofError(code, f"there is no {request.method} at this address", "The page is at /."))


def application(api: PageApi) -> Starlette:
    files = assets()  # read once: a request only ever chooses among these, and names no path

    async def asset(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    routes = [
        Route("/", asset),
        Route("/assets/{name}", asset),
        Route("/api/proof", _endpoint(api.proof)),
        Route("/api/proof/part", _endpoint(api.part)),
        Route("/api/proof/targets", _endpoint(api.targets)),
        Route("/api/jobs", _endpoint(api.list_jobs)),
        Route("/api/jobs", _endpoint(api.start_job), methods=["POST"]),
        Route("/api/jobs/{id}", _endpoint(api.job), methods=["GET", "DELETE"]),
        Route("/api/issue", _endpoint(api.issue), methods=["POST"]),
        Route("/api/bench", _endpoint(api.bench)),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _no_route})
