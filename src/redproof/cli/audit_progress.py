"""An audit's progress, as lines on standard error. They read the same in a terminal and in the log of a CI job."""

import contextlib
import time

import click

from redproof.model.audit import AuditedCommit
from redproof.report.audit_words import result_of
from redproof.report.columns import clipped, padded
from redproof.report.phrases import count
from redproof.report.plain import printable
from redproof.report.redaction import redacted
from redproof.workflows.audit.command import AuditProgress

_SUBJECT_WIDTH = 40


def duration(seconds: float) -> str:
    """A rough length of time, as in "40 s", "12 min" or "2 h 5 min"."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


class ProgressLines(AuditProgress):
    def start(self, waiting: int, resumed: int) -> None:
        self._total, self._done, self._started = waiting, 0, time.monotonic()
        _say(f"Checking {count(waiting, 'commit')}" + (f"; {resumed} more from an earlier audit." if resumed else "."))

    def finish(self, row: AuditedCommit) -> None:
        self._done += 1
        position = f"{self._done:>{len(str(self._total))}}/{self._total}"
        subject = padded(clipped(printable(redacted(row).subject), _SUBJECT_WIDTH), _SUBJECT_WIDTH)
        line = f"{position}  {row.commit[:8]}  {result_of(row):<18}  {subject}"
        if left := self._total - self._done:
            line += f"  about {duration((time.monotonic() - self._started) / self._done * left)} left"
        _say(line.rstrip())


def _say(line: str) -> None:
    with contextlib.suppress(OSError):  # a closed terminal is no reason to lose hours of work
        click.echo(line, err=True)
