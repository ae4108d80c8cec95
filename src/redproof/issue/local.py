"""An issue in a file, and the files of a checkout."""

import os
import re
import stat

import msgspec

from redproof.git.repository import Repository, split_records
from redproof.issue.criteria.headings import Topic, topic_of
from redproof.issue.github.payloads import exported_issue
from redproof.model.errors import RedproofError
from redproof.model.issue import Draft, Issue
from redproof.model.scan import PastChange
from redproof.system.text import read_text

LARGEST_SOURCE_FILE = 1 << 20
_RECENT_COMMITS = 1000
_ENVIRONMENT_MARKER = "pyvenv.cfg"  # an untracked folder that holds it is a virtual environment
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in text saved from a terminal
_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n(?:[ -] .*\n)*)+)---\n")
_GH_FIELDS = re.compile(r"title:\t.*\n(?:[\w-]+:.*\n)+--\n")
_TITLE = re.compile(r"(?:#[^\S\n]+|h1\. |Title: *)(.+)|(.+)\n===+$|([^\W\d].{0,150}[^\s:])$", re.MULTILINE)
_DRAFT_SHAPE = 'A draft is a JSON object with the lists "criteria", "files" and "setup_commands".'


def read_issue(name: str) -> Issue:
    """The issue in a file, or on standard input for `-`: GitHub's JSON, the output of `gh`, or any text."""
    text = read_text(name, "the issue")
    if not text.strip():
        where = "on standard input" if name == "-" else name
        raise RedproofError("empty_issue", f"the issue {where} is empty", "Give it the issue's title and text.")
    return exported_issue(text) or _printed_by_gh(text) or issue_from_text(text)


def _printed_by_gh(text: str) -> Issue | None:
    """The issue, if the text is what `gh issue view` writes to a pipe: a field on each line, `--`, and the body."""
    if not (head := _GH_FIELDS.match(text)):
        return None
    fields = dict(re.findall(r"(?m)^([\w-]+):\t?(.*)", head[0]))
    return Issue(
        title=fields["title"],
        body=_with_start_blanked(head),
        state="open" if fields.get("state", "open").lower() == "open" else "closed",
        assignees=[name for name in fields.get("assignees", "").split(", ") if name],
    )


def issue_from_text(text: str) -> Issue:
    """A plain text as an issue. Its title is the first line, where that reads as one.

    The body is the whole text, so that line numbers hold.
    """
    title, text = "", _COLOUR_CODE.sub("", text)
    if front := _FRONT_MATTER.match(text):
        named = re.search(r"^title: *(.+)", front[1], re.MULTILINE)
        title = named[1].strip("\"' ") if named else ""
        text = _with_start_blanked(front)
    if not title and (first := _TITLE.match(text.lstrip())):
        title = first[first.lastindex or 0].strip()
    # "Summary" is a section's heading, but "Show the routes' domain information" only ends like one.
    is_heading = (topic := topic_of(title)) and (topic not in (Topic.OTHER, Topic.PROPOSAL) or len(title.split()) <= 2)
    return Issue(title="" if is_heading else title, body=text)


def _with_start_blanked(start: re.Match[str]) -> str:
    """The matched text with empty lines in place of the match, so that line numbers hold."""
    return re.sub(r"[^\n]", "", start[0]) + start.string[start.end() :]


def read_draft(name: str) -> Draft:
    return draft_from_text(read_text(name, "--draft"), f"--draft {name}")


def draft_from_text(text: str, label: str) -> Draft:
    """The draft in a JSON text, which may stand in a code block. `label` names the text in errors."""
    text = text.strip()
    if not text.startswith("{") and (fenced := re.search(r"```(?:json)?\n(.*)\n```", text, re.DOTALL)):
        text = fenced[1]  # as a model tends to answer
    try:
        return msgspec.json.decode(text, type=Draft)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RedproofError("bad_draft", f"{label} is not a draft: {error}", _DRAFT_SHAPE) from None


class Checkout:
    """The files of a working tree, as they are on disk: tracked, or untracked and not ignored."""

    origin = "the working tree"
    read_limit = None

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._root = os.path.realpath(repository.root)
        self.gaps: list[str] = []
        self.read_failures: list[str] = []
        self.notes: list[str] = []
        records = split_records(repository.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"))
        listing = [(record[0], record[2:]) for record in records]  # git's tag is `?` for untracked, `S` for sparse
        environments = tuple(
            path.removesuffix(_ENVIRONMENT_MARKER)
            for tag, path in listing
            if tag == "?" and path.endswith(f"/{_ENVIRONMENT_MARKER}")
        )
        present = {path for _, path in listing if not path.startswith(environments) and self._size(path) is not None}
        # A sparse checkout leaves files off the disk. They exist all the same.
        sparse = {path for tag, path in listing if tag == "S"} - present
        if sparse:
            self.notes.append(
                f"{len(sparse)} files are outside the sparse checkout, and were judged by their paths alone."
            )
        self.paths = frozenset(present | sparse)

    def history(self) -> list[PastChange]:
        """The latest commits. Empty before the first commit, and in a clone without old trees."""
        options = ("--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=%x01%s")
        try:
            log = self._repository.run("log", f"-{_RECENT_COMMITS}", *options)
        except RedproofError:
            return []
        commits = (split_records(commit.replace(b"\0\n", b"\0")) for commit in log.split(b"\x01"))
        return [PastChange(records[0], records[1:]) for records in commits if records]

    def read(self, path: str) -> bytes | None:
        if (size := self._size(path)) is None or size > LARGEST_SOURCE_FILE:
            return None
        try:
            with open(os.path.join(self._root, path), "rb") as file:
                return file.read()
        except OSError as error:
            self.read_failures.append(f"{path} could not be read: {error.strerror}")
            return None

    def _size(self, path: str) -> int | None:
        """The size in bytes. None for anything but a file, or a link to one, inside the repository."""
        place = os.path.join(self._root, path)
        try:
            status = os.lstat(place)
            if stat.S_ISLNK(status.st_mode) and os.path.realpath(place).startswith(self._root + os.sep):
                status = os.stat(place)
        except OSError:
            return None
        return status.st_size if stat.S_ISREG(status.st_mode) else None


def remote_urls(repository: Repository) -> list[str]:
    return [
        line.partition(" ")[2] for line in repository.line("config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    ]
