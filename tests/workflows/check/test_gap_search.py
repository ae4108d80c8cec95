"""Which changed lines the tests hold, on real runs. See docs/gaps.md."""

import pytest

from support.parcels import BASE, UNTESTED_FIX, WEAK_FIX, module
from support.scenarios import Scenario, files_of

PREAMBLE = "import os, subprocess, sys\nimport pytest\nimport post.it as it\n"


def checking(*lines, more=""):
    return PREAMBLE + "def test_it():\n" + "".join(f"    {line}\n" for line in lines) + more


def added(source, test, expected):
    """`expected` has the status of each changed statement or, for a weak one, its variant."""
    return Scenario("", source, test, expected)


ONLY_HEAVY = {"tests/test_weight.py": module("def test_anvil():\n    assert is_heavy(50)\n")}
LIMIT = "def f(n):\n    return n >= 10\n"
SUM = "def f(a, b):\n    return a + b\n"
IN_A_CHILD = "subprocess.check_output([sys.executable, '-c', 'import post.it as it; print(it.f(1, 2))'])"
SCENARIOS = {
    "thorough": added(LIMIT, checking("assert [it.f(n) for n in (9, 10)] == [False, True]"), ["held"]),
    "boundary": added(LIMIT, checking("assert it.f(50) and not it.f(1)"), ["return n > 10"]),
    "not_none": added("def f(a):\n    return a.pop()\n", checking("assert it.f([1]) is not None"), ["return object()"]),
    "one_branch_of_three": Scenario(
        "def f(n):\n    if n == 1:\n        return 1\n    if n == 2:\n        return 2\n    return 3\n",
        "def f(n):\n    if n == 1:\n        return 4\n    if n == 2:\n        return 5\n    return 6\n",
        checking("assert it.f(1) == 4 and it.f(2)"),
        ["held", "return 2", "not_run"],
    ),
    "method_with_a_private_name": added(
        "class A(list):\n    def __len__(self):\n        self.__n = super().__len__()\n        return self.__n - 1\n",
        checking("assert len(it.A([1, 2, 3])) == 2"),
        ["held", "held"],
    ),
    "closure_made_on_import": Scenario(
        "def make(n):\n    def f(a):\n        return a\n    return f\nf = make(2)\n",
        "def make(n):\n    def f(a):\n        return a * n\n    return f\nf = make(2)\n",
        checking("assert it.f(2) == 4"),
        ["return a + n"],
    ),
    "same_on_import_and_later": Scenario(
        "def key(n):\n    return n\nTABLE = {key(1): 'a'}\n",
        "def key(n):\n    return -n\nTABLE = {key(1): 'a'}\n",
        checking("assert it.TABLE[it.key(1)] == 'a'"),
        ["return n"],
    ),
    "constant": Scenario("A = 1\nB = 1\n", "A = 2\nB = 2\n", checking("assert it.A == 2"), ["held", "B = 1"]),
    "default": Scenario(
        "def f(n=1):\n    return n\n", "def f(n=2):\n    return n\n", checking("it.f()"), ["def f(n=1):"]
    ),
    "in_a_child": added(SUM, checking(f"assert {IN_A_CHILD} == b'3\\n'"), ["held"]),
    "cached_by_another_test": added(
        "import functools\n@functools.cache\n" + SUM,
        checking("it.f(1, 2)", more="def test_later():\n    assert it.f(1, 2) == 3\n"),
        ["held"],
    ),
    "leaves_state_for_another_test": added(
        "def f(items):\n    items.clear()\n",
        checking("ITEMS.append(1)", "it.f(ITEMS)", more="ITEMS = []\ndef test_later():\n    assert not ITEMS\n"),
        ["held"],
    ),
    "writes_into_the_repository": added(
        SUM,
        checking("open('made', 'x').close()", "it.f(1, 2)", "assert it.f(2, 2) == 4", "os.remove('made')"),
        ["held"],
    ),
    "hangs_or_eats_memory": added(
        "def f(n, s):\n    while n:\n        n -= 1\n        s += s\n    return s\n",
        checking("assert it.f(2, 'a') == 'aaaa'"),
        ["held"] * 4,
    ),
    "exempt": added("def f():\n    return 1  # pragma: no mutate\n", checking("it.f()"), []),
    "harmful": added(
        "import os\ndef f(path, really):\n    if really:\n        os.remove(path)\n",
        checking("it.f(os.environ['MARKS'] + '/precious', False)"),
        ["untried", "not_run"],
    ),
}


@pytest.fixture(scope="module")
def project_with_gaps(new_project):
    project = new_project().change(*files_of(SCENARIOS))
    (project.marks / "precious").touch()
    return project


@pytest.fixture(scope="module")
def trace(project_with_gaps):
    return project_with_gaps.check("--repeat", "2", "--budget", "none")


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_changed_line(trace, name):
    path = f"post/{name}.py"
    variants = {gap["line"]: gap["after"] for gap in trace["gaps"] if gap["path"] == path}
    rows = [row for change in trace["changes"] if change["id"].startswith(path) for row in change["statements"]]
    found = [variants[row["line"]].strip() if row["status"] == "weak" else row["status"] for row in rows]
    assert found == SCENARIOS[name].expected, rows


def test_gaps_are_counted_and_ordered_and_do_not_block(trace):
    held, kinds = trace["held"], [gap["kind"] for gap in trace["gaps"]]
    assert held["lines"] + len(kinds) + held["untried"] == held["of"]
    assert kinds == sorted(kinds, key=["undone", "mutant", "not_run"].index)
    assert set(trace.risks("test_gap")) == {gap["change"] for gap in trace["gaps"]}
    assert trace["verdict"] == "proven"


def test_the_suite_passes_with_the_patches(project_with_gaps, trace):
    project = project_with_gaps
    for number, gap in enumerate(gap for gap in trace["gaps"] if gap["patch"]):
        (project.home / f"{number}.diff").write_text(gap["patch"])
        project.git("apply", f"../{number}.diff")
    project.call(project.python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")


def test_nothing_is_deleted_and_an_added_pragma_is_listed(project_with_gaps, trace):
    assert (project_with_gaps.marks / "precious").exists()
    assert any("pragma: no mutate" in note and "post/exempt.py:2" in note for note in trace["notes"])


def test_a_flaky_red_holds_no_line(project):
    """The test fails on every other run that the variants ask for, whatever the code is."""
    flaky = """
        import os
        from post.weight import is_heavy

        def test_flaky():
            if not is_heavy(1):
                return
            with open(os.environ["MARKS"] + "/runs", "a") as runs:
                runs.write(".")
                assert runs.tell() % 2 == 0
    """
    trace = project.change(BASE | {"tests/test_flaky.py": flaky}, WEAK_FIX).check()
    assert (project.marks / "runs").exists()
    assert [gap["after"].strip() for gap in trace["gaps"]] == ["return True"]


def test_without_the_whole_suite_a_survivor_is_no_gap(project):
    base = BASE | {"tests/test_other.py": "def test_other():\n    pass\n"}
    trace = project.change(base, WEAK_FIX).check("--related", "0", "--repeat", "2")
    assert (trace["gaps"], trace["held"]) == ([], {"lines": 0, "of": 1, "untried": 1})


@pytest.mark.parametrize(("witness", "gaps"), [("", 0), ("def test_limit():\n    assert is_heavy(20)\n", 1)])
def test_skipped_tests_leave_a_line_untried_but_cannot_hide_the_gap_of_a_proven_change(project, witness, gaps):
    skipped = "@pytest.mark.skip\ndef test_light():\n    assert not is_heavy(19)\n"
    base = BASE | ONLY_HEAVY
    trace = project.change(base, UNTESTED_FIX | {"tests/test_new.py": module(skipped + witness)}).check("--repeat", "2")
    assert (len(trace["gaps"]), trace["held"]["untried"]) == (gaps, 1 - gaps)


def test_a_patch_applies_to_a_file_as_windows_saves_it(project):
    files = {"post/weight.py": b"\xef\xbb\xbfdef is_heavy(kilos):\r\n    return kilos >= 20"}
    trace = project.change(BASE, WEAK_FIX | files).check("--repeat", "2", "--strict", "--no-fork")
    (project.home / "gap.diff").write_bytes(trace["gaps"][0]["patch"].encode())
    project.git("apply", "../gap.diff")
    assert (project.root / "post/weight.py").read_bytes().endswith(b":\r\n    return True")
    assert trace.blocking == {"test_gap"}


def test_a_refactor_must_run_each_changed_line(project):
    weight = "def is_heavy(kilos):\n    if kilos > 20:\n        return True\n    return {}\n"
    base = BASE | ONLY_HEAVY | {"post/weight.py": weight.format("False")}
    project.change(base, {"post/weight.py": weight.format("kilos < 0")})
    [risk] = [risk for risk in project.check("--refactor", "--quick")["risks"] if risk["blocking"]]
    assert (risk["kind"], risk["line"]) == ("refactor_unproven", 4)


def test_new_values_are_really_taken_out_before_they_are_called_unpinned(new_project):
    record = "import dataclasses\n@dataclasses.dataclass\nclass Parcel:\n    kilos: int\n"
    field = checking("assert it.Parcel(1, note='x').note == 'x'")
    scenarios = {
        "field": Scenario(record, record + "    note: str = ''\n", field, None),
        "used": Scenario("", "LIMIT = 20\n", checking("assert it.LIMIT"), None),
    }
    trace = new_project().change(*files_of(scenarios)).check("--repeat", "2")
    assert trace.change("post/field.py::Parcel")["status"] == "pinned"
    assert "post/used.py::<module>" not in trace.risks("change_unpinned")
