"""What a runner supplies to tests/runners/test_runner_contract.py, and a check that its own tests share with it."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SampleChange:
    """Two commits of a small project. `head` holds only the files that differ.

    The project must be one for which redproof chooses this runner.
    """

    base: dict[str, str]
    head: dict[str, str]
    tests: dict[str, str] = field(default_factory=dict)  # the id of the test that plays each scenario


@dataclass(frozen=True)
class ContractSamples:
    """A runner's samples. Unless it says otherwise, each change fixes a bug in a function that exists on both sides."""

    outcomes: SampleChange  # adds a test for each scenario of `OUTCOMES`
    failing_line: str  # the source line at which the scenario "assertion" fails
    hangs: SampleChange  # adds a test for each scenario of `HANGS`, in one file and in that order
    new_name: SampleChange  # adds a function, and a test "missing name" that needs it to exist and checks nothing else
    unparsable_product: SampleChange  # adds one test; the base's product has a syntax error
    unparsable_test: SampleChange  # adds one test, with a syntax error
    # Called with the `Project` once its commits are made. It installs the runner, or skips if a tool is missing.
    prepare: Callable[..., object] = lambda project: None
    # Scenarios whose outcome differs for this runner. None marks one that its tests cannot play; that needs no sample.
    instead: dict[str, str | None] = field(default_factory=dict)
    failing_file: str = ""  # the file of the scenario "assertion", if its id does not start with that
    timeout: int = 2  # seconds that are ample for one test of `hangs`

    def expected(self, outcomes):
        """The contract's `outcomes`, as they hold for this runner."""
        own = {scenario: self.instead.get(scenario, outcome) for scenario, outcome in outcomes.items()}
        return {scenario: outcome for scenario, outcome in own.items() if outcome}


def assert_every_inconclusive_test_says_what_to_do(trace):
    unanswered = [row for row in trace["tests"] if row["result"] == "inconclusive"]
    assert all(row["detail"] and row["hint"] for row in unanswered)
    assert set(trace.risks("test_inconclusive")) == {row["id"] for row in unanswered}
