"""Who may talk to the server. It can run the project's code, so every request passes here first."""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from redproof.model.errors import RedproofError
from redproof.web.answers import error_response

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_OPEN_THE_LINK = "Open the address that `redproof ui` printed."


class Guard:
    """Middleware that checks a request's host, token and origin, and adds the security headers."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self.cookie = f"redproof-{port}"  # browsers share cookies between the ports of a host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        problem = self._problem(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if not problem and scope["path"] == "/" and self._is_token(request.query_params.get("token", "")):
                    headers.append("Set-Cookie", f"{self.cookie}={self.token}; HttpOnly; SameSite=Strict; Path=/")
            await send(message)

        respond = error_response(problem) if problem else self.app
        await respond(scope, receive, send_with_headers)

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.token.encode())

    def _problem(self, request: Request) -> RedproofError | None:
        """Why a request is refused, or None. Only the routes under /api need the token."""
        headers = request.headers
        if headers.get("host") not in self.hosts:
            return RedproofError("wrong_host", "this server answers only under its loopback address", _OPEN_THE_LINK)
        if not request.scope["path"].startswith("/api"):
            return None
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        if scheme:
            has_token = scheme.lower() == "bearer" and self._is_token(credentials)
        else:
            has_token = self._is_token(request.cookies.get(self.cookie, ""))
        if not has_token:
            return RedproofError("no_token", "the token is missing or wrong", _OPEN_THE_LINK)
        if request.method in ("GET", "HEAD"):
            return None
        # A browser always names the origin of such a request. Only a program that holds the token may leave it out.
        server_origin = f"http://{headers['host']}"
        if headers.get("origin", server_origin if scheme else "") != server_origin:
            return RedproofError("wrong_origin", "the request comes from another origin", "Use the page itself.")
        return None
