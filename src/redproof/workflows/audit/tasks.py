"""`--export-tasks`: proven commits in the format of SWE-bench."""

import json
import os
import re
from pathlib import Path

from redproof.git.first_parents import MainlineCommit, message_of
from redproof.git.repository import Repository
from redproof.model.audit import ReplayedTask
from redproof.model.errors import RedproofError

# The end of a remote's address on a server, as in `git@host:owner/name.git`. A local path has no colon.
_OWNER_AND_NAME = re.compile(r"(?!file:)[^/]+:(?://[^/]+/)?(?:.*/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?")


def name_in_address(address: str) -> str | None:
    """The `owner/name` in a remote's address."""
    match = _OWNER_AND_NAME.fullmatch(address)
    return match[1] if match and ("://" not in address or address.rstrip("/").count("/") > 3) else None


def repository_name(repository: Repository) -> str:
    """`owner/name` by the remote `origin`, or else the name of the checkout's folder."""
    return name_in_address(repository.line("config", "remote.origin.url")) or repository.root.name


def require_writable(file: Path) -> None:
    """Raise unless the file can be made, or holds the tasks of an earlier audit."""
    if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        message = f"--export-tasks {file} cannot be made in {file.parent}"
        raise RedproofError("bad_output", message, "Name a file in a folder that you can write to.")
    if file.is_file():
        with file.open("rb") as existing:
            if existing.read(14) in (b"", b'{"instance_id"'):
                return
    if os.path.lexists(file):
        message = f"--export-tasks {file} already exists, and holds no tasks"
        raise RedproofError("bad_output", message, "Name a new file.")


def task_line(repository: Repository, name: str, commit: MainlineCommit, task: ReplayedTask) -> str:
    """Every field of SWE-bench's `SWEbenchInstance`. The line is ASCII, as its loader also splits lines at U+2028."""
    fields = {
        "instance_id": re.sub(r"[^\w.-]", "_", name.replace("/", "__"), flags=re.ASCII) + f"-{commit.sha[:12]}",
        "repo": name,
        "base_commit": commit.parent,
        "patch": task.patch,
        "test_patch": task.test_patch,
        "problem_statement": message_of(repository, commit.sha),
        "hints_text": "",
        "created_at": commit.date,
        "version": "",
        "FAIL_TO_PASS": json.dumps(task.fail_to_pass),
        "PASS_TO_PASS": json.dumps(task.pass_to_pass),
        "environment_setup_commit": commit.sha,
    }
    return json.dumps(fields) + "\n"
