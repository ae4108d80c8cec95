"""`prove`: one test, two commits, one declared assertion."""

import json

import pytest

from support.parcels import BASE, FIX, LIMIT, NEW_TESTS, RIGHT, UNTESTED_FIX, WRONG, module, moved
from support.projects import validator

EXITS = {"supported": 0, "not_supported": 1, "inconclusive": 2}
TESTS = module("""
    import os, time, unittest

    MARKER = "LIMIT"

    def test_plain():
        assert is_heavy(20), "LIMIT"

    ANNOTATED: str = "LIMIT"

    def test_annotated_message():
        assert is_heavy(20), ANNOTATED

    @pytest.mark.parametrize("why", ["LIMIT"])
    def test_given_message(why):
        assert is_heavy(20), why

    def test_composed_message():
        assert (
            is_heavy(20)
        ), f"{MARKER}: {20} kg"

    @pytest.mark.parametrize("kilos", [20, 50], ids=["at [it] :: x", "far"])
    def test_rows(kilos):
        assert is_heavy(kilos), "LIMIT"

    class Unit(unittest.TestCase):
        def test_message(self):
            self.assertEqual(is_heavy(20), True, "LIMIT")

        def test_operand(self):
            self.assertEqual("LIMIT" * is_heavy(20), "LIMIT")

        def test_subtest(self):
            with self.subTest():
                self.assertTrue(is_heavy(20), msg="LIMIT")

    def test_still_fails():
        assert is_heavy(1), "LIMIT"

    def test_in_the_condition():
        assert "LIMIT" * is_heavy(20) == "LIMIT"

    def test_in_a_nested_helper():
        def check():
            assert is_heavy(20), "LIMIT"
        check()

    @pytest.fixture
    def marked():
        assert is_heavy(20), "LIMIT"

    def test_in_a_fixture(marked):
        assert is_heavy(50)

    def test_crash_in_the_marked_line():
        assert 1 / is_heavy(20), "LIMIT"

    def test_other_assertion_on_old():
        assert is_heavy(20), "OTHER"
        assert is_heavy(50), "LIMIT"

    def test_other_assertion_on_new():
        assert is_heavy(20), "LIMIT"
        assert is_heavy(1)

    def test_clean_up_fails(request):
        request.addfinalizer(lambda: 1 / is_heavy(20))
        assert is_heavy(50), "LIMIT"

    def test_needs_a_new_name():
        from post.zones import zone_of
        assert zone_of("N1"), "LIMIT"

    @pytest.mark.xfail
    def test_xfail():
        assert is_heavy(20), "LIMIT"

    def test_hangs():
        while not is_heavy(20):
            time.sleep(1)
        assert is_heavy(20), "LIMIT"

    def test_dies():
        assert is_heavy(20) or os._exit(0), "LIMIT"

    def test_flaky():
        with open(os.path.join(os.environ["MARKS"], str(is_heavy(20))), "ab", buffering=0) as marks:
            marks.write(b".")
            assert is_heavy(20) or marks.tell() > 1, "LIMIT"

    def test_plugin_fixture(mocker):
        assert is_heavy(20), "LIMIT"
""")
RESULTS = {
    "test_composed_message": "supported",
    "test_annotated_message": "supported",
    "test_given_message[LIMIT]": "supported",
    "test_rows[at [it] :: x]": "supported",
    "Unit::test_message": "supported",
    "Unit::test_subtest": "supported",
    "test_rows[far]": "not_supported old_passes",
    "test_still_fails": "not_supported new_fails",
    "Unit::test_operand": "inconclusive marker_missing",
    "test_in_the_condition": "inconclusive marker_missing",
    "test_in_a_nested_helper": "inconclusive marker_missing",
    "test_in_a_fixture": "inconclusive marker_missing",
    "test_crash_in_the_marked_line": "inconclusive unrelated_failure",
    "test_other_assertion_on_old": "inconclusive unrelated_failure",
    "test_other_assertion_on_new": "inconclusive unrelated_failure",
    "test_clean_up_fails": "inconclusive teardown_error",
    "test_needs_a_new_name": "inconclusive missing_api",
    "test_xfail": "inconclusive skipped",
    "test_hangs": "inconclusive timeout",
    "test_dies": "inconclusive crashed",
    "test_flaky": "inconclusive unstable",
    "test_plugin_fixture": "inconclusive needs_plugin",
}


def arguments(project, output, test=LIMIT):
    refs = ["--before", "old", "--after", "new"]
    return ["prove", *refs, "--test", test, "--expect", "LIMIT", "--python", project.python, "--output", output]


def prove(project, output, test=LIMIT, *more):
    code, report = project.json(*arguments(project, output, test), "--repeat", "2", *more)
    validator("prove").validate(report)
    assert report == json.loads((output / "report.json").read_text())
    assert code == EXITS[report["result"]]
    return report


def result_of(report):
    return " ".join(filter(None, (report["result"], report["reason"])))


@pytest.fixture(scope="module")
def sample(new_project):
    head = {"tests/test_kinds.py": TESTS, "post/zones.py": "def zone_of(code):\n    return code[0]\n"}
    return new_project().change(BASE, UNTESTED_FIX | head)


@pytest.mark.parametrize("name", RESULTS)
def test_result(sample, tmp_path, name):
    timeout = ["--timeout", "2"] * (name == "test_hangs")
    report = prove(sample, tmp_path / "out", f"tests/test_kinds.py::{name}", *timeout)
    assert result_of(report) == RESULTS[name]
    assert report["result"] == "supported" or report["hint"]


def test_the_evidence_can_be_read_without_the_repository(project):
    output = project.change(BASE, FIX).home / "deep/evidence"
    done = project.run(*arguments(project, output))
    assert (done.returncode, done.stdout.split()[0]) == (0, "SUPPORTED")
    report, markdown = json.loads((output / "report.json").read_text()), (output / "report.md").read_text()
    assert [report["before"], report["after"]] == project.git("rev-parse", "old", "new").split()
    assert [attempt["side"] for attempt in report["attempts"]] == ["before"] * 3 + ["after"] * 3
    first = report["attempts"][0]
    assert [phase["outcome"] for phase in first["phases"]] == ["passed", "failed", "passed"]
    assert "AssertionError: LIMIT" in (output / first["log"]).read_text()
    assert (output / "selected-test.py").read_text() == NEW_TESTS
    assert all(words in markdown for words in (report["before"], report["after"], "secrets", "not execution"))
    project.git("checkout", "-q", "old")
    project.git("apply", output / "fix.diff")
    assert (project.root / "post/weight.py").read_text() == RIGHT


KILOS = module("from kit import KILOS\ndef test_limit():\n    assert is_heavy(KILOS), 'LIMIT'\n")
OPTION = module("def test_limit(pytestconfig):\n    assert pytestconfig.getini('xfail_strict'), 'LIMIT'\n")
STRICT = "[tool.pytest.ini_options]\nxfail_strict = {}\n"
CONFOUNDS = {
    "helper explains the red": ("tests/kit.py", "KILOS = 1\n", "KILOS = 50\n", KILOS, "inconclusive confounded"),
    "helper is innocent": ("tests/kit.py", "KILOS = 20\n", "KILOS = 20\nMORE = 1\n", KILOS, "supported"),
    "configuration": (
        "pyproject.toml",
        STRICT.format("false"),
        STRICT.format("true"),
        OPTION,
        "inconclusive confounded",
    ),
}


@pytest.mark.parametrize("name", CONFOUNDS)
def test_other_test_side_changes_get_a_control(project, name):
    path, old, new, test, expected = CONFOUNDS[name]
    project.change(BASE | {path: old}, UNTESTED_FIX | {path: new, "tests/test_weight.py": test})
    report = prove(project, project.home / "out")
    assert (result_of(report), report["confounds"]) == (expected, [path])


def test_the_refs_are_compared_as_they_are_without_a_merge_base(project):
    project.commit(BASE | FIX).commit(tag="new").commit({"post/weight.py": WRONG}, tag="old")
    assert prove(project, project.home / "out")["result"] == "supported"


def test_a_project_in_a_subfolder(project):
    project.change(moved(BASE | {"pyproject.toml": ""}, "", "api/"), moved(FIX, "", "api/"))
    assert prove(project, project.home / "out", f"api/{LIMIT}")["result"] == "supported"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--test", "tests/test_kinds.py::test_rows"], "tests/test_kinds.py::test_rows[far]"),
        (["--test", "tests/test_kinds.py::test_rows[near]"], "tests/test_kinds.py::test_rows[far]"),
        (["--test", "tests/test_kinds.py::Unit"], "Unit::test_message"),
        (["--test", "tests/test_kinds.py::test_typo"], "test_typo"),
        (["--test", "tests/test_kinds.py"], "--test"),
        (["--test", "tests/test_absent.py::test_x"], "tests/test_absent.py"),
        (["--before", "nowhere"], "--before"),
        (["--after", "nowhere"], "--after"),
        (["--expect", " "], "--expect"),
        (["--timeout", "0"], "--timeout"),
        (["--output", "../marks"], "--output"),
        (["--output", ".git/evidence"], "inside the repository"),
    ],
)
def test_refusals(sample, tmp_path, flags, said):
    error = sample.error(*arguments(sample, tmp_path / "out", "tests/test_kinds.py::test_plain"), *flags)
    assert said in f"{error['message']} {error['hint']}"
    assert not (tmp_path / "out").exists()


def test_a_link_does_not_bring_the_output_into_the_repository(sample, tmp_path):
    (tmp_path / "link").symlink_to(sample.root)
    assert "inside the repository" in sample.error(*arguments(sample, tmp_path / "link/out"))["message"]
