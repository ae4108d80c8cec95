"""What each changed definition rests on, and the unchanged tests that reach it."""

import pytest

from support.parcels import BASE, CAUGHT, FIX, IS_HEAVY, UNTESTED_FIX, module
from support.scenarios import Scenario, files_of


def checking(*lines):
    return "import subprocess, sys\nimport post.it as it\ndef test_it():\n" + "".join(f"    {x}\n" for x in lines)


def edit(source, test, expected, old_test=None):
    """NUMBER goes from 1 to 2. `expected` has the status of each change."""
    return Scenario(source.replace("NUMBER", "1"), source.replace("NUMBER", "2"), test, expected, old_test)


F, G = "def f():\n    return NUMBER\n", "def g():\n    return NUMBER\n"
IN_A_CHILD = "subprocess.check_output([sys.executable, '-c', 'import post.it as it; print(it.f(), it.g())'])"
SCENARIOS = {
    "one_of_two": edit(F + G, checking("it.g()", "assert it.f() == 2"), {"f": "pinned", "g": "exercised"}),
    "both": edit(F + G, checking("assert it.f() + it.g() == 4"), {"f": "pinned", "g": "pinned"}),
    "either": edit(F + G, checking("assert max(it.f(), it.g()) == 2"), {"f": "exercised", "g": "exercised"}),
    "cancelling": edit(F + G, checking("assert it.f() == it.g()"), {"f": "pinned", "g": "pinned"}),
    "never_run": edit(F + G, checking("assert it.f() == 2 or it.g()"), {"f": "exercised", "g": "unreached"}),
    "in_a_child": edit(F + G, checking(f"assert {IN_A_CHILD}[:1] == b'2'"), {"f": "pinned", "g": "exercised"}),
    "method": edit(
        "class A:\n    def f(self):\n        return NUMBER\n", checking("assert it.A().f() == 2"), {"A.f": "pinned"}
    ),
    "closure": edit("def f():\n    return lambda: NUMBER\nh = f()\n", checking("assert it.h() == 2"), {"f": "pinned"}),
    "constant_beside_a_function": edit(
        "N = NUMBER\n" + F, checking("assert it.N and it.f() == 2"), {"<module>": "exercised", "f": "pinned"}
    ),
    "class_attribute": edit("class A:\n    n = NUMBER\n", checking("assert it.A.n == 2"), {"A": "pinned"}),
    "default": edit("def f(n=NUMBER):\n    return n\n", checking("assert it.f() == 2"), {"f": "pinned"}),
    "default_overridden": edit("def f(n=NUMBER):\n    return n\n", checking("assert it.f(5) == 5"), {"f": "exercised"}),
    "decorator": edit(
        "def times(n):\n    return lambda f: lambda: n * f()\n@times(NUMBER)\ndef f():\n    return 3\n",
        checking("assert it.f() == 6"),
        {"f": "pinned"},
    ),
    "mocked": edit(F, checking("it.f = lambda: 2", "assert it.f() == 2"), {"f": "unreached"}),
    "new_helper": Scenario(
        "def f():\n    return 1\n",
        "def twice(n):\n    return n + n\ndef log():\n    print('x')\ndef f():\n    log()\n    return twice(1)\n",
        checking("assert it.f() == 2"),
        {"f": "pinned", "twice": "pinned", "log": "exercised"},
    ),
    "rewritten_without_its_helper": Scenario(
        "def _one():\n    return 1\ndef f():\n    return _one()\n",
        "def f():\n    return 3 - 2\n",
        checking("assert it.f() == 1"),
        {"f": "exercised"},
    ),
    "branches": Scenario(
        "def f(n):\n    return 1\n",
        """
        def f(n):
            if n < 0:
                raise ValueError(
                    n
                )
            try:
                total = sum(
                    [n, n]
                )
            except TypeError:
                total = 0
            return total
        """,
        checking("assert it.f(1) == 2"),
        {"f": "pinned"},
    ),
}


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(*files_of(SCENARIOS)).check("--repeat", "2")


@pytest.mark.parametrize("name", SCENARIOS)
def test_status(trace, name):
    own = [row for row in trace["changes"] if row["id"].startswith(f"post/{name}.py::")]
    assert {row["id"].partition("::")[2]: row["status"] for row in own} == SCENARIOS[name].expected


def test_changed_lines_that_no_test_ran(trace):
    assert set(trace.change("post/branches.py::f")["unrun_lines"]) - {10} == {3, 11}
    assert trace.change("post/in_a_child.py::g")["unrun_lines"] == []


def test_loose_changes_are_reported_and_do_not_block(trace):
    assert "post/one_of_two.py::g" in trace.risks("change_unpinned")
    assert "post/never_run.py::g" in trace.risks("change_untested")
    assert trace["verdict"] == "proven"


def test_of_two_data_files_only_the_checked_one_is_pinned(project):
    reader = "import pathlib\ndef rate(name):\n    return pathlib.Path(__file__).with_name(name + '.csv').read_text()\n"
    test = "from post.rates import rate\ndef test_rate():\n    assert rate('sea') and rate('air') == '2'\n"
    files = ("post/air.csv", "post/sea.csv")
    base = BASE | dict.fromkeys(files, "1") | {"post/rates.py": reader}
    trace = project.change(base, dict.fromkeys(files, "2") | {"tests/test_rates.py": test}).check("--repeat", "2")
    assert [trace.change(file)["status"] for file in files] == ["pinned", "exercised"]


UNCHANGED = {
    "pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n",
    "post/van.py": "from .weight import is_heavy\n"
    "def by_bike(n):\n    return not is_heavy(n)\ndef honk():\n    return 1\n",
    "tests/test_bike.py": "from post.van import by_bike\ndef test_regresses():\n    assert by_bike(20)\n",
    "tests/test_horn.py": "from post.van import honk\ndef test_no_longer_imports():\n    assert honk()\n",
    "tests/test_stranger.py": "def test_stranger():\n    assert False\n",
    "tests/test_more.py": module("""
        import os

        def test_committed_first():
            assert is_heavy(20)

        def test_was_failing():
            assert is_heavy(1)

        @pytest.mark.slow
        def test_deselected():
            assert not is_heavy(20)

        def test_fails_once():
            mark = os.path.join(os.environ["MARKS"], "failed")
            if is_heavy(20) and not os.path.exists(mark):
                open(mark, "w").close()
                assert False
    """),
}


@pytest.fixture(scope="module")
def related(new_project):
    head = UNTESTED_FIX | {"post/van.py": UNCHANGED["post/van.py"].partition("def honk")[0]}
    return new_project().change(BASE | UNCHANGED, head).check()


def test_an_unchanged_test_can_be_a_witness(related):
    assert (related.outcome("test_committed_first"), related.test("test_committed_first")["edit"]) == (
        CAUGHT,
        "unchanged",
    )


def test_regressions_are_steady_failures_that_passed_before(related):
    assert {name.partition("::")[2] for name in related.risks("test_fails")} == {
        "test_regresses",
        "test_no_longer_imports",
    }
    assert related.outcome("test_was_failing") == "already_failing"


def test_what_the_project_deselects_is_not_run_and_a_test_without_a_link_is(related):
    ran = {row["id"].partition("::")[2] for row in related["tests"] if row["result"] != "not_run"}
    assert ran & {"test_deselected", "test_stranger"} == {"test_stranger"}


def test_what_was_not_run_is_counted_and_not_passed_off_as_run(project):
    trace = project.change(BASE, UNTESTED_FIX).check("--related", "0")
    row = trace.change(IS_HEAVY)
    assert (row["status"], row["tests_run"], row["tests_not_run"], trace["related_not_run"]) == ("reached", 0, 1, 1)


def test_quick_runs_only_the_changed_tests(project):
    trace = project.change(BASE | UNCHANGED, FIX).check("--quick")
    assert [row["id"] for row in trace["tests"]] == ["tests/test_weight.py::test_limit"]
    assert trace.change(IS_HEAVY)["status"] == "exercised"


BREAKAGES = {
    "module removed": {"post/weight.py": None},
    "import of something absent": {"post/weight.py": "from post.gone import nothing\n" + BASE["post/weight.py"]},
    "needed import removed": {"post/__init__.py": "def unit():\n    return os.sep\n"},
    "syntax error": {"post/weight.py": "def is_heavy(:\n"},
}


@pytest.mark.parametrize("name", BREAKAGES)
def test_a_routine_looking_change_that_breaks_a_test_blocks(project, name):
    base = BASE | {"post/__init__.py": "import os\ndef unit():\n    return os.sep\n"}
    base |= {"tests/test_unit.py": "from post import unit\ndef test_unit():\n    assert unit()\n"}
    trace = project.change(base, BREAKAGES[name]).check("--repeat", "2")
    assert trace["verdict"] == "unproven"
    assert "test_fails" in trace.blocking
