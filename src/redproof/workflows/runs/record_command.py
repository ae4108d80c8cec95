"""`redproof record`: storing what another runner is said to have seen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from redproof.languages.python.stamps.locator import Locator
from redproof.model.errors import RedproofError
from redproof.model.events import TestOutcome, TestsRan
from redproof.model.observation import Outcome
from redproof.model.runs import Receipt
from redproof.model.test_ids import could_mean, function_of, split_case, words_of
from redproof.runners.junit.parse_xml import read_report
from redproof.runners.pytest.parse_output import Reported, RunnerReport
from redproof.system.text import read_text
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.recorder import Recorder, open_recorder
from redproof.workflows.runs.resolve_id import Spelled

Claim = Literal["passed", "failed"]
_LARGEST_REPORT = 128 << 20


class Claimed(NamedTuple):
    given: str
    spelled: Spelled
    outcome: Outcome
    message: str = ""


def record(
    repo: Path,
    run: str | None,
    claim: Claim,
    tests: Sequence[str],
    links: Sequence[str] = (),
    command: str | None = None,
    report_file: str | None = None,
) -> Receipt:
    if not all(test.strip() for test in tests):
        raise RedproofError("usage", "--test is empty", "Give a test's id, such as tests/test_x.py::test_y.")
    label = f"--runner-report {report_file}"
    text = None if report_file is None else read_text(report_file, "--runner-report", _LARGEST_REPORT)
    read = None if text is None else read_report(text, label)
    with open_recorder(repo, run) as desk:
        report = _Report(desk, read, label)
        claimed = [own for given in dict.fromkeys(map(str.strip, tests)) for own in report.weigh(given, claim)]
        claimed = list({(own.spelled.id, own.spelled.doubt): own for own in claimed}.values())
        named = {own.given: function_of(own.spelled.id) for own in claimed if not own.spelled.doubt}
        known = {given: test for given, test in named.items() if desk.spelling.of_report(given).doubt == "bare"}
        outcomes = tuple(_outcome(desk, own) for own in claimed)
        ran = TestsRan(evidence="reported", code=desk.code, outcomes=outcomes, command=command)
        warnings = [*report.warnings, *_warnings(desk, claimed)]
        return desk.store([*links_from(links, desk.spec, desk.spelling, known), ran], warnings)


def _outcome(desk: Recorder, claimed: Claimed) -> TestOutcome:
    test, doubt, _ = claimed.spelled
    path, _, name = function_of(test).partition("::")
    return TestOutcome(
        test=test,
        outcome=claimed.outcome,
        given=None if claimed.given in (test, function_of(test)) else claimed.given,
        doubt=doubt,
        stamp=None if doubt else desk.files.stamp(path, name),
        message=claimed.message.partition("\n")[0][:300] or None,
    )


def _warnings(desk: Recorder, claimed: Sequence[Claimed]) -> Iterator[str]:
    locator = Locator(desk.files, desk.head)
    for _, spelled, _, _ in claimed:
        if problem := locator.problem_of_id(spelled):
            yield f"{spelled.id} proves nothing as it stands ({problem[1]})."


class _Report:
    """A runner's report, which can give a bare name its full id, and can gainsay a claim."""

    def __init__(self, desk: Recorder, report: RunnerReport | None, label: str) -> None:
        self.spelling, self.label = desk.spelling, label
        lines, self.totals = report or RunnerReport([])
        is_empty = report is not None and not lines
        self.warnings = [f"{label} names no test. Use pytest's -rA, -v or --junitxml."] * is_empty
        self._files = [line for line in lines if line.id.endswith(".py") and "::" not in line.id]
        self._by_name: dict[str, list[Reported]] = defaultdict(list)
        for line in lines:
            self._by_name[words_of(line.id)[-1]].append(line)

    def weigh(self, given: str, claim: Claim) -> list[Claimed]:
        """What to record for one `--test`: itself or, where the report has cases of it, each with its own outcome."""
        spelled = self.spelling.of_report(given)
        functions = self._functions_meant(spelled)
        if not functions and not spelled.doubt and (fact := self._against_unnamed(spelled.id, claim)):
            raise self._contradiction(given, claim, fact)
        objections = [_objection(cases, claim) for cases in functions.values()]
        if objections and all(objections):
            raise self._contradiction(given, claim, objections[0])
        if len(functions) != 1:
            if self._by_name and not functions:
                self.warnings.append(f"{self.label} does not mention {given}.")
            return [Claimed(given, spelled, claim)]
        (function, cases), asked = functions.popitem(), split_case(spelled.id)[1]
        full = function if spelled.doubt == "bare" and function.doubt != "bare" else spelled
        stem = function_of(full.id)
        if all(line.outcome is None for line in cases.values()):  # only listed: the claim is all that is known
            return [Claimed(given, full._replace(id=stem + asked), claim)]
        return [
            Claimed(given, full._replace(id=stem + case), line.outcome, line.message)
            for case, line in cases.items()
            if line.outcome
        ]

    def _against_unnamed(self, test: str, claim: Claim) -> str:
        """What the report says of a test that it does not name."""
        path, _, name = function_of(test).partition("::")
        for file in self._files:
            if name and self._could_be(self.spelling.of_report(f"{file.id}::{name}"), f"{path}::{name}"):
                return "was skipped" if file.outcome == "skipped" else "could not be collected"
        if self.totals is None or claim in self.totals or (claim == "passed" and "xpassed" in self.totals):
            return ""
        return f"cannot have {claim}, as no test did"

    def _could_be(self, own: Spelled, function: str) -> bool:
        """A path that the tree lacks started in some other folder: where pytest ran, or a container's."""
        if own.doubt or own.id.partition("::")[0] not in self.spelling.tree:
            return could_mean(own.id, function)
        return own.id == function

    def _functions_meant(self, spelled: Spelled) -> dict[Spelled, dict[str, Reported]]:
        """The report's test functions that an id could mean, each with its cases."""
        function, asked = split_case(spelled.id)
        found: dict[Spelled, dict[str, Reported]] = defaultdict(dict)
        for line in self._by_name.get(words_of(function)[-1], ()):
            stem, case = split_case(line.id)
            own = self.spelling.of_report(stem)
            fits = self._could_be(own, function) or self._could_be(spelled._replace(id=function), own.id)
            if fits and asked in ("", case):
                earlier = found[own].get(case)
                found[own][case] = max(earlier or line, line, key=_gravity)
        exact = Spelled(function)
        return {exact: found[exact]} if exact in found else dict(found)

    def _contradiction(self, given: str, claim: Claim, fact: str) -> RedproofError:
        message = f"--{claim} contradicts {self.label}, in which {given} {fact}"
        return RedproofError("contradiction", message, "Nothing was recorded. Pass the flag and report of one run.")


def _gravity(line: Reported) -> tuple[bool, bool, bool, bool]:
    """A test can have several lines: passed, and an error at teardown; or one with its message and one without."""
    is_error = line.outcome not in (None, "passed", "failed", "skipped")
    return is_error, line.outcome == "failed", line.outcome is not None, bool(line.message)


def _objection(cases: dict[str, Reported], claim: Claim) -> str:
    outcomes = {line.outcome for line in cases.values()} - {None}
    if claim == "failed":
        fits = not outcomes or not outcomes.isdisjoint({"failed", "missing_api"})
    else:
        fits = not outcomes or outcomes - {"skipped"} == {"passed"}
    if fits:
        return ""
    if outcomes - {"passed", "failed", "missing_api", "skipped"}:
        return "had an error, which is neither red nor green"
    return "was skipped" if outcomes == {"skipped"} else "passed" if claim == "failed" else "failed"
