"""Why a test failed: its messages, or the panic that ended the process."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from posixpath import dirname, join

from redproof.languages.go.analysis import FAILED_CHECK, PANIC
from redproof.model.observation import Case, Failure, Frame
from redproof.runners.go.events import GoTestRecord

MOST_FAILURES = 10
LONGEST_MESSAGE = 4000
_MESSAGE = re.compile(r"( {4,})([^\s:]+\.go):(\d+): ?(.*(?:\n\1 {4}.*)*)")
_ONLY_LOGS = re.compile(r"\.(Logf?|Skipf?)\(")
_PANIC = re.compile(r"^(?:panic: |fatal error: (?=stack overflow))(.*?)(?: \[recovered.*\])?$", re.MULTILINE)
_STACK_FRAME = re.compile(r"^(\S.*?)(?:\([^()]*\))?\n\t(.+?\.go):(\d+)", re.MULTILINE)
_NO_FAULT_OF_THE_CODE = ("unexpected call to os.Exit(0)", "test timed out")


class GoFailureReader:
    """Reads the failures of a run in the folder `root`. The program may have been compiled in another, `built_in`."""

    def __init__(self, root: Path, built_in: Path) -> None:
        self._root, self._prefixes = root, (f"{built_in}/", f"{root}/")

    def failed_checks(self, record: GoTestRecord, case: Case) -> list[Failure]:
        """One for each subtest that failed by itself, or else for the test. Without a message it is not among them."""
        failed = [name for name, ending in record.subtests.items() if ending == "fail"]
        failures = []
        for name in [*failed, record.name]:
            subtest = name if name != record.name else ""
            for frame, text in islice(self._messages(record.text(name), case), 1):
                failures.append(_failed_check(text, (frame,), subtest))
        return failures[:MOST_FAILURES]

    def silent_failure(self, record: GoTestRecord, case: Case) -> Failure:
        """For an example with other output, and for a test that only calls `t.Fail`."""
        failed = [name for name, ending in record.subtests.items() if ending == "fail"]
        text = record.text().strip()[-LONGEST_MESSAGE:]
        if printed := re.search(r"^got:\n(.*)\nwant(?: \(unordered\))?:\n(.*)", text, re.DOTALL | re.MULTILINE):
            text = f"it printed {printed[1].strip()!r}, and should print {printed[2].strip()!r}"
        frames = (self.frame(*case.defined_at, case.name),) if case.defined_at else ()
        return _failed_check(text or "it failed without a message", frames, subtest="".join(failed[:1]))

    def skip_reason(self, record: GoTestRecord) -> str:
        messages = _MESSAGE.findall(record.text())
        return _plain(messages[-1][3]) if messages else ""

    def panic(self, log: str, phase: str, subtest: str = "") -> Failure | None:
        """The panic that a process printed as it ended, with the stack of the goroutine that raised it."""
        stack = re.search(r"^goroutine \d+ .*\[running.*\]:\n((?:.+\n?)+)", log, re.MULTILINE)
        panics = _PANIC.findall(log[: stack.start()]) if stack else []
        if not stack or not panics or panics[-1].startswith(_NO_FAULT_OF_THE_CODE):
            return None
        frames = [self.frame(path, int(line), name) for name, path, line in _STACK_FRAME.findall(stack[1])]
        own = tuple(frame for frame in reversed(frames) if frame.in_repository)
        return Failure(phase, PANIC, panics[-1] + (f" (in {subtest})" if subtest else ""), frames=own, subtest=subtest)

    def frame(self, path: str, line: int, function: str = "") -> Frame:
        for prefix in self._prefixes:
            path = path.removeprefix(prefix)
        file = self._root / path
        is_ours = not path.startswith("/") and file.is_file()
        lines = file.read_bytes().split(b"\n")[line - 1 : line] if is_ours else []
        source = b"".join(lines).decode(errors="replace").strip()
        return Frame(path if is_ours or path.startswith("/") else f"<{path}>", line, function, source)

    def _messages(self, output: str, case: Case) -> Iterator[tuple[Frame, str]]:
        """What a test reported. `t.Log` prints as `t.Error` does, so the source has to tell them apart."""
        for _, file_name, line, text in _MESSAGE.findall(output):
            frame = self.frame(join(dirname(case.path), file_name), int(line), case.name)
            if not _ONLY_LOGS.search(frame.source):
                yield frame, _plain(text)


def _failed_check(text: str, frames: tuple[Frame, ...], subtest: str) -> Failure:
    message = f"{subtest}: {text}" if subtest else text
    return Failure("call", FAILED_CHECK, message, is_assertion=True, frames=frames, subtest=subtest)


def _plain(message: str) -> str:
    """A message without its indentation. One of testify's begins with what it calls the error, on one line."""
    if error := re.search(r"Error Trace:.*?\n\s*Error:(.*?)(?:\n\s*(?:Diff|Test):|\Z)", message, re.DOTALL):
        return " ".join(error[1].split())[:LONGEST_MESSAGE]
    lines = [line.strip() for line in message.strip().splitlines()]
    is_only_a_heading = len(lines) > 1 and lines[0].endswith(":")
    return (" " if is_only_a_heading else "\n").join(lines)[:LONGEST_MESSAGE]
