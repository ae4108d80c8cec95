"""The summary of an audit. Traces are added one at a time, and none is kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import get_args

from redproof.judge.audit.settings import Effect, effects_of_allowing, effects_on
from redproof.model.audit import (
    AuditedCommit,
    AuditOptions,
    AuditSummary,
    BlockReason,
    HeldPeriod,
    SettingEffect,
    UntestedFile,
)
from redproof.model.change import ChangeId
from redproof.model.trace import Held, Trace, Verdict

MOST_PERIODS = 20
MOST_FILES = 50


class Tally:
    """Give it the commits oldest first."""

    def __init__(self, options: AuditOptions) -> None:
        self.rows: list[AuditedCommit] = []
        self._options = options
        self._effects: Counter[tuple[str, Effect]] = Counter()
        self._files: dict[str, UntestedFile] = {}

    def add(self, row: AuditedCommit, trace: Trace | None) -> None:
        self.rows.append(row)
        if trace:
            self._effects.update(effects_on(row, trace, self._options))
        if trace and trace.verdict != "inconclusive":  # where tests gave no answer, nothing is known to be untested
            self._add_files(trace)

    def _add_files(self, trace: Trace) -> None:
        untested = {risk.subject for risk in trace.risks if risk.kind in ("change_untested", "change_unpinned")}
        if any(risk.kind == "no_witness" for risk in trace.risks):
            untested |= {change.id for change in trace.changes}
        untested_paths = {ChangeId.parse(change).path for change in untested if change}
        gaps = Counter(gap.path for gap in trace.gaps)
        for path in {ChangeId.parse(change.id).path for change in trace.changes}:
            file = self._files.setdefault(path, UntestedFile(path))
            file.commits += 1
            file.untested += path in untested_paths or path in gaps
            file.gaps += gaps[path]

    def summary(self) -> AuditSummary:
        verdicts = Counter(row.verdict for row in self.rows)
        reasons = Counter(kind for row in self.rows for kind in row.blocked_by)
        effects = [SettingEffect(*key, commits) for key, commits in self._effects.items()]
        effects += effects_of_allowing(self.rows)
        effects.sort(key=lambda effect: (get_args(Effect).index(effect.effect), -effect.commits, effect.setting))
        files = [file for file in self._files.values() if file.untested]
        files.sort(key=lambda file: (-file.untested, -file.gaps, file.path))
        measured = [row for row in self.rows if _is_measured(row)]
        return AuditSummary(
            verdicts={verdict: verdicts[verdict] for verdict in get_args(Verdict)},
            blocked=verdicts["unproven"],
            no_answer=verdicts["inconclusive"] + verdicts[None],
            labels=dict(Counter(row.label for row in self.rows if row.label)),
            reasons=[BlockReason(kind, commits) for kind, commits in reasons.most_common()],
            settings=effects,
            held=_total(measured) if measured else None,
            held_over_time=_periods(measured),
            untested_files=files[:MOST_FILES],
        )


def _is_measured(row: AuditedCommit) -> bool:
    """Whether the commit and some changed line of it have an answer. Otherwise it would pass for a share of 0."""
    return row.verdict != "inconclusive" and row.held is not None and row.held.of > row.held.untried


def _periods(rows: Sequence[AuditedCommit]) -> list[HeldPeriod]:
    """Runs of about equally many commits. Calendar months would be empty in one project and too few in another."""
    number, periods = min(len(rows), MOST_PERIODS), []
    for index in range(number):
        part = rows[index * len(rows) // number : (index + 1) * len(rows) // number]
        periods.append(HeldPeriod(part[0].date, part[-1].date, len(part), _total(part)))
    return periods


def _total(rows: Iterable[AuditedCommit]) -> Held:
    counts = [row.held for row in rows if row.held]
    return Held(
        lines=sum(held.lines for held in counts),
        of=sum(held.of for held in counts),
        untried=sum(held.untried for held in counts),
    )
