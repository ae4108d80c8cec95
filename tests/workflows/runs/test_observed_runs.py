"""`redproof test`."""

import json

import pytest

from support.parcels import LIMIT, NEW_TESTS, OLD_TESTS, RIGHT
from support.projects import make_environment
from support.recorded_runs import ANVIL, Run, outcomes

KINDS = """\
import os, unittest, pytest
from post import weight

@pytest.fixture
def broken(): raise OSError
@pytest.fixture
def messy():
    yield
    raise OSError

def test_passed(): assert 1
def test_failed(): assert weight.is_heavy(20)
def test_failed_by_a_crash(): weight.is_heavy(None)
def test_setup_error(broken): ...
def test_teardown_error(messy): ...
def test_skipped(): pytest.skip()
@pytest.mark.xfail
def test_skipped_as_expected(): assert 0
def test_missing_api(): weight.is_light(1)
def test_missing_api_on_import(): import post.absent
def test_missing_api_parameter(): weight.is_heavy(1, unit="g")
class TestOld(unittest.TestCase):
    def setUp(self): assert 0
    def test_setup_error_of_unittest(self): ...
class TestParts(unittest.TestCase):
    def test_failed_in_a_subtest(self):
        with self.subTest(): assert 0
def test_crashed(): os._exit(7)
"""


def test_each_outcome_is_recorded_as_what_it_is(project):
    run = Run(project, {"tests/test_kinds.py": KINDS})
    assert run.test("tests/test_kinds.py").returncode == 7
    rows = run.check()["tests"]
    assert len(rows) == KINDS.count("def test_")
    for row in rows:
        (entry,) = row["history"]
        assert row["id"].rpartition("::")[2].startswith(f"test_{entry['outcome']}"), row
        assert row["tdd"] == {"failed": "red", "passed": "never_red"}.get(entry["outcome"])


def test_red_then_green_with_pytests_own_output_and_exit(project):
    run = Run(project)
    run.write({"tests/test_weight.py": NEW_TESTS})
    red = run.test("-q", link=LIMIT)
    assert (red.returncode, "1 failed, 1 passed" in red.stdout, run.status()) == (1, True, "failing")
    run.write({"post/weight.py": RIGHT})
    green = project.run("test", "--python", project.python, "--format", "json")
    assert (green.returncode, json.loads(green.stdout)["run"], "2 passed" in green.stderr) == (0, "r", True)
    trace = project.check("--run", "r", "--static", revisions=None)
    assert (trace["verdict"], trace["evidence"]) == ("proven", "observed")
    assert trace.test(LIMIT)["history"][0]["failure"]["source"] == 'assert is_heavy(20), "LIMIT"'
    assert trace["criteria"][0]["changes"] == ["post/weight.py::is_heavy"]


@pytest.mark.parametrize("broken", ["post/__init__.py", "tests/conftest.py"])
def test_a_test_that_cannot_be_collected_is_no_longer_green(project, broken):
    run = Run(project)
    run.proof(ANVIL)
    run.write({broken: "import absent\n"})
    assert run.test().returncode in (2, 4)
    trace = run.check()
    assert (outcomes(trace, ANVIL)[2:], trace["criteria"][0]["status"]) == (["collection_error"], "unknown")


def test_a_test_that_did_not_run_is_not_recorded_as_green(project):
    run = Run(project)
    assert run.test("--setup-only").returncode == 0
    assert run.test("tests/test_weight.py::test_typo").returncode == 4
    trace = run.check()
    assert [(row["id"], outcomes(trace, row["id"])) for row in trace["tests"]] == [
        ("tests/test_weight.py::test_typo", ["not_found"])
    ]


def test_ids_start_at_the_root_wherever_pytest_runs_and_in_however_many_workers(project, tmp_path):
    project.python = make_environment(tmp_path / "environment", "pytest-xdist")
    run = Run(project, {"api/pytest.ini": "", "api/tests/test_weight.py": "def test_anvil(): ...\n"})
    assert run.test("-n1", cwd=project.root / "api").returncode == 0
    assert [(row["id"], row["location"], len(row["history"])) for row in run.check()["tests"]] == [
        (f"api/{ANVIL}", "located", 1)
    ]


def test_an_edit_made_while_pytest_runs_is_not_what_ran(project):
    editing = OLD_TESTS + "    open(__file__, 'a').write('    assert 0\\n')\n"
    run = Run(project, {"tests/test_weight.py": editing}, "## Acceptance criteria\n- Anvils stay heavy (keep).\n")
    assert run.test(link=ANVIL).returncode == 0
    assert run.status() == "unknown"


def test_a_missing_pytest_is_no_test_failure(project, tmp_path):
    project.python = make_environment(tmp_path / "bare")
    done = Run(project).test()
    assert (done.returncode, "could not start pytest" in done.stderr) == (2, True)


def test_a_run_of_another_copy_of_the_changed_code_is_neither_red_nor_green(project):
    run = Run(project, {"tests/test_weight.py": NEW_TESTS})
    project.sh("mkdir src ../installed; git mv post src; git commit -qm Move; cp -r src/post ../installed")
    project.env["PYTHONPATH"] = str(project.home / "installed")
    assert "differs" not in run.test(link=LIMIT).stdout
    run.write({"src/post/weight.py": "def is_heavy(kilos): ...\n", "../installed/post/weight.py": RIGHT})
    done = run.test()
    assert (done.returncode, "differs" in done.stdout) == (0, True)
    assert outcomes(run.check(), LIMIT) == ["failed", "wrong_import"]
