"""Records and errors as HTTP responses."""

from starlette.responses import Response

from redproof.model.errors import RedproofError
from redproof.model.page import ApiError
from redproof.model.wire import as_bytes

_STATUSES = {
    400: ("bad_query", "bad_request", "usage", "empty_issue", "not_text", "bad_draft", "no_merge_base"),
    401: ("no_token",),
    403: ("wrong_host", "wrong_origin"),
    404: ("unknown_ref", "unknown_run", "unknown_session", "unknown_part", "unknown_job", "no_route"),
    405: ("wrong_method",),
    413: ("too_large",),
    500: ("internal", "system", "out_of_memory"),
}
_CONFLICT = 409  # any other error: the request is sound, but the repository cannot answer it


def json_response(record: object, status: int = 200) -> Response:
    return Response(as_bytes(record), status, media_type="application/json")


def problem_of(error: BaseException) -> ApiError:
    """Any exception as a code, a cause and a remedy."""
    if isinstance(error, RedproofError):
        return ApiError(error.code, error.message, error.hint)
    if isinstance(error, MemoryError):
        return ApiError("out_of_memory", "out of memory", "Allow more, or choose a smaller change or text.")
    if isinstance(error, OSError):
        return ApiError("system", str(error), "Check permissions and free space there, then try again.")
    return ApiError("internal", f"a bug in redproof: {type(error).__name__}: {error}", "Please report it.")


def error_response(error: BaseException) -> Response:
    """An error as JSON, with the HTTP status for its code."""
    problem = problem_of(error)
    status = next((status for status, codes in _STATUSES.items() if problem.code in codes), _CONFLICT)
    return json_response({"version": 1, "error": problem}, status)
