"""`redproof gate` and `redproof approve`, and their rows in a later check."""

import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from redproof.git.history import identity
from redproof.git.repository import environment_outside_hooks
from redproof.git.tree import Tree
from redproof.judge.criteria.findings import WHOLE_TREE
from redproof.judge.criteria.spec_versions import SpecVersions
from redproof.model.errors import RedproofError
from redproof.model.events import Approved, Entry, GateDecided, SpecRead
from redproof.model.runs import Receipt
from redproof.model.trace import ApprovalRow, GateRow, GateStatus, SubjectKind
from redproof.project.paths import is_within
from redproof.storage.digests import short_digest
from redproof.system.foreground import run_in_foreground
from redproof.workflows.runs.lifecycle import require_name
from redproof.workflows.runs.product_state import ProductState
from redproof.workflows.runs.recorder import Recorder, open_recorder
from redproof.workflows.runs.specs import is_gone

SPEC = "spec"


def report_gate(
    repo: Path, run: str | None, name: str, status: GateStatus, reason: str | None = None, on: str | None = None
) -> Receipt:
    """Store the status of a gate that someone else ran. `on` is what it is about, as the user typed it."""
    require_name(name, "gate")
    with open_recorder(repo, run) as recorder:
        subject = _subject(recorder, on)[0] if on else on
        gate = GateDecided(
            name=name, status=status, evidence="reported", code=recorder.code, subject=subject, reason=reason
        )
        return recorder.store([gate])


def run_gate(
    repo: Path,
    run: str | None,
    name: str,
    command: Sequence[str],
    on: str | None = None,
    keep_stdout_free: bool = False,
) -> tuple[bool, Receipt]:
    """Run a gate's command. Returns whether it passed, and what was stored."""
    require_name(name, "gate")
    with open_recorder(repo, run) as recorder:
        subject = _subject(recorder, on)[0] if on else on
        code = recorder.code  # before the command can change it
        folder = recorder.repository.root / recorder.folder
        exit_code = run_in_foreground(command, folder, environment_outside_hooks(), keep_stdout_free)
        gate = GateDecided(
            name=name,
            status="failed" if exit_code else "passed",
            evidence="observed",
            code=code,
            subject=subject,
            reason=f"exit {exit_code}" if exit_code else None,
            command=shlex.join(command),
        )
        return not exit_code, recorder.store([gate])


def approve(repo: Path, run: str | None, typed: str, note: str | None = None, by: str | None = None) -> Receipt:
    """Store an approval of the spec, a criterion or a path, as it is now."""
    with open_recorder(repo, run) as recorder:
        subject, kind = _subject(recorder, typed)
        name, email = (by.strip(), "") if by else identity(recorder.repository)
        if not name:
            hint = "Pass --by NAME, or set user.name and user.email in git."
            raise RedproofError("no_identity", "git does not know who is approving", hint)
        content = _ContentDigests(recorder.spec, recorder.head).of(subject, kind)
        return recorder.store(
            [Approved(subject=subject, subject_kind=kind, content=content, by=name, email=email or None, note=note)]
        )


def _subject(recorder: Recorder, typed: str) -> tuple[str, SubjectKind]:
    """The spec, criterion or path that the user means. A path is tried from the current folder, then from the root."""
    if recorder.spec and typed == SPEC:
        return SPEC, "spec"
    for criterion in recorder.spec.criteria if recorder.spec else ():
        if criterion.id.casefold() == typed.casefold():
            return criterion.id, "criterion"
    for folder in dict.fromkeys([recorder.folder, ""] if typed else []):
        path = recorder.resolver.real_path(os.path.join(folder, typed.replace("\\", "/")))
        if path == str(recorder.repository.root):
            return WHOLE_TREE, "path"
        if any(is_within(file, path) for file in recorder.head.entries):
            return path, "path"
    hint = "Name `spec`, a criterion's id, or a file or folder that git does not ignore."
    if not recorder.spec:
        hint = "Name a file or folder that git does not ignore; `spec` and criteria need `redproof run start` first."
    raise RedproofError("unknown_subject", f"{typed!r} is not the spec, a criterion or a path here", hint)


class _ContentDigests:
    """Digests of what can be approved; "" for what is gone."""

    def __init__(self, spec: SpecRead | None, tree: Tree) -> None:
        self.spec, self.tree = spec, tree
        self.wordings = {criterion.id: criterion.wording for criterion in spec.criteria} if spec else {}
        self._by_wording = {wording: criterion for criterion, wording in self.wordings.items()}

    def present_name(self, approval: Approved) -> str:
        """What the approved subject is called now. An approval of a criterion follows its text when numbers shift."""
        has_moved = approval.subject_kind == "criterion" and self.wordings.get(approval.subject) != approval.content
        return self._by_wording.get(approval.content, approval.subject) if has_moved else approval.subject

    def of(self, subject: str, kind: SubjectKind) -> str:
        if kind == "spec":
            return short_digest(self.spec.text) if self.spec and not is_gone(self.spec, self.tree) else ""
        if kind == "criterion":
            return self.wordings.get(subject, "")
        folder = "" if subject == WHOLE_TREE else subject
        paths = [subject] if subject in self.tree else [path for path in self.tree.entries if is_within(path, folder)]
        return short_digest(*(f"{path} {' '.join(self.tree.entries[path])}" for path in paths)) if paths else ""


def gate_rows(entries: Iterable[Entry], product: ProductState, versions: SpecVersions) -> list[GateRow]:
    """The latest decision of each gate."""
    latest = {event.name: (seq, at, event) for seq, at, _, _, event in entries if isinstance(event, GateDecided)}
    return [
        GateRow(
            name=name,
            status=gate.status,
            evidence=gate.evidence,
            at=at,
            subject=gate.subject and versions.present_subject(gate.subject, seq),
            reason=gate.reason,
            command=gate.command,
            outdated=bool(product.changed_since(gate.code)),
        )
        for name, (seq, at, gate) in latest.items()
    ]


def approval_rows(
    entries: Iterable[Entry], spec_of: Callable[[str | None], SpecRead | None], head: Tree
) -> list[ApprovalRow]:
    """Each person's latest approval of each subject. `spec_of` gives the spec of a run as it is now."""
    contents: dict[str | None, _ContentDigests] = {}
    rows: dict[tuple[str, str, str], ApprovalRow] = {}
    for _, at, run, _, event in entries:
        if isinstance(event, Approved):
            if run not in contents:
                contents[run] = _ContentDigests(spec_of(run), head)
            subject = contents[run].present_name(event)
            stale = contents[run].of(subject, event.subject_kind) != event.content
            key = subject, event.subject_kind, event.by
            if stale and event.subject_kind == "criterion" and key in rows and not rows[key].stale:
                continue  # it was of another criterion, whose number this one has taken
            rows[key] = ApprovalRow(
                subject=subject, kind=event.subject_kind, by=event.by, at=at, stale=stale, note=event.note
            )
    return list(rows.values())
