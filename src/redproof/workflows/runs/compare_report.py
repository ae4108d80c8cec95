"""Comparing what `redproof record` is told with the runner's own report."""

from collections import defaultdict
from typing import Literal, NamedTuple

from redproof.interfaces.records import ReportLine, RunnerReport
from redproof.languages.registry import SOURCE_SUFFIXES
from redproof.model.errors import RedproofError
from redproof.model.observation import Outcome
from redproof.model.test_ids import TestId, function_of, split_case
from redproof.workflows.runs.resolve_id import IdResolver, ResolvedId
from redproof.workflows.runs.vague_ids import could_mean, words_of

Claim = Literal["passed", "failed"]
_LineByCase = dict[str, ReportLine]  # the key is "" for a test without parameters


class ClaimedOutcome(NamedTuple):
    """An outcome to record. `given` is the id as it was typed."""

    given: str
    resolved: ResolvedId
    outcome: Outcome
    message: str = ""


class ReportComparison:
    """A runner's report can give a bare name its full id, and can contradict a claim. Without one, claims stand."""

    def __init__(
        self, resolver: IdResolver, report: RunnerReport | None, label: str, how_to_name_tests: str = ""
    ) -> None:
        self.resolver, self.label = resolver, label
        lines, self.totals = report or RunnerReport([])
        self.warnings: list[str] = []
        if report is not None and not lines:
            self.warnings.append(f"{label} names no test. {how_to_name_tests}")
        self._file_lines = [line for line in lines if line.id.endswith(SOURCE_SUFFIXES) and "::" not in line.id]
        self._lines_by_name: dict[str, list[ReportLine]] = defaultdict(list)
        for line in lines:
            self._lines_by_name[words_of(line.id)[-1]].append(line)

    def outcomes_for(self, given: str, claim: Claim) -> list[ClaimedOutcome]:
        """What to record for one `--test`: the claim or, where the report has cases of it, the outcome of each."""
        resolved = self.resolver.resolve_reported(given)
        functions = self._functions_meant(resolved)
        if fact := self._contradicting_fact(resolved, functions, claim):
            message = f"--{claim} contradicts {self.label}, in which {given} {fact}"
            raise RedproofError("contradiction", message, "Nothing was recorded. Pass the flag and report of one run.")
        if self._lines_by_name and not functions:
            self.warnings.append(f"{self.label} does not mention {given}.")
        if len(functions) != 1:
            return [ClaimedOutcome(given, resolved, claim)]
        in_report, cases = functions.popitem()
        best = in_report if resolved.doubt == "bare" and in_report.doubt != "bare" else resolved
        function = function_of(best.id)
        outcomes = [
            ClaimedOutcome(given, best._replace(id=function + case), line.outcome, line.message)
            for case, line in cases.items()
            if line.outcome
        ]
        # Where the report only lists the test, the claim is all that is known.
        return outcomes or [ClaimedOutcome(given, best._replace(id=function + split_case(resolved.id)[1]), claim)]

    def _contradicting_fact(
        self, resolved: ResolvedId, functions: dict[ResolvedId, _LineByCase], claim: Claim
    ) -> str | None:
        """What the report holds against the claim, such as "was skipped", if it goes for each test meant."""
        if not functions:
            return None if resolved.doubt else self._fact_on_unnamed(TestId.parse(resolved.id), claim)
        facts = [_fact_against(cases, claim) for cases in functions.values()]
        return facts[0] if all(facts) else None

    def _fact_on_unnamed(self, test: TestId, claim: Claim) -> str | None:
        """What the report holds against a test that it does not name, by the line on its file or by the totals."""
        for file in self._file_lines if test.name else ():
            if self._could_be(self.resolver.resolve_reported(f"{file.id}::{test.name}"), test.function.id):
                return "was skipped" if file.outcome == "skipped" else "could not be collected"
        if self.totals is None or claim in self.totals or (claim == "passed" and "xpassed" in self.totals):
            return None
        return f"cannot have {claim}, as no test did"

    def _could_be(self, resolved: ResolvedId, function: str) -> bool:
        """Whether an id could mean the function. A path that the tree lacks may start elsewhere, as in a container."""
        if resolved.doubt or TestId.parse(resolved.id).path not in self.resolver.tree:
            return could_mean(resolved.id, function)
        return resolved.id == function

    def _functions_meant(self, resolved: ResolvedId) -> dict[ResolvedId, _LineByCase]:
        """The report's test functions that an id could mean, each with its cases."""
        function, wanted_case = split_case(resolved.id)
        wanted = resolved._replace(id=function)
        functions: dict[ResolvedId, _LineByCase] = defaultdict(dict)
        for line in self._lines_by_name.get(words_of(function)[-1], ()):
            printed, case = split_case(line.id)
            in_report = self.resolver.resolve_reported(printed)
            fits = self._could_be(in_report, function) or self._could_be(wanted, in_report.id)
            if fits and wanted_case in ("", case):
                earlier = functions[in_report].get(case, line)
                functions[in_report][case] = max(earlier, line, key=_precedence)
        exact = ResolvedId(function)
        return {exact: functions[exact]} if exact in functions else dict(functions)


def _precedence(line: ReportLine) -> tuple[bool, bool, bool, bool]:
    """Which of a test's lines counts. It can have a pass and a teardown error, or only one with a message."""
    is_error = line.outcome not in (None, "passed", "failed", "skipped")
    return is_error, line.outcome == "failed", line.outcome is not None, bool(line.message)


def _fact_against(cases: _LineByCase, claim: Claim) -> str | None:
    """What the outcomes of a function's cases hold against the claim, or None if they fit it."""
    outcomes = {line.outcome for line in cases.values()} - {None}
    if claim == "failed":
        fits = not outcomes.isdisjoint({"failed", "missing_api"})
    else:
        fits = outcomes - {"skipped"} == {"passed"}
    if fits or not outcomes:
        return None
    if outcomes - {"passed", "failed", "missing_api", "skipped"}:
        return "had an error, which is neither red nor green"
    if outcomes == {"skipped"}:
        return "was skipped"
    return "passed" if claim == "failed" else "failed"
