"""Which test a recorded id means."""

import contextlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redproof.git.history import resolve
from redproof.git.repository import open_repository
from redproof.git.tree import working_tree
from redproof.model.test_ids import split_case
from redproof.workflows.runs import record_command as reporting
from redproof.workflows.runs.resolve_id import IdResolver, ResolvedId
from redproof.workflows.runs.vague_ids import could_mean

from support.parcels import FIX, LIMIT
from support.recorded_runs import ANVIL, Run, outcomes, seeded

TEST = "def test_y():\n    assert 1\n"
METHOD = "    def test_y(self):\n        assert 1\n"
CLASS = "class TestA:\n" + METHOD

# A file's content, the name that is recorded in it, and where that is found to be.
SOURCES = {
    "function": (TEST, "test_y", "located"),
    "async": ("async " + TEST, "test_y", "located"),
    "under_try": ("try:\n" + METHOD + "finally:\n    pass\n", "test_y", "located"),
    "nested_class": ("class TestA:\n  class TestB:\n" + METHOD, "TestA::TestB::test_y", "located"),
    "unittest": ("import unittest\nclass Checks(unittest.TestCase):\n" + METHOD, "Checks::test_y", "located"),
    "switched_on": ("class Checks:\n    __test__ = True\n" + METHOD, "Checks::test_y", "located"),
    "other_class": (CLASS, "TestB::test_y", "unlocated"),
    "method_as_function": (CLASS, "test_y", "unlocated"),
    "helper_class": ("class Helper(object):\n" + METHOD, "Helper::test_y", "unlocated"),
    "helper_of_helper": ("class A: ...\nclass B(A):\n" + METHOD, "B::test_y", "unlocated"),
    "constructor": (CLASS + "    def __init__(self): ...\n", "TestA::test_y", "unlocated"),
    "inherited_constructor": (
        "class A:\n  def __init__(s): ...\nclass TestA(A):\n" + METHOD,
        "TestA::test_y",
        "unlocated",
    ),
    "dataclass": ("@dataclass\n" + CLASS, "TestA::test_y", "unlocated"),
    "class_off": (CLASS + "    __test__ = False\n", "TestA::test_y", "unlocated"),
    "base_off": ("class A:\n    __test__ = False\nclass TestA(A):\n" + METHOD, "TestA::test_y", "unlocated"),
    "function_off": (TEST + "test_y.__test__ = False\n", "test_y", "unlocated"),
    "module_off": ("__test__ = False\n" + TEST, "test_y", "unlocated"),
    "fixture": ("@pytest.fixture(scope='module')\n" + TEST, "test_y", "unlocated"),
    "main_guard": ("if __name__ == '__main__':\n" + METHOD, "test_y", "unlocated"),
    "local_function": ("def make():\n" + METHOD, "test_y", "unlocated"),
    "unbound": (TEST + "del test_y\n", "test_y", "unlocated"),
    "helper": (TEST + "def build(): ...\n", "build", "unlocated"),
    "in_a_string": (f"'''\n{TEST}'''\n", "test_y", "unlocated"),
    "inherited": (CLASS + "class TestB(TestA): ...\n", "TestB::test_y", "unlocated"),
    "twice": (TEST + TEST, "test_y", "ambiguous"),
    "class_twice": (CLASS + "class TestA: ...\n", "TestA::test_y", "ambiguous"),
    "rebound": (TEST + "test_y = None\n", "test_y", "ambiguous"),
    "rebound_with_a_type": (TEST + "test_y: object = None\n", "test_y", "ambiguous"),
    "broken": (TEST + "def (", "test_y", "unparsed"),
}


@pytest.fixture(scope="module")
def located(new_project):
    run = Run(new_project(), {f"tests/test_{name}.py": source for name, (source, _, _) in SOURCES.items()})
    ids = [f"tests/test_{name}.py::{test}" for name, (_, test, _) in SOURCES.items()]
    for claim in ("failed", "passed"):
        run.call(reporting.record, None, claim, ids)
    return run.check()


@pytest.mark.parametrize("name", SOURCES)
def test_only_what_a_runner_collects_can_prove(located, name):
    _, test, location = SOURCES[name]
    row = located.test(f"tests/test_{name}.py::{test}")
    assert (row["location"], row["tdd"]) == (location, "proven" if location == "located" else None)
    assert bool(row["detail"]) == (location != "located")


@pytest.fixture(scope="module")
def spelling(new_project):
    files = ("tests/unit/test_a.py", "api/tests/test_b.py", "loose/tests/test_c.py", "tests/test_d.py")
    project = new_project().commit(dict.fromkeys((*files, "loose/tests/test_d.py"), TEST) | {"api/tox.ini": ""})
    # A second name for the same file is what a filesystem that folds case shows.
    project.write({".gitignore": "Tests/\nTest_A.py\n", "Tests/unit/test_a.py": TEST})
    with contextlib.suppress(FileExistsError):
        os.link(project.root / "tests/unit/test_a.py", project.root / "tests/unit/Test_A.py")
    with open_repository(project.root, project.temporary) as repository:
        yield IdResolver(*working_tree(repository, resolve(repository, "HEAD")))


@seeded
@given(
    start=st.sampled_from(("", "./", ".\\", "other/../")),
    joints=st.tuples(*[st.sampled_from(("/", "//", "\\", "/./", "/x/../"))] * 2),
    case=st.text(max_size=8).map("[{}]".format) | st.just(""),
)
def test_every_spelling_of_a_path_is_one_test_and_its_parameters_stay(spelling, start, joints, case):
    typed = f"{start}tests{joints[0]}unit{joints[1]}test_a.py::test_y{case}"
    assert spelling.resolve_reported(typed) == ResolvedId(f"tests/unit/test_a.py::test_y{case}")


@seeded
@given(st.from_regex(r"(Test[A-Z](\.|::))?test_[a-z]{1,3}", fullmatch=True), st.text(max_size=8))
def test_a_name_without_a_file_is_never_guessed(spelling, name, case):
    assert spelling.resolve_reported(f"{name}[{case}]").doubt == "bare"
    assert split_case(f"t/x.py::{name}[{case}]") == (f"t/x.py::{name}", f"[{case}]")


@seeded
@given(st.integers(0, 3), st.sampled_from((".", "::")))
def test_any_ending_of_an_id_could_mean_it(start, joint):
    vague = joint.join(["pkg", "test_a", "TestA", "test_y"][start:])
    assert could_mean(vague, "pkg/test_a.py::TestA::test_y[1]")
    assert could_mean(vague, "pkg/test_a.py::TestB::test_y") == (start == 3)


@pytest.mark.parametrize(
    "typed, meant, doubt",
    [
        ("tests/test_b.py::test_y", "api/tests/test_b.py::test_y", None),
        ("tests/test_c.py::test_y", "tests/test_c.py::test_y", None),
        ("tests/test_d.py::test_y", "tests/test_d.py::test_y", "ambiguous"),
        ("./tests/test_d.py::test_y", "tests/test_d.py::test_y", None),
        ("tests/unit/Test_A.py::test_y", "tests/unit/test_a.py::test_y", None),
        ("tests.unit.test_a.TestA.test_y", "tests/unit/test_a.py::TestA::test_y", None),
        ("test_y (tests.test_b.TestA.test_y)", "api/tests/test_b.py::TestA::test_y", None),
        ("tests.test_d.test_y", "tests.test_d.test_y", "ambiguous"),
        ("test_c.test_y", "test_c.test_y", "bare"),
    ],
)
def test_the_file_that_an_id_means(spelling, typed, meant, doubt):
    assert spelling.resolve_reported(typed)[:2] == (meant, doubt)


def test_case_is_folded_only_where_the_filesystem_does(spelling):
    folds = (spelling.root / "Tests").samefile(spelling.root / "tests")
    assert spelling.resolve_reported("Tests/unit/test_a.py::test_y").id.startswith("tests/") == folds


def test_an_ambiguous_id_proves_once_it_is_spelled_as_advised(project):
    run = Run(project, {"tests/test_x.py": TEST, "api/tests/test_x.py": TEST})
    run.proof("tests/test_x.py::test_y")
    assert "./tests/test_x.py" in run.check()["criteria"][0]["detail"]
    run.proof("./tests/test_x.py::test_y")
    assert run.status() == "proven"
    run.record("tests/test_x.py::test_y", "failed")
    assert run.tdd("tests/test_x.py::test_y") == "blocked"


def test_a_bare_name_proves_nothing_and_its_later_red_blocks(project):
    run = Run(project)
    run.proof("test_anvil")
    assert run.check()["criteria"][0]["detail"] == "bare id: run with full ids to prove"
    run.proof(ANVIL)
    assert run.status() == "proven"
    run.record("test_anvil", "failed", "passed")
    assert (run.tdd(ANVIL), run.status()) == ("blocked", "unknown")


@pytest.mark.parametrize(
    "red_as, tdd",
    [
        ("tests/test_x.py", "blocked"),
        ("tests/test_x.py::TestA", "blocked"),
        ("tests.test_x.TestA", "blocked"),
        ("tests.test_x", "blocked"),
        ("TestA", "blocked"),
        ("test_x", "proven"),
        ("tests/test_weight.py", "proven"),
    ],
)
def test_a_later_red_of_its_class_or_file_blocks_a_test(project, red_as, tdd):
    run = Run(project, {"tests/test_x.py": CLASS})
    run.proof("tests/test_x.py::TestA::test_y")
    run.record(red_as, "failed", criterion=None)
    assert run.tdd("tests/test_x.py::TestA::test_y") == tdd


@pytest.mark.parametrize(
    "other, status",
    [
        ("test_y", "unknown"),
        ("build/test_made.py::test_y", "failing"),
        ("tests/test_x.py::TestB::test_y", "unknown"),
        ("tests/test_x.py::test_typo", "proven"),
    ],
)
def test_a_linked_test_that_cannot_prove_can_still_fail(project, other, status):
    run = Run(project, {"tests/test_x.py": CLASS + "class TestB(TestA): ...\n", "build/test_made.py": TEST})
    run.proof(ANVIL)
    run.record(other, "failed")
    assert run.status() == status
    run.record(other, "passed")
    assert run.status() == "proven"


def test_a_bare_red_is_answered_by_a_later_run_of_what_it_could_mean(project):
    run = Run(project)
    run.write(FIX)
    run.record("test_limit", "failed")
    run.proof(LIMIT)
    assert run.status() == "proven"
    run.record("test_limit", "failed")
    assert (run.status(), run.status(depth="quick")) == ("unknown", "proven")


def test_the_projects_naming_rules_hold(project):
    rules = "[pytest]\npython_files = check_*.py\npython_functions = should_\n"
    run = Run(project, {"pytest.ini": rules, "tests/check_x.py": TEST + "def should_y(): ...\n"})
    run.call(reporting.record, None, "passed", ["tests/check_x.py::should_y", "tests/check_x.py::test_y", ANVIL])
    assert [row["location"] for row in run.check()["tests"]] == ["located", "unlocated", "unlocated"]


def test_removed_ignored_and_untracked_tests(project):
    run = Run(project)
    project.commit({"tests/test_brief.py": TEST})
    run.write({"tests/test_new.py": TEST, "build/test_made.py": TEST})
    for test in (ANVIL, "tests/test_brief.py::test_y", "tests/test_new.py::test_y", "build/test_made.py::test_y"):
        run.proof(test)
    project.sh("git rm -q tests/test_brief.py && git commit -qm Drop")
    run.write({"tests/test_weight.py": ""})
    trace = run.check()
    assert {row["id"].partition("::")[0]: row["location"] for row in trace["tests"]} == {
        "tests/test_weight.py": "deleted",
        "tests/test_brief.py": "deleted",
        "tests/test_new.py": "located",
        "build/test_made.py": "ignored",
    }
    assert (trace["verdict"], trace.risks("untracked_test")) == ("proven", ["tests/test_new.py"])
    at_commit = run.check(range="old..HEAD").test("tests/test_new.py::test_y")
    assert (at_commit["location"], at_commit["tdd"]) == ("ignored", None)


def test_inherited_tests_and_doctests_are_located_once_seen(project):
    doctest = 'def double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n {} 2\n'
    base = "from post.sums import double\nclass Base:\n    def test_y(self):\n        assert double(3) == 6\n"
    heir = "from base import Base\nclass TestHeir(Base): ...\n"
    run = Run(project, {"post/sums.py": doctest.format("-"), "tests/base.py": base, "tests/test_x.py": heir})
    run.write({"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
    ids = ("post/sums.py::post.sums.double", "tests/test_x.py::TestHeir::test_y")
    run.test(link=ids[0])
    run.write({"post/sums.py": doctest.format("*")})
    run.test()
    trace = run.check()
    assert [(trace.test(test)["tdd"], outcomes(trace, test)) for test in ids] == [("proven", ["failed", "passed"])] * 2
    assert run.status(depth="quick") == "proven"
    run.write({"tests/base.py": base.replace("== 6", ""), "post/sums.py": doctest.format("*").replace("4", "5")})
    assert [run.tdd(test) for test in ids] == ["stale", "stale"]
