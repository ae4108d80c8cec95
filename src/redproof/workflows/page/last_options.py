"""Taking over the arguments of the last check, so that the page runs and judges tests as that check did."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from redproof.model.settings import Settings
from redproof.storage.observations import ObservationStore, StoredFile
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.revisions import Revisions
from redproof.workflows.check.store_results import JudgingOptions, RunOptions, content_of


def like_the_last_check(request: CheckRequest, revisions: Revisions) -> CheckRequest:
    """The request for a job: with the last check's options under its own flags.

    A check of another base had other settings, so it hands on only its sandbox.
    """
    request = judged_like_the_last_check(request, revisions)
    if request.spec and not isinstance(request.spec, str):
        from redproof.workflows.runs.specs import reread

        request = replace(request, spec=reread(request.spec, revisions.head))
    store = ObservationStore(revisions.head.repository.common_dir)
    base, head = content_of(revisions.base), content_of(revisions.head)
    closest_first = sorted(store.newest_first(), key=lambda file: (file.base != base) + (file.head != head))
    for file, last in options_in(store, closest_first):
        flags: dict[str, Any] = {}
        if file.base == base:
            flags = last.options | {"python": last.program if os.path.exists(last.program) else None}
        flags["sandbox"] = last.options.get("sandbox") or None  # never off where the settings have it on
        flags |= {name: value for name, value in request.flags.items() if value is not None}
        is_same = (file.base, file.head) == (base, head)
        return replace(request, flags=flags, refactor=is_same and last.refactor == "flag")
    return request


def judged_like_the_last_check(request: CheckRequest, revisions: Revisions) -> CheckRequest:
    """The request with the policy, claims and criteria of the last check of these very files.

    A check of the same run or session comes first. One of another has its own criteria, and does not hand them on.
    """
    store = ObservationStore(revisions.head.repository.common_dir)
    contents = content_of(revisions.base), content_of(revisions.head)
    files = [file for file in store.newest_first() if (file.base, file.head) == contents]
    latest = None
    for _, options in options_in(store, files):
        if (options.judging.run, options.judging.session) == (request.run, request.session):
            return _with_criteria(_with_policy(request, options.judging), options.judging, revisions)
        latest = latest or options.judging
    return _with_policy(request, latest) if latest else request


def _with_policy(request: CheckRequest, judging: JudgingOptions) -> CheckRequest:
    known = {name: value for name, value in judging.flags.items() if name in Settings.__struct_fields__}
    return replace(request, flags={**request.flags, **known}, summary=judging.summary)


def _with_criteria(request: CheckRequest, judging: JudgingOptions, revisions: Revisions) -> CheckRequest:
    """`ui --spec` stands. The check's `--ac` links go with it only if the check read the same file."""
    if not isinstance(request.spec, str):
        return replace(request, spec=judging.spec, links=judging.links)
    path = judging.spec and judging.spec.path
    if path and os.path.realpath(revisions.head.repository.root / path) == os.path.realpath(request.spec):
        return replace(request, links=judging.links)
    return request


def options_in(store: ObservationStore, files: list[StoredFile]) -> Iterator[tuple[StoredFile, RunOptions]]:
    """Each of the files that can be read, with its check's options."""
    for file in files:
        try:
            yield file, msgspec.json.decode(store.read(file), type=RunOptions)
        except (OSError, msgspec.MsgspecError):
            continue
