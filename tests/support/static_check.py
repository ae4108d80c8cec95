"""`check --static` in this process, for tables too long to start a command for each row."""

import os
from unittest.mock import patch

import msgspec

from redproof.model.progress import Progress
from redproof.workflows.check.command import CheckRequest, check

from support.projects import Trace


def read(project, revisions="old..new", staged=False):
    with patch.dict(os.environ, project.env, clear=True):
        trace, _ = check(CheckRequest(project.root, revisions, staged, depth="static"), Progress())
    return Trace(msgspec.json.decode(msgspec.json.encode(trace)))


def ids(rows):
    return {row["id"] for row in rows}
