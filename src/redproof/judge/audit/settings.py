"""Which other settings would have changed a commit's result, as far as the risks in its trace tell."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from redproof.judge.check.policy import BLOCKING, BLOCKING_IF_STRICT
from redproof.model.audit import AuditedCommit, AuditOptions, SettingEffect
from redproof.model.change import ChangeId
from redproof.model.trace import Trace
from redproof.project.paths import in_script_folder

Effect = Literal["unblocks", "blocks", "may_answer"]
REFACTOR_CLAIM = "a refactor claim, or refactor-patterns"


def effects_on(row: AuditedCommit, trace: Trace, options: AuditOptions) -> Iterator[tuple[str, Effect]]:
    """Each setting but `allow` that would alone make a difference, and that difference."""
    if trace.verdict == "unproven":
        yield from ((setting, "unblocks") for setting in _would_unblock(row, trace, options))
    elif trace.verdict == "inconclusive":
        yield from ((setting, "may_answer") for setting in _may_answer(row, trace, options))
    else:
        yield from ((setting, "blocks") for setting in _would_block(trace, options))


def effects_of_allowing(rows: Sequence[AuditedCommit]) -> Iterator[SettingEffect]:
    """A list for each set of risks that blocked a commit. It also unblocks the commits that had only some of them."""
    blocked = Counter(frozenset(row.blocked_by) for row in rows if row.blocked_by)
    for kinds in blocked:
        commits = sum(count for others, count in blocked.items() if others <= kinds)
        yield SettingEffect(f"allow = {json.dumps(sorted(kinds))}", "unblocks", commits)


def _would_unblock(row: AuditedCommit, trace: Trace, options: AuditOptions) -> Iterator[str]:
    kinds = set(row.blocked_by)
    if kinds <= BLOCKING_IF_STRICT and kinds.isdisjoint(options.flags.get("fail_on", ())):
        yield "strict = false"
    if kinds != {"no_witness"}:
        return
    if trace.refactor and trace.refactor.holds and not trace.refactor.claimed:
        yield REFACTOR_CLAIM
    # Only folders of scripts and examples: to ignore the product would unblock anything.
    folders = {ChangeId.parse(change.id).path.partition("/")[0] + "/" for change in trace.changes}
    if folders and all(map(in_script_folder, folders)):
        yield f"ignore-paths = {json.dumps(sorted(folders))}"


def _would_block(trace: Trace, options: AuditOptions) -> Iterator[str]:
    kinds = {risk.kind for risk in trace.risks if not risk.waiver}.difference(options.flags.get("allow", ()))
    if kinds & BLOCKING_IF_STRICT:
        yield "strict = true"
    for kind in sorted(kinds - BLOCKING):  # one of those that did not block is allowed by the project's settings
        yield f"fail-on = {json.dumps([kind])}"


def _may_answer(row: AuditedCommit, trace: Trace, options: AuditOptions) -> Iterator[str]:
    reasons = {test.reason for test in trace.tests}
    if "needs_build" in reasons:
        yield "--build CMD"
    elif row.label == "suite_cannot_start" and not options.setup:
        yield "--setup CMD"
    if "out_of_time" in reasons:
        yield "a larger --budget"
    if "timeout" in reasons:
        yield "a larger --timeout"
