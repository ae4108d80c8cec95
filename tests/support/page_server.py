"""A running `redproof ui`, and the small project that most of the page's tests show."""

import contextlib
import functools
import http.client
import json
import re
import time
from pathlib import Path
from typing import NamedTuple

import jsonschema

from support.projects import Trace

SCHEMAS = Path(__file__).parents[2] / "schemas"
RANGE = "base=old&head=new"
HEAVY, LIGHT = "tests/test_post.py::test_heavy", "tests/test_post.py::test_light"
OLD_TESTS = "from post import stamps\n\n\ndef test_letter():\n    assert stamps(10) == 1\n"
BASE = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "post.py": "def stamps(grams):\n    return 1\n",
    "spec.md": f"## Acceptance criteria\n- AC-1: Heavy letters need two stamps. {HEAVY}\n",
    "tests/test_post.py": OLD_TESTS,
}
FIX = {
    "post.py": "def stamps(grams):\n    if grams > 900:\n        # heavy\n        return 9\n"
    "    return 2 if grams > 20 else 1\n",
    "tests/test_post.py": OLD_TESTS
    + "\n\ndef test_heavy():\n    print('weighing')\n    assert stamps(50) == 2\n"
    + "\n\ndef test_light():\n    assert stamps(1) == 1\n",
}
ENDLESS = {
    "post.py": FIX["post.py"],
    "tests/test_endless.py": """
        import os, pathlib, time

        def test_endless():
            pathlib.Path(os.environ["MARKS"], str(os.getpid())).touch()
            time.sleep(300)
        """,
}


@functools.cache
def committed_schema(name):
    return jsonschema.Draft202012Validator(json.loads((SCHEMAS / f"{name}.json").read_text()))


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Server(NamedTuple):
    process: object
    port: int
    token: str

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}/?token={self.token}"

    def send(self, path, method="GET", body=None, **headers):
        """A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            sent = {name: value for name, value in headers.items() if value is not None}
            connection.request(method, path, None if body is None else json.dumps(body), sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def json(self, schema, path, method="GET", body=None):
        answer = self.send(path, method, body)
        assert answer.status in (200, 202), answer.body
        document = json.loads(answer.body)
        committed_schema(schema).validate(document)
        return document

    def proof(self, query=RANGE):
        document = self.json("page", f"/api/proof?{query}")
        committed_schema("trace").validate(document)
        return Trace(document)

    def start(self, query=RANGE, **more):
        return "/api/jobs/" + self.json("job", "/api/jobs", "POST", {"query": query, **more})["id"]

    def ended(self, job):
        return eventually(lambda: (status := self.json("job", job))["state"] != "running" and status)

    def finish(self, query=RANGE, **more):
        status = self.ended(self.start(query, **more))
        assert status["state"] == "done", status
        return self.proof(query)


@contextlib.contextmanager
def serving(project, *args, python=True, **options):
    """The project's interpreter is named, unless `python` is false."""
    flags = ("--python", project.python) * python
    with project.start("ui", "--port", 0, "--no-open", *flags, *args, **options) as process:
        try:
            port, token = re.search(r"http://127\.0\.0\.1:(\d+)/\?token=([\w-]+)", process.stdout.readline()).groups()
            yield Server(process, int(port), token)
        finally:
            process.terminate()
            complaints = process.communicate(timeout=60)[1]
        assert complaints == ""


def running_tests(project):
    """The processes of `test_endless` that are still there."""
    listing = (line.split() for line in project.call("ps", "-A", "-o", "pid=,stat=").splitlines())
    return {pid for pid, state in listing if not state.startswith("Z")} & {
        mark.name for mark in project.marks.iterdir()
    }


def report_of(project, *args):
    """The address of a check's single file."""
    path = project.home / "report.html"
    path.write_text(project.run("check", *args, "--format", "html", "--python", project.python).stdout)
    return path.as_uri()


def node(page, text):
    return page.locator(".node", has_text=text)
