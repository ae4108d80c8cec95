"""`redproof gate` and `redproof approve`, and how both stand in a later check."""

import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from redproof.git.history import identity
from redproof.git.repository import environment_outside_hooks
from redproof.git.tree import Tree
from redproof.judge.criteria.findings import WHOLE_TREE
from redproof.judge.criteria.spec_versions import SpecVersions
from redproof.languages.python.stamps.digests import short_digest
from redproof.model.errors import RedproofError
from redproof.model.events import Approved, Entry, GateDecided, SpecRead
from redproof.model.runs import Receipt
from redproof.model.trace import ApprovalRow, GateRow, GateStatus, SubjectKind
from redproof.project.paths import is_within
from redproof.system.foreground import run_in_foreground
from redproof.workflows.runs.lifecycle import require_name
from redproof.workflows.runs.product_state import Product
from redproof.workflows.runs.recorder import Recorder, open_recorder
from redproof.workflows.runs.specs import is_gone

SPEC = "spec"


def report_gate(
    repo: Path, run: str | None, name: str, status: GateStatus, reason: str | None = None, on: str | None = None
) -> Receipt:
    require_name(name, "gate")
    with open_recorder(repo, run) as desk:
        subject = on and _subject(desk, on)[0]
        gate = GateDecided(
            name=name, status=status, evidence="reported", code=desk.code, subject=subject, reason=reason
        )
        return desk.store([gate])


def run_gate(
    repo: Path,
    run: str | None,
    name: str,
    command: Sequence[str],
    on: str | None = None,
    keep_stdout_free: bool = False,
) -> tuple[bool, Receipt]:
    """Whether the command passed, and what was stored."""
    require_name(name, "gate")
    with open_recorder(repo, run) as desk:
        subject, code, folder = on and _subject(desk, on)[0], desk.code, desk.repository.root / desk.folder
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
        return not exit_code, desk.store([gate])


def approve(repo: Path, run: str | None, typed: str, note: str | None = None, by: str | None = None) -> Receipt:
    with open_recorder(repo, run) as desk:
        subject, kind = _subject(desk, typed)
        name, email = (by.strip(), "") if by else identity(desk.repository)
        if not name:
            hint = "Pass --by NAME, or set user.name and user.email in git."
            raise RedproofError("no_identity", "git does not know who is approving", hint)
        content = _Contents(desk.spec, desk.head).of(subject, kind)
        return desk.store(
            [Approved(subject=subject, subject_kind=kind, content=content, by=name, email=email or None, note=note)]
        )


def _subject(desk: Recorder, typed: str) -> tuple[str, SubjectKind]:
    if desk.spec and typed == SPEC:
        return SPEC, "spec"
    for criterion in desk.spec.criteria if desk.spec else ():
        if criterion.id.casefold() == typed.casefold():
            return criterion.id, "criterion"
    for folder in dict.fromkeys([desk.folder, ""] if typed else []):
        path = desk.spelling.on_disk(os.path.join(folder, typed.replace("\\", "/")))
        if path == str(desk.repository.root):
            return WHOLE_TREE, "path"
        if any(is_within(own, path) for own in desk.head.entries):
            return path, "path"
    hint = "Name `spec`, a criterion's id, or a file or folder that git does not ignore."
    if not desk.spec:
        hint = "Name a file or folder that git does not ignore; `spec` and criteria need `redproof run start` first."
    raise RedproofError("unknown_subject", f"{typed!r} is not the spec, a criterion or a path here", hint)


class _Contents:
    """Digests of what can be approved; "" for what is gone."""

    def __init__(self, spec: SpecRead | None, tree: Tree) -> None:
        self.spec, self.tree = spec, tree
        self.wordings = {criterion.id: criterion.wording for criterion in spec.criteria} if spec else {}
        self._by_wording = {wording: criterion for criterion, wording in self.wordings.items()}

    def present_name(self, approval: Approved) -> str:
        """An approval of a criterion follows its text when numbers shift."""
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


def gate_rows(entries: Iterable[Entry], product: Product, versions: SpecVersions) -> list[GateRow]:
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
    contents: dict[str | None, _Contents] = {}
    rows: dict[tuple[str, str, str], ApprovalRow] = {}
    for _, at, run, _, event in entries:
        if isinstance(event, Approved):
            if run not in contents:
                contents[run] = _Contents(spec_of(run), head)
            subject = contents[run].present_name(event)
            stale = contents[run].of(subject, event.subject_kind) != event.content
            key = subject, event.subject_kind, event.by
            if stale and event.subject_kind == "criterion" and key in rows and not rows[key].stale:
                continue  # it was of another criterion, whose number this one has taken
            rows[key] = ApprovalRow(
                subject=subject, kind=event.subject_kind, by=event.by, at=at, stale=stale, note=event.note
            )
    return list(rows.values())
