"""A local HTTP server that answers as GitHub's REST API is documented to."""

import base64
import hashlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from support.issue_projects import CRITERIA, SHOP, TITLE

REPO = "/repos/acme/shop"
ISSUE = f"{REPO}/issues/7"
TREE = f"{REPO}/git/trees/release/1"


@dataclass
class Reply:
    status: int = 200
    body: object = None
    headers: dict[str, str] = field(default_factory=dict)
    hangs: bool = False


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]
    status: int = 0


class GitHub(ThreadingHTTPServer):
    """Serves acme/shop#7. `overrides` holds replies to use first, by path; the last of each list repeats."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.prefix = ""
        self.issue = {"number": 7, "title": TITLE, "body": CRITERIA, "state": "open", "user": {"login": "reporter"}}
        self.comments: list[dict] = []
        self.timeline: list[dict] = []
        self.files = dict(SHOP)
        self.truncated = False
        self.serves_raw = True
        self.overrides: dict[str, list[Reply | None]] = {}
        self.requests: list[Request] = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}{self.prefix}"

    def stop(self) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply(self, path: str, query: dict[str, list[str]], accept: str) -> Reply:
        queue = self.overrides.get(path, [None])
        if override := queue.pop(0) if len(queue) > 1 else queue[0]:
            return override
        if path == ISSUE:
            return Reply(body={"comments": len(self.comments), "repository_url": self.url + REPO} | self.issue)
        if path in (f"{ISSUE}/comments", f"{ISSUE}/timeline"):
            return self._page(path, self.comments if path.endswith("comments") else self.timeline, query)
        if path == REPO:
            return Reply(body={"default_branch": "release/1"})
        if path == TREE and "recursive" in query:
            entries = [{"path": name, "type": "blob", "size": len(text)} for name, text in self.files.items()]
            others = [{"path": "shop", "type": "tree"}, {"path": "module.py", "type": "commit"}]
            return Reply(body={"tree": entries + others, "truncated": self.truncated})
        if (name := path.removeprefix(f"{REPO}/contents/")) in self.files and query.get("ref") == ["release/1"]:
            content = self.files[name].encode()
            wrapped = {"encoding": "base64", "content": base64.encodebytes(content).decode()}
            return Reply(body=content if "raw" in accept and self.serves_raw else wrapped)
        return Reply(404, {"message": "Not Found"})

    def _page(self, path: str, items: list[dict], query: dict[str, list[str]]) -> Reply:
        size, page = min(100, int(query.get("per_page", ["30"])[0])), int(query.get("page", ["1"])[0])
        link = {"Link": f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'}
        return Reply(body=items[size * (page - 1) : size * page], headers=link if len(items) > size * page else {})


class _Handler(BaseHTTPRequestHandler):
    server: GitHub

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        path = unquote(url.path).removeprefix(self.server.prefix) if url.path.startswith(self.server.prefix) else ""
        reply = self.server.reply(path, parse_qs(url.query), self.headers.get("Accept", ""))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        etag = f'W/"{hashlib.sha256(body).hexdigest()}"'
        status = 304 if reply.status == 200 and self.headers.get("If-None-Match") == etag else reply.status
        self.server.requests.append(Request(self.command, path, dict(self.headers), status))
        if reply.hangs:
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in ({"ETag": etag} | (reply.headers if status != 304 else {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if status == 304 else body)

    def log_message(self, *args: object) -> None:
        pass
