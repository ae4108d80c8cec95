"""Real git repositories, the interpreters that test them, and the redproof command run on them."""

import functools
import importlib.metadata
import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from textwrap import dedent

import jsonschema
from packaging.requirements import Requirement

from support import warm

COMMAND = (sys.executable, "-m", "redproof")
CHECK_EXITS = {"proven": 0, "nothing_to_prove": 0, "unchecked": 0, "unproven": 1, "inconclusive": 2}
_AMBIENT = ("COLUMNS", "CONDA_", "FORCE_COLOR", "GIT_", "GH_", "GITHUB_", "NO_COLOR", "PYTEST_", "PYTHON")
_AMBIENT += ("REDPROOF_", "VIRTUAL_ENV")
_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Ada",
    "GIT_AUTHOR_EMAIL": "ada@example.com",
    "GIT_COMMITTER_NAME": "Ada",
    "GIT_COMMITTER_EMAIL": "ada@example.com",
}


def text(source):
    """An indented block as the content of a file."""
    return dedent(source).lstrip("\n")


def own_environment():
    """This process's environment, less what would change the behaviour of git, Python or redproof."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_AMBIENT)}


def site_packages(python):
    return next(python.parent.parent.glob("lib/python*/site-packages"))


def make_environment(folder, *distributions):
    """The interpreter of a new environment that has only these installed distributions, and what they require."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    target, waiting = site_packages(python), list(distributions)
    while waiting:
        distribution = importlib.metadata.distribution(waiting.pop())
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (target / name).exists():
                (target / name).symlink_to(distribution.locate_file(name))
        needs = map(Requirement, distribution.requires or ())
        waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return python


@functools.cache
def validator(document):
    schema = json.loads(subprocess.check_output([*COMMAND, "schema", document]))
    return jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)(schema)


class Trace(dict):
    """The JSON of `redproof check`, with shorthands."""

    def test(self, name):
        """The row of the one test whose id is, or ends in, `name`."""
        return _only(self["tests"], name)

    def change(self, name):
        return _only(self["changes"], name)

    def outcome(self, name):
        """Such as "witness assertion base", "passes_on_both" or "inconclusive timeout"."""
        row = self.test(name)
        details = {"witness": (row["red"], row["against"]), "inconclusive": (row["reason"],)}
        return " ".join((row["result"], *details.get(row["result"], ())))

    def risks(self, kind):
        """The subjects of the risks of one kind."""
        return [risk["subject"] for risk in self["risks"] if risk["kind"] == kind]

    @property
    def blocking(self):
        return {risk["kind"] for risk in self["risks"] if risk["blocking"]}


def _only(rows, name):
    found = [row for row in rows if row["id"] == name or row["id"].endswith(f"::{name}")]
    assert len(found) == 1, f"{name} names {len(found)} of {[row['id'] for row in rows]}"
    return found[0]


class Project:
    """A repository in `home`, with a cache and a temporary folder of its own.

    Its tests may leave marks in `marks`, which they know as $MARKS.
    """

    check_flags = ()

    def __init__(self, home, python=None):
        self.home, self.python = home, python
        self.root, self.marks, self.temporary, self.cache = (home / n for n in ("the repo", "marks", "tmp", "cache"))
        for folder in (self.root, self.marks, self.temporary):
            folder.mkdir(parents=True)
        self.env = own_environment()
        self.env |= _GIT | {"MARKS": str(self.marks), "TMPDIR": str(self.temporary), "REDPROOF_CACHE": str(self.cache)}
        self.git("init", "-q", "-b", "main", "--template=")

    def cold(self):
        """Start all its processes anew, for a test of how they start or end."""
        self.env.pop(warm.client.VARIABLE, None)
        return self

    def git(self, *args):
        return self.call("git", *args)

    def sh(self, script):
        return self.call("sh", "-ec", script)

    def call(self, *command):
        done = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes the file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else text(content).encode())
        return self

    def commit(self, files=None, message="Change things", tag=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        if tag:
            self.git("tag", tag)
        return self

    def change(self, base, head, message="Change things"):
        """Two commits, tagged `old` and `new`. `head` holds only the files that differ."""
        return self.commit(base, "Begin", tag="old").commit(head, message, tag="new")

    def state(self):
        """Every file of the repository, git's own included, but for the observations that a check stores."""
        stored = self.root / ".git/redproof/observations"
        paths = (Path(folder, name) for folder, folders, files in os.walk(self.root) for name in (*folders, *files))
        return {
            str(path.relative_to(self.root)): (
                path.lstat().st_mode,
                os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
            )
            for path in paths
            if stored not in (path, path.parent) and path != stored.parent
        }

    def start(self, *args, **options):
        defaults = {"cwd": self.root, "env": self.env, "stdin": subprocess.DEVNULL, "text": True}
        defaults |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*COMMAND, *map(str, args)], **defaults | options)

    def run(self, *args, cwd=None, stdin=""):
        """Run redproof, which must not show a bug of its own."""
        done = subprocess.run(
            [*warm.REDPROOF, *map(str, args)],
            cwd=cwd or self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert "a bug in redproof" not in done.stderr and "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        """The exit code and the document of a command that must leave nothing changed or behind."""
        before = self.state()
        done = self.run(*args, "--format", "json", **options)
        assert self.state() == before
        assert list(self.temporary.iterdir()) == []
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    def check(self, *args, revisions="old..new", **options):
        python = ("--python", self.python) if self.python else ()
        code, document = self.json("check", *filter(None, [revisions]), *python, *self.check_flags, *args, **options)
        assert "error" not in document, document
        validator("trace").validate(document)
        assert code == CHECK_EXITS[document["verdict"]]
        return Trace(document)

    def error(self, *args, **options):
        """The `code`, `message` and `hint` of a command that must be refused in one line."""
        done = self.run(*args, "--format", "json", **options)
        assert done.returncode == 2, done.stdout
        error = json.loads(done.stdout)["error"]
        assert len(done.stderr.splitlines()) == 1, done.stderr
        assert error["message"] and error["hint"]
        return error
