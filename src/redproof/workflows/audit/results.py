"""The output folder of an audit: each commit's trace, and the record by which a later audit can reuse it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from redproof.model.audit import AuditError, CommitOutcome, ReplayedTask
from redproof.model.errors import RedproofError
from redproof.model.trace import Trace
from redproof.storage.cache import digest, write_atomically
from redproof.system.locks import try_lock
from redproof.workflows.output import require_unused

_TRACES, _RECORDS = "commits", ".redproof-audit"


class CommitRecord(msgspec.Struct):
    """What is known of a commit besides its trace. `key` stands for the options, the version and the parent."""

    key: str
    trace_digest: str
    has_verdict: bool
    error: AuditError | None = None
    task: ReplayedTask | None = None
    why_no_task: str | None = None


class StoredResult(NamedTuple):
    """A commit's two files. `document` is its trace or, if it has no verdict, its error."""

    record: CommitRecord
    document: str

    def trace(self) -> Trace | None:
        return msgspec.convert(json.loads(self.document), Trace) if self.record.has_verdict else None


class ResultFolder:
    """Each file is replaced in one step, and a record counts only with the very trace that it was written for."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def store(self, commit: str, key: str, outcome: CommitOutcome) -> StoredResult:
        document = outcome.trace or json.dumps({"version": 1, "error": msgspec.to_builtins(outcome.error)}) + "\n"
        has_verdict = outcome.trace is not None
        record = CommitRecord(key, digest(document), has_verdict, outcome.error, outcome.task, outcome.why_no_task)
        record_file, trace_file = self._file(_RECORDS, commit), self._file(_TRACES, commit)
        # The trace comes last, and is prepared elsewhere: whatever is in its folder is a finished commit.
        write_atomically(record_file, json.dumps(msgspec.to_builtins(record)).encode())
        prepared = record_file.with_suffix(".part")
        prepared.write_bytes(document.encode())
        prepared.replace(trace_file)
        return StoredResult(record, document)

    def load(self, commit: str, key: str) -> StoredResult | None:
        """None if there is no result, if it is damaged, or if it was made under another key."""
        try:
            record = msgspec.convert(json.loads(self._file(_RECORDS, commit).read_bytes()), CommitRecord)
            document = self._file(_TRACES, commit).read_bytes().decode()
        except (OSError, ValueError, msgspec.ValidationError):
            return None
        return StoredResult(record, document) if (record.key, record.trace_digest) == (key, digest(document)) else None

    def _file(self, folder: str, commit: str) -> Path:
        return self.path / folder / f"{commit}.json"


@contextlib.contextmanager
def open_results(path: Path) -> Iterator[ResultFolder]:
    """A new folder, or that of an earlier audit. No other audit can use it meanwhile."""
    if not (path / _RECORDS).is_dir():
        require_unused(path, may_be_empty=True)
    for folder in (_RECORDS, _TRACES):
        (path / folder).mkdir(parents=True, exist_ok=True)
    lock = try_lock(path / _RECORDS / "lock")
    if lock is None:
        raise RedproofError("bad_output", f"another audit is writing to {path}", "Wait for it, or name another folder.")
    with lock:
        for unfinished in (path / _RECORDS).glob("*.part"):
            unfinished.unlink()
        yield ResultFolder(path)
