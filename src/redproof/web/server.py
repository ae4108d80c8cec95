"""Serving the page on the loopback interface until the user stops it."""

import contextlib
import secrets
import socket
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import uvicorn

from redproof.model.errors import RedproofError
from redproof.runners.registry import RUNNERS
from redproof.web.api import PageApi
from redproof.web.app import application
from redproof.web.guard import Guard
from redproof.workflows.page.query import Site
from redproof.workflows.workspace import working_in

LOOPBACK, USUAL_PORT = "127.0.0.1", 7337


def _listen(port: int | None) -> socket.socket:
    """Without a port, the usual one or, if that is taken, any."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        message = f"cannot listen on --port {port}: {(error.strerror or '').partition(' (')[0]}"
        raise RedproofError("bad_port", message, "Choose another, or pass --port 0 for a free one.") from None


def _found(site: Site) -> Site:
    """With its paths looked up, so that a wrong one is an error now and not on the page."""
    with working_in(Path(site.repo)) as workspace:
        root = workspace.repository.root
    spec = None
    if site.spec is not None:
        places = (folder / Path(site.spec).expanduser() for folder in (Path.cwd(), root))
        if not (spec := next((str(place) for place in places if place.is_file()), None)):
            hint = "Name a file; for a GitHub issue, use `redproof run start NAME --spec SOURCE`."
            raise RedproofError("unreadable", f"--spec {site.spec} is not a file", hint)
    return replace(
        site, repo=str(root), python=site.python and str(RUNNERS["pytest"].find_program(root, site.python)), spec=spec
    )


def serve(site: Site, port: int | None, sample: bool, announce: Callable[[str], None]) -> None:
    api = PageApi(_found(site), sample)
    with _listen(port) as listener, contextlib.closing(api.jobs):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        app = Guard(application(api), port, token)
        config = uvicorn.Config(
            app, lifespan="off", ws="none", log_level="critical", server_header=False, timeout_graceful_shutdown=1
        )
        with contextlib.suppress(KeyboardInterrupt):  # the usual way to stop it
            announce(f"http://{LOOPBACK}:{port}/?token={token}")
            uvicorn.Server(config).run([listener])
