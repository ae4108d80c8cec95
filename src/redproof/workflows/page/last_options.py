"""Running a job as the last check ran: above all in the sandbox, if that one was."""

import os
from dataclasses import replace
from typing import Any

import msgspec

from redproof.storage.observations import ObservationStore
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.revisions import Revisions
from redproof.workflows.check.store_results import RunOptions, content_of


def like_the_last_check(request: CheckRequest, revisions: Revisions) -> CheckRequest:
    """The request with the last check's options under its own flags.

    A check of another base had other settings, so it hands on only its sandbox.
    """
    store = ObservationStore(revisions.head.repository.common_dir)
    base, head = content_of(revisions.base), content_of(revisions.head)
    for file in sorted(store.newest_first(), key=lambda file: (file.base != base) + (file.head != head)):
        try:
            last = msgspec.json.decode(store.read(file), type=RunOptions)
        except (OSError, msgspec.MsgspecError):
            continue
        flags: dict[str, Any] = {}
        if file.base == base:
            flags = last.options | {"python": last.program if os.path.exists(last.program) else None}
        flags["sandbox"] = last.options.get("sandbox") or None  # never off where the settings have it on
        flags |= {name: value for name, value in request.flags.items() if value is not None}
        is_same = (file.base, file.head) == (base, head)
        return replace(request, flags=flags, refactor=is_same and last.refactor == "flag")
    return request
