"""`record --runner-report`, on what pytest really writes."""

import subprocess

import pytest
from recording import Run

from redproof.execute.runner_reports import read_report
from redproof.model.errors import RedproofError

TESTS = """\
import pytest
def test_green(): print("FAILED tests/test_x.py::test_green")
def test_red(): assert 0
def test_error(absent): ...
@pytest.mark.parametrize("n", ["a b", "c - d::e"])
def test_cases(n): assert n == "a b"
class TestA:
    def test_twin(self): ...
class TestB:
    def test_twin(self): ...
"""
FORMS = {"summary": "-rA", "verbose": "-v", "coloured": "-v -rA --color=yes", "junit": "--junitxml=../junit"}


@pytest.fixture(scope="module")
def run(new_project):
    run = Run(new_project(), {"tests/test_x.py": TESTS})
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


def test_a_missing_name_in_a_report_is_no_red():
    (line,) = read_report("FAILED t.py::test_y - ModuleNotFoundError: No module named 'new'", "report")
    assert line.outcome == "missing_api"


@pytest.mark.parametrize("xml", ['<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>', "<testsuite><testcase"])
def test_xml_that_is_cut_short_or_defines_entities_is_refused(xml):
    with pytest.raises(RedproofError, match="is not JUnit XML"):
        read_report(xml, "report")
