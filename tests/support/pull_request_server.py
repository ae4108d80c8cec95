"""A local HTTP server that answers about one repository's pull requests, as GitHub's REST API is documented to."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

REPOSITORY, TOKEN = "acme/post", "ghs_only_for_the_mock"
ACTIONS_BOT = {"login": "github-actions[bot]", "type": "Bot"}


class PullRequestServer(ThreadingHTTPServer):
    """`pulls` are by number. They share `events` and `comments`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pulls, self.events, self.comments, self.writes, self.may_write = {}, [], [], [], True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def answer(self, method, path, document):
        path = path.removeprefix(f"/repos/{REPOSITORY}")
        if path == "/user" or (method != "GET" and not self.may_write):
            return 403, {"message": "Resource not accessible by integration"}
        if method == "POST" and re.fullmatch(r"/issues/\d+/comments", path):
            self.writes.append(method)
            self.comments.append({"id": len(self.comments), "user": ACTIONS_BOT, **document})
            return 201, self.comments[-1]
        if method == "PATCH" and (found := re.fullmatch(r"/issues/comments/(\d+)", path)):
            self.writes.append(method)
            self.comments[int(found[1])] |= document
            return 200, self.comments[int(found[1])]
        if (found := re.fullmatch(r"/pulls/(\d+)", path)) and int(found[1]) in self.pulls:
            return 200, self.pulls[int(found[1])]
        if found := re.fullmatch(r"/issues/\d+/(events|comments)", path):
            return 200, getattr(self, found[1])
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = 401, {"message": "Bad credentials"}
        if self.headers.get("Authorization") == f"Bearer {TOKEN}":
            status, body = self.server.answer(self.command, url.path, json.loads(sent or "null"))
        self.send_response(status)
        if isinstance(body, list):
            page = int(parse_qs(url.query).get("page", ["1"])[0])
            if len(body) > 100 * page:
                self.send_header("Link", f'<{self.server.url}{url.path}?per_page=100&page={page + 1}>; rel="next"')
            body = body[100 * (page - 1) : 100 * page]
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *args):
        pass
