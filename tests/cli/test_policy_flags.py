"""`--strict` and `--report-only`, as flags and as settings."""

import pytest

from redproof.judge.check.policy import BLOCKING_IF_STRICT, apply_policy
from redproof.model.settings import Settings
from redproof.model.trace import Risk

from support.parcels import BASE, UNTESTED_FIX

REPORT_ONLY = {"redproof.toml": "report-only = true"}


@pytest.mark.parametrize("kind", sorted(BLOCKING_IF_STRICT))
def test_strict_blocks_what_is_not_allowed(kind):
    policies = (Settings(), Settings(strict=True), Settings(strict=True, allow=(kind,)))
    risks = [apply_policy([Risk(kind=kind, message="")], settings, [])[0] for settings in policies]
    assert [risk.blocking for risk in risks] == [False, True, False]


@pytest.mark.parametrize(
    ("base", "head", "flags", "code"),
    [
        ({}, {}, ["--report-only"], 0),
        (REPORT_ONLY, {}, [], 0),
        (REPORT_ONLY, {}, ["--no-report-only"], 1),
        ({}, REPORT_ONLY, [], 1),
    ],
)
def test_report_only(project, base, head, flags, code):
    project.change(BASE | base, UNTESTED_FIX | head)
    done = project.run("check", "old..new", "--quick", "--python", project.python, *flags)
    assert (done.returncode, done.stdout.split()[0], "did not block" in done.stdout) == (code, "UNPROVEN", code == 0)


@pytest.mark.parametrize(
    ("setting", "hint"),
    [
        ("budget = 0", '"none"'),
        ("strict = 'yes'", "true or false"),
        ("refactor-patterns = 'x'", "a list"),
        ("refactor-patterns = ['(']", "not a regular expression"),
        ("refactor-patterns = ['x|']", "empty subject"),
    ],
)
def test_a_bad_setting(project, setting, hint):
    error = project.change(BASE, {"redproof.toml": setting}).error("check", "old..new", "--static")
    assert setting.split()[0] in error["message"] and hint in error["hint"]
