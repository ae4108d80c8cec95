"""Refactor claims, waivers, and the settings and flags that decide what blocks."""

import pytest

from support.parcels import BASE, FIX, IS_HEAVY, OLD_TESTS, UNTESTED_FIX, module
from support.scenarios import Scenario, files_of
from support.static_check import read

SAME = {"post/weight.py": "def is_heavy(kilos):\n    return 20 < kilos\n"}
AT_THE_LIMIT = {"tests/test_edge.py": module("def test_edge():\n    assert not is_heavy(20)\n")}


def test_a_refactor_holds(project):
    trace = project.change(BASE, SAME, "perf(weight): turn it round").check()
    assert (trace["verdict"], trace["refactor"]["claimed"], trace["refactor"]["holds"]) == ("proven", "commits", True)


def test_an_unclaimed_refactor_is_pointed_out(project):
    trace = project.change(BASE, SAME).check()
    [risk] = [risk for risk in trace["risks"] if risk["blocking"]]
    assert (trace["verdict"], risk["kind"]) == ("unproven", "no_witness")
    assert "--refactor" in risk["hint"]


def test_a_refactor_that_breaks_a_base_test_fails_even_with_that_test_deleted(project):
    trace = project.change(BASE | AT_THE_LIMIT, FIX | {"tests/test_edge.py": None}).check("--refactor", "--repeat", "2")
    assert (trace["verdict"], trace.risks("refactor_unproven")) == ("unproven", ["tests/test_edge.py::test_edge"])


def test_only_the_bases_tests_vouch_for_a_refactor(project):
    project.change(BASE | {"tests/test_weight.py": ""}, SAME | {"tests/test_weight.py": OLD_TESTS})
    trace = project.check("--refactor")
    assert (trace["verdict"], trace.risks("refactor_unproven"), trace.risks("no_witness")) == (
        "unproven",
        [IS_HEAVY],
        [],
    )


def test_a_witness_proves_a_change_that_was_called_a_refactor(project):
    trace = project.change(BASE, FIX).check("--refactor")
    assert trace["verdict"] == "proven"
    assert trace.test("test_limit")["result"] == "witness"


def test_extracting_a_helper_and_moving_a_function_is_a_refactor(project):
    head = {
        "post/rules.py": "LIMIT = 20\ndef _over(n):\n    return n > LIMIT\n"
        "def is_heavy(kilos):\n    return _over(kilos)\n",
        "post/weight.py": "from post.rules import is_heavy\n",
    }
    trace = project.change(BASE, head).check("--refactor")
    assert (trace["verdict"], trace.blocking) == ("proven", set())


def refactored(old, new, objections, test="assert it.f() == 3"):
    test = f"import post.it as it\ndef test_it():\n    {test}\n"
    return Scenario(old, new, test, objections, test)


THREE = "def f():\n    return 3\n"
BOX = "class Box{}:\n    def size(self):\n        return 3\ndef f():\n    return Box().size()\n"
SHAPE = "import abc\nclass Shape(abc.ABC):\n    {}\n    def size(self):\n        {}\n" + BOX.format("(Shape)")
UNREAD = THREE + "def g():\n    return MOST\nMOST = "
REFACTORS = {
    "value_that_a_test_reads": refactored("N = 3\ndef f():\n    return N\n", "N = 1 + 2\ndef f():\n    return N\n", []),
    "value_that_no_test_reads": refactored(UNREAD + "5\n", UNREAD + "9\n", ["<module>"]),
    "abstract_method": refactored(BOX.format(""), SHAPE.format("@abc.abstractmethod", "..."), []),
    "method_left_to_heirs": refactored(BOX.format(""), SHAPE.format("", "raise NotImplementedError"), []),
    "method_with_a_body": refactored(BOX.format(""), SHAPE.format("@abc.abstractmethod", "return 1"), ["Shape.size"]),
    "tested_function_removed": Scenario(
        THREE, "", None, ["test_it"], "import post.it as it\ndef test_it():\n    assert it.f() == 3\n"
    ),
}


@pytest.fixture(scope="module")
def objections(new_project):
    return new_project().change(*files_of(REFACTORS)).check("--refactor", "--repeat", "2").risks("refactor_unproven")


@pytest.mark.parametrize("name", REFACTORS)
def test_what_stands_against_a_refactor(objections, name):
    own = [subject.partition("::")[2] for subject in objections if f"{name}.py::" in subject]
    assert own == REFACTORS[name].expected


def test_a_new_conftest_does_not_vouch_for_a_refactor(project):
    head = {
        "post/weight.py": "import os\ndef is_heavy(kilos):\n    return kilos > int(os.environ.get('LIMIT', 0))\n",
        "tests/conftest.py": "import os\nos.environ['LIMIT'] = '20'\n",
    }
    trace = project.change(BASE | AT_THE_LIMIT, head).check("--refactor", "--repeat", "2")
    assert "tests/test_edge.py::test_edge" in trace.risks("refactor_unproven")


@pytest.mark.parametrize(
    ("code", "docs", "claimed"),
    [
        ("refactor: a", "docs: b", True),
        ("style(x): a", "Explain", True),
        ("fix: a", "refactor: b", False),
        ("refactor!: a", "docs: b", False),
        ("refactor: a\n\nBREAKING CHANGE: yes", "docs: b", False),
        ("Refactor the weights", "docs: b", True),
        ("Turn it round", "Clean up", False),
    ],
)
def test_only_commits_that_need_a_witness_make_the_claim(project, code, docs, claimed):
    project.commit(BASE, tag="old").commit(SAME, code).commit({"README.md": "Post\n"}, docs, tag="new")
    assert bool(read(project)["refactor"]) == claimed


def test_uncommitted_code_is_not_covered_by_a_commits_claim(project):
    project.change(BASE, SAME, "refactor: a").write(UNTESTED_FIX)
    assert read(project, "old")["refactor"] is None


WAIVED = "Fix the limit\n\nRedproof-Allow: no_witness needs the real scales"


def test_a_waiver_is_shown_with_its_reason(project):
    project.change(BASE, UNTESTED_FIX, WAIVED)
    done = project.run("check", "old..new", "--quick", "--python", project.python)
    assert (done.returncode, done.stdout.split()[0]) == (0, "UNCHECKED")
    assert "needs the real scales" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("settings", "message", "problem"),
    [
        ("waivers = false", WAIVED, "the base's settings forbid waivers"),
        ("", "Fix\n\nRedproof-Allow: no_witness", "it gives no reason"),
        ("", "Fix\n\nRedproof-Allow: no_witnes a typo", "'no_witnes' is no kind of risk"),
        ("", "Fix\n\nRedproof-Allow: test_fails another kind", None),  # a valid waiver, of a risk that is not there
    ],
)
def test_waivers_that_do_not_count(project, settings, message, problem):
    project.change(BASE | {"redproof.toml": settings}, UNTESTED_FIX | {"redproof.toml": ""}, message)
    trace = project.check("--quick")
    assert (trace["verdict"], trace.blocking) == ("unproven", {"no_witness"})
    assert not any(risk["waiver"] for risk in trace["risks"])
    note = f"The Redproof-Allow trailer of {project.git('rev-parse', 'new')[:8]} does not count: {problem}."
    assert [note for note in trace["notes"] if "Redproof-Allow" in note] == ([note] if problem else [])
    assert [waiver["kind"] for waiver in trace["waivers"]] == ([] if problem else ["test_fails"])


def test_a_waiver_before_the_base_does_not_count(project):
    project.commit(BASE, WAIVED, tag="old").commit(UNTESTED_FIX, tag="new")
    assert project.check("--quick")["verdict"] == "unproven"


def test_a_waiver_that_names_a_test_accepts_only_that_one(project):
    tests = module("def test_a():\n    assert is_heavy(1)\ndef test_b():\n    assert is_heavy(2)\n")
    project.change(BASE, {"tests/test_two.py": tests}, "Test\n\nRedproof-Allow: test_fails test_a is known")
    trace = project.check("--repeat", "2")
    assert [risk["subject"] for risk in trace["risks"] if risk["blocking"]] == ["tests/test_two.py::test_b"]


@pytest.mark.parametrize(
    ("flags", "verdict"), [([], "unchecked"), (["--fail-on", "no_witness"], "unproven")], ids=["setting", "flag wins"]
)
def test_allowing_a_kind(project, flags, verdict):
    project.change(BASE | {"pyproject.toml": '[tool.redproof]\nallow = ["no_witness"]\n'}, UNTESTED_FIX)
    assert project.check("--quick", *flags)["verdict"] == verdict


def test_a_flag_allows_what_the_settings_block(project):
    project.change({"post/weight.py": "", "redproof.toml": 'fail-on = ["change_untested"]\n'}, UNTESTED_FIX)
    assert project.check("--static")["verdict"] == "unproven"
    assert project.check("--static", "--allow", "change_untested,blast_radius")["verdict"] == "unchecked"


@pytest.mark.parametrize("setting", ['ignore-paths = ["post"]', 'test-paths = ["post", "tests"]'])
def test_a_change_cannot_hide_itself(project, setting):
    trace = read(project.change(BASE, UNTESTED_FIX | {"pyproject.toml": f"[tool.redproof]\n{setting}\n"}))
    assert trace.change(IS_HEAVY)["status"] == "reached"
    assert any("settings" in note for note in trace["notes"])
