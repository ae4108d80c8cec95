"""The contract that every runner must pass: what each way of passing and failing is taken for.

The scenarios here name no language. A runner called NAME plays them in tests/runners/NAME/contract_samples.py, whose
`SAMPLES` is a `ContractSamples`.
"""

import importlib
from pathlib import Path

import pytest

from redproof.model.test_ids import TestId
from redproof.runners.registry import RUNNERS

from support.runner_contract import assert_every_inconclusive_test_says_what_to_do

# A test that plays a scenario passes on the new code, unless the scenario says otherwise.
# One check runs them all, so none may upset another.
OUTCOMES = {
    "assertion": "witness assertion base",
    "crash": "witness crash base",
    "assertion with an odd id": "witness assertion base",
    "assertion after much binary output": "witness assertion base",
    "assertion that leaves a child running": "witness assertion base",
    "pass": "passes_on_both",
    "pass that prints a failure": "passes_on_both",
    "fails on both": "fails_on_new",
    "fails only on new": "fails_on_new",
    "process exits only on new": "fails_on_new",
    "set-up fails only on new": "fails_on_new",
    "set-up fails on old": "inconclusive setup_error",
    "clean-up fails on old": "inconclusive teardown_error",
    "skipped on old": "inconclusive skipped",
    "fails on old, skipped on new": "inconclusive skipped",
    "process exits on old": "inconclusive crashed",
    "process is killed on old": "inconclusive crashed",
    "flaky on old": "inconclusive unstable",
    "flaky on new": "inconclusive unstable",
    "needs the test before it": "inconclusive order_dependent",
    "file needs a missing library": "inconclusive collection_error",
    "file fails to load on old": "inconclusive collection_error",
    "process exits while the file loads on old": "inconclusive crashed",
}
HANGS = {
    "hangs on old, ignoring signals": "inconclusive timeout",
    "hangs on new": "fails_on_new",
    "assertion after the hangs": "witness assertion base",
}


@pytest.fixture(scope="module", params=RUNNERS)
def samples(request):
    if not (Path(__file__).parent / request.param / "contract_samples.py").exists():
        pytest.fail(f"a registered runner needs tests/runners/{request.param}/contract_samples.py")
    return importlib.import_module(f"runners.{request.param}.contract_samples").SAMPLES


def check(project, samples, sample, *flags):
    samples.prepare(project.change(sample.base, sample.head))
    return project.check("--quick", *flags)


@pytest.fixture(scope="module")
def trace(new_project, samples):
    return check(new_project(), samples, samples.outcomes)


@pytest.mark.fast
def test_there_is_a_sample_for_each_scenario(samples):
    assert samples.outcomes.tests.keys() == samples.expected(OUTCOMES).keys()
    assert samples.hangs.tests.keys() == samples.expected(HANGS).keys()
    assert samples.new_name.tests.keys() == {"missing name"}


@pytest.mark.fast
def test_no_runner_has_a_witness_where_the_contract_has_none(samples):
    for scenario, outcome in samples.expected(OUTCOMES | HANGS).items():
        assert not outcome.startswith("witness") or (OUTCOMES | HANGS)[scenario].startswith("witness")


def test_outcomes(trace, samples):
    outcomes = {scenario: trace.outcome(test) for scenario, test in samples.outcomes.tests.items()}
    assert outcomes == samples.expected(OUTCOMES)


def test_every_inconclusive_test_says_what_to_do(trace):
    assert_every_inconclusive_test_says_what_to_do(trace)


def test_a_failing_test_blocks_despite_witnesses(trace):
    assert (trace["verdict"], trace.blocking) == ("unproven", {"test_fails"})


def test_a_witness_ran_alone_three_times_a_side(trace, samples):
    attempts = trace.test(samples.outcomes.tests["assertion"])["attempts"]
    alone = sorted((attempt["side"], attempt["outcome"]) for attempt in attempts if attempt["alone"])
    assert alone == [("new", "passed")] * 3 + [("old", "failed")] * 3


def test_a_test_that_passes_on_old_is_settled_at_once(trace, samples):
    assert len(trace.test(samples.outcomes.tests["pass"])["attempts"]) == 2


def test_a_witness_shows_the_line_that_failed(trace, samples):
    witness = samples.outcomes.tests["assertion"]
    failure = trace.test(witness)["failure"]
    assert (failure["path"], failure["source"]) == (
        samples.failing_file or TestId.parse(witness).path,
        samples.failing_line,
    )


def test_a_hang_loses_no_other_result(project, samples):
    trace = check(project, samples, samples.hangs, "--timeout", str(samples.timeout), "--repeat", "2")
    assert {scenario: trace.outcome(test) for scenario, test in samples.hangs.tests.items()} == samples.expected(HANGS)


def test_a_missing_name_is_no_witness(project, samples):
    """A language that has stubs finds that the test passes on them. One that has none cannot tell."""
    trace = check(project, samples, samples.new_name)
    assert trace.outcome(samples.new_name.tests["missing name"]) in ("passes_on_both", "inconclusive missing_api")
    assert trace["verdict"] != "proven"


@pytest.mark.parametrize("sample", ["unparsable_product", "unparsable_test"])
def test_a_syntax_error_is_no_witness(project, samples, sample):
    trace = check(project, samples, getattr(samples, sample))
    assert trace["verdict"] == "inconclusive"
    assert [row["reason"] for row in trace["tests"]] == ["collection_error"]
