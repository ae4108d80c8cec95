"""`record --runner-report`, on what pytest really writes."""

import subprocess

import pytest

from redproof.model.errors import RedproofError
from redproof.runners.pytest.parse_report import read_report

from support.recorded_runs import Run

TESTS = """\
import sys, pytest
def test_green(): print("noise" if "-s" in sys.argv else "FAILED tests/test_x.py::test_green")
def test_red(): assert 0
def test_error(absent): ...
@pytest.mark.parametrize("n", ["a b", "c - d::e"])
def test_cases(n): assert n == "a b"
def test_that_lacks_a_name_and_is_called_something_so_long_that_no_message_fits(): import absent
@pytest.mark.xfail(strict=True)
def test_unexpectedly_green(): ...
class TestA:
    def test_twin(self): ...
class TestB:
    def test_twin(self): print("noise")
"""
OLD_STYLE = """\
import unittest
class TestOld(unittest.TestCase):
    def test_plain(self): ...
    def test_told(self):
        "In words."
    def test_parts(self):
        with self.subTest(n=1): assert 0
"""
FORMS = {
    "summary": "-rA",
    "verbose": "-v",
    "coloured": "-v -rA --color=yes",
    "timed": "-v -s --durations=0 --durations-min=0",
    "junit": "--junitxml=../junit",
}


@pytest.fixture(scope="module")
def run(new_project):
    run = Run(new_project(), {"tests/test_x.py": TESTS, "checks/old.py": OLD_STYLE})
    for name, flags in (FORMS | {"listing": "--collect-only -q"}).items():
        command = [run.project.python, "-m", "pytest", "-p", "no:cacheprovider", *flags.split()]
        output = subprocess.run(command, cwd=run.project.root, env=run.project.env, capture_output=True).stdout
        if name != "junit":
            (run.project.home / name).write_bytes(output)
    return run


def stored(run, test, claim, form):
    receipt = run.record(test, claim, report_file=str(run.project.home / form))
    return [(own.test.removeprefix("tests/test_x.py::"), own.outcome, own.doubt) for own in receipt.events[-1].outcomes]


@pytest.mark.parametrize("form", FORMS)
def test_a_report_names_a_bare_test_only_if_it_holds_one_of_that_name(run, form):
    assert stored(run, "test_green", "passed", form) == [("test_green", "passed", None)]
    assert stored(run, "test_twin", "passed", form) == [("test_twin", "passed", "bare")]
    assert sorted(stored(run, "test_cases", "failed", form)) == [
        ("test_cases[a b]", "passed", None),
        ("test_cases[c - d::e]", "failed", None),
    ]


@pytest.mark.parametrize("form", FORMS)
def test_a_report_that_contradicts_the_flag_is_refused(run, form):
    for test, claim in (("tests/test_x.py::test_red", "passed"), ("test_green", "failed"), ("test_error", "failed")):
        with pytest.raises(RedproofError, match=f"--{claim} contradicts"):
            stored(run, test, claim, form)


def test_a_listing_gives_the_id_and_the_test_says_how_it_was_recorded(run):
    assert stored(run, "test_red", "failed", "listing") == [("test_red", "failed", None)]
    assert "recorded as test_red" in run.project.run("check", "--run", "r", "--static", "-v").stdout


@pytest.mark.parametrize("form", FORMS)
def test_not_every_failure_in_a_report_is_a_red(run, form):
    name = "test_that_lacks_a_name_and_is_called_something_so_long_that_no_message_fits"
    assert stored(run, name, "failed", form) == [(name, "missing_api", None)]
    with pytest.raises(RedproofError, match="was skipped"):
        stored(run, "test_unexpectedly_green", "failed", form)


@pytest.mark.parametrize(
    "message, outcome",
    [
        ("AttributeError: 'Cart' object has no attribute 'total'", "missing_api"),
        ("TypeError: total() takes 1 positional argument but 2 were given", "missing_api"),
        ("AttributeError: 'NoneType' object has no attribute 'total'", "failed"),
        ("assert 'NameError' == ''", "failed"),
    ],
)
def test_a_missing_name_is_told_by_its_message(message, outcome):
    assert read_report(f"FAILED t.py::test_y - {message}".encode(), "report").lines[0].outcome == outcome


def test_a_report_of_unittest(run):
    run.project.sh(f"'{run.project.python}' -B -m unittest -v checks.old 2> ../unittest || true")
    for name, claim, other in (
        ("plain", "passed", "failed"),
        ("told", "passed", "failed"),
        ("parts", "failed", "passed"),
    ):
        assert stored(run, f"test_{name}", claim, "unittest") == [(f"checks/old.py::TestOld::test_{name}", claim, None)]
        with pytest.raises(RedproofError, match="contradicts"):
            stored(run, f"test_{name}", other, "unittest")


@pytest.mark.parametrize(
    "text, claim",
    [
        ("..  [100%]\n2 passed in 0.01s\n", "failed"),
        ("=== no tests ran in 0.01s ===\n", "passed"),
        ("FAILED test_x.py::test_green - assert 0\n", "passed"),
        ("FAILED /app/tests/test_x.py::test_green - assert 0\n", "passed"),
        ("ERROR test_x.py\n", "failed"),
        ("test\tRun pytest\t2025-01-02T03:04:05.678Z tests/test_x.py::test_green FAILED [ 50%]\n", "passed"),
        ("web-1  | tests/test_x.py::test_green\xa0PASSED\n", "failed"),
        ("tests/test_x.py::test_green\n--- live log call ---\nERROR  root:x.py:1 no\nPASSED   [ 50%]\n", "failed"),
        (
            '<testsuite><testcase name="tests.test_x"><skipped message="collection skipped"/></testcase></testsuite>',
            "passed",
        ),
    ],
)
def test_a_contradiction_is_found_however_the_report_was_made(run, text, claim):
    (run.project.home / "made").write_text(text)
    with pytest.raises(RedproofError, match=f"--{claim} contradicts"):
        stored(run, "tests/test_x.py::test_green", claim, "made")


def test_a_report_that_lists_only_failures_does_not_contradict_a_green(run):
    (run.project.home / "quiet").write_text("FAILED tests/test_x.py::test_red - assert 0\n1 failed, 1 passed in 0.1s\n")
    assert stored(run, "tests/test_x.py::test_green", "passed", "quiet") == [("test_green", "passed", None)]


@pytest.mark.parametrize("xml", ['<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>', "<testsuite><testcase"])
def test_xml_that_is_cut_short_or_defines_entities_is_refused(xml):
    with pytest.raises(RedproofError, match="is not JUnit XML"):
        read_report(xml.encode(), "report")


@pytest.mark.fast
@pytest.mark.parametrize(
    "declared, actual",
    [("iso-8859-7", "iso-8859-7"), ("utf-8", "utf-8-sig"), ("utf-8", "utf-16"), ("unknown", "utf-8")],
)
def test_xml_is_read_in_its_declared_encoding_or_else_in_its_likeliest(declared, actual):
    xml = f'<?xml version="1.0" encoding="{declared}"?><testsuite><testcase name="test_λ"/></testsuite>'
    assert [line.id for line in read_report(xml.encode(actual), "report").lines] == ["test_λ"]
