"""Running a job as the last check ran: above all in the sandbox, if that one was."""

import os
from dataclasses import replace
from typing import Any

import msgspec

from redproof.storage.observations import ObservationStore
from redproof.workflows.check.command import CheckRequest
from redproof.workflows.check.revisions import Revisions
from redproof.workflows.check.store_results import RunOptions, content_of


def like_the_last_check(request: CheckRequest, comparison: Revisions) -> CheckRequest:
    """The request's own flags win. A check of another base had other settings, so it hands on only its sandbox."""
    shelf = ObservationStore(comparison.head.repository.common_dir)
    base, head = content_of(comparison.base), content_of(comparison.head)
    for filed in sorted(shelf.newest_first(), key=lambda own: (own.base != base) + (own.head != head)):
        try:
            manner = msgspec.json.decode(shelf.read(filed), type=RunOptions)
        except (OSError, msgspec.MsgspecError):
            continue
        flags: dict[str, Any] = {}
        if filed.base == base:
            flags = manner.options | {"python": manner.python if os.path.exists(manner.python) else None}
        flags["sandbox"] = manner.options.get("sandbox") or None  # never off where the settings have it on
        flags |= {name: value for name, value in request.flags.items() if value is not None}
        is_same = (filed.base, filed.head) == (base, head)
        return replace(request, flags=flags, refactor=is_same and manner.refactor == "flag")
    return request
