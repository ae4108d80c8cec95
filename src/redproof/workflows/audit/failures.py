"""What becomes of a commit that could not be checked."""

import json

import msgspec

from redproof.git.first_parents import MainlineCommit, is_root
from redproof.git.repository import Repository
from redproof.judge.audit.commits import trace_without_a_check
from redproof.model.audit import AuditError, AuditOptions, CommitLabel, CommitOutcome
from redproof.model.trace import Target, Trace

# Every other commit would fail in the same way.
END_THE_AUDIT = frozenset({"disk_full", "no_git", "old_git", "no_sandbox", "worker_refused"})
# These say nothing of the commit, so it gets no verdict.
_OF_THE_MACHINE = frozenset(
    {"cancelled", "git_failed", "internal", "out_of_memory", "partial_clone", "system", "unreadable", "worker_died"}
)
# These will be the same the next time.
_LASTING = frozenset({"bad_setting", "no_parent", "too_large"})
_LABELS: dict[str, CommitLabel] = {
    "no_parent": "no_parent",
    "shallow_clone": "no_parent",
    "setup_failed": "setup_failed",
    **dict.fromkeys(("no_node", "no_python", "no_pytest", "old_pytest", "not_installed"), "suite_cannot_start"),
}


def label_of(error: AuditError) -> CommitLabel:
    return _LABELS.get(error.code, "check_failed")


def is_reusable(trace: Trace, retry: bool) -> bool:
    """Whether a stored trace spares the commit another check. With `retry`, no inconclusive one does."""
    if retry and trace.verdict == "inconclusive":
        return False
    return not isinstance(trace.error, dict) or trace.error["code"] in _LASTING


def with_trace(outcome: CommitOutcome, commit: MainlineCommit, options: AuditOptions) -> CommitOutcome:
    """The outcome, with a trace that holds its error if that is the commit's or its environment's fault."""
    if outcome.trace or not outcome.error or outcome.error.code in _OF_THE_MACHINE:
        return outcome
    trace = trace_without_a_check(Target("range", commit.parent, commit.sha), options.depth, outcome.error)
    return CommitOutcome(trace=json.dumps(msgspec.to_builtins(trace), indent=2) + "\n", error=outcome.error)


def without_parent(repository: Repository, commit: MainlineCommit, options: AuditOptions) -> CommitOutcome:
    if is_root(repository, commit.sha):
        error = AuditError("no_parent", "this is the first commit", "It has no old code to compare with.")
    else:
        error = AuditError("shallow_clone", "this shallow clone lacks the parent", "Run `git fetch --unshallow`.")
    return with_trace(CommitOutcome(error=error), commit, options)
