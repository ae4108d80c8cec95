"""A full check runs the whole suite, and what it could not run is counted."""

import json
import os
import signal

import pytest

from support.parcels import BASE, CAUGHT, FIX, IS_HEAVY, LIMIT, OLD_TESTS, RIGHT, UNTESTED_FIX, WRONG, module

# No reading of the source leads from this test to `is_heavy`.
BY_NAME = "import importlib\n\ndef test_by_name():\n    weight = importlib.import_module('po' + 'st.wei' + 'ght')\n"
HIDDEN = {"tests/test_hidden.py": BY_NAME + "    assert not getattr(weight, 'is_' + 'heavy')(20)\n"}
UNRELATED = {"tests/test_other.py": "def test_sum():\n    assert 1 + 1 == 2\n"}
SLOW = "import pytest, time\n\n@pytest.mark.parametrize('n', range(300))\ndef test_slow(n):\n    time.sleep(0.5)\n"
AUTOUSE = "import pytest\n\n@pytest.fixture(autouse=True)\ndef prepare(monkeypatch):\n    {}\n"
REORDERED = {"post/weight.py": WRONG.replace("kilos > 20", "20 < kilos")}


def messages(trace, kind):
    return " ".join(risk["message"] for risk in trace["risks"] if risk["kind"] == kind)


def test_a_regression_that_the_source_does_not_lead_to(project):
    trace = project.change(BASE | HIDDEN | UNRELATED, FIX).check()
    assert (trace["verdict"], trace.risks("test_fails")) == ("unproven", ["tests/test_hidden.py::test_by_name"])
    assert trace["suite"] == {"collected": 4, "ran": 4, "not_run": 0, "no_answer": 0}


def test_only_a_test_that_touches_the_change_runs_on_the_old_code(project):
    marking = "import os\n\ndef test_marks():\n    open(os.environ['MARKS'] + '/runs', 'a').write('x')\n"
    trace = project.change(BASE | {"tests/test_marks.py": marking}, FIX).check()
    assert (project.marks / "runs").read_text() == "x"
    assert [row["id"] for row in trace["tests"]] == [LIMIT, "tests/test_weight.py::test_anvil"]
    assert (trace["verdict"], trace["risks"]) == ("proven", [])


def test_a_test_that_fails_only_after_others_is_a_regression(project):
    leaky = "SEEN = []\n" + RIGHT.replace("    return", "    SEEN.append(kilos)\n    return")
    later = "import post.weight\n\ndef test_fresh():\n    assert not getattr(post.weight, 'SEEN', None)\n"
    trace = project.change(BASE | {"tests/test_zz.py": later}, FIX | {"post/weight.py": leaky}).check()
    assert trace.risks("test_fails") == ["tests/test_zz.py::test_fresh"]
    assert "passes alone" in messages(trace, "test_fails")


def test_one_that_failed_after_others_before_is_not(project):
    files = {
        "tests/test_a.py": "import os\n\ndef test_leaks():\n    os.environ['LEAK'] = '1'\n",
        "tests/test_zz.py": "import os\n\ndef test_fresh():\n    assert 'LEAK' not in os.environ\n",
    }
    trace = project.change(BASE | files, FIX).check()
    assert (trace["verdict"], trace.outcome("test_fresh")) == ("proven", "already_failing")


def test_a_function_that_no_test_runs_is_untested_whatever_the_source_suggests(project):
    named = {"post/page.py": "TEMPLATE = '{{ fee(3) }}'\n\ndef fee(days):\n    return days\n"}
    trace = project.change(
        BASE | named, FIX | {"post/page.py": named["post/page.py"].replace("n days", "n days * 2")}
    ).check()
    assert trace.risks("change_untested") == ["post/page.py::fee"]


def test_each_project_of_a_repository_has_its_own_suite(project):
    inner = {
        "plugin/pyproject.toml": "[project]\nname = 'plugin'\n[tool.pytest.ini_options]\npython_files = 'check_*.py'\n",
        "plugin/tests/check_limit.py": module("def test_light():\n    assert not is_heavy(20)\n"),
    }
    trace = project.change(BASE | inner, FIX).check()
    assert trace.risks("test_fails") == ["plugin/tests/check_limit.py::test_light"]
    assert trace["suite"]["collected"] == 3


def test_the_suite_is_what_the_configuration_selects(project):
    files = {
        "pytest.ini": "[pytest]\ntestpaths = tests\nmarkers = slow\naddopts = -m 'not slow' --ignore tests/manual\n",
        "tests/test_slow.py": module("@pytest.mark.slow\ndef test_slow():\n    assert not is_heavy(20)\n"),
        "tests/manual/test_manual.py": module("def test_manual():\n    assert not is_heavy(20)\n"),
        "scratch/test_scratch.py": module("def test_scratch():\n    assert not is_heavy(20)\n"),
    }
    trace = project.change(BASE | files, FIX).check()
    assert (trace["verdict"], trace["suite"]["collected"]) == ("proven", 2)


def test_a_file_that_never_loaded_is_counted_with_its_cause(project):
    files = {"tests/test_extra.py": "import not_installed\n\ndef test_one():\n    pass\n\ndef test_two():\n    pass\n"}
    trace = project.change(BASE | files, FIX).check()
    assert (trace["verdict"], trace["suite"]) == ("proven", {"collected": 4, "ran": 2, "not_run": 0, "no_answer": 2})
    assert "2 tests gave no answer" in messages(trace, "suite_incomplete")
    assert "not_installed" in messages(trace, "suite_incomplete")
    assert project.check("--strict").blocking == {"suite_incomplete"}


def test_a_file_that_the_change_keeps_from_loading_is_a_regression(project):
    files = {"tests/test_table.py": module("assert not is_heavy(20)\n\ndef test_one():\n    pass\n")}
    assert project.change(BASE | files, FIX).check().risks("test_fails") == ["tests/test_table.py::test_one"]


def test_a_crash_in_the_suite_loses_no_other_test(project):
    files = {
        "tests/test_a_loading.py": "import os\nos._exit(3)\n",
        "tests/test_b_running.py": "import os\n\ndef test_dies():\n    os._exit(3)\n",
    }
    trace = project.change(BASE | files | HIDDEN, FIX).check()
    assert trace.risks("test_fails") == ["tests/test_hidden.py::test_by_name"]
    assert trace["suite"]["no_answer"] == 2


def test_a_suite_that_cannot_start_gives_pytests_own_error(project):
    trace = project.change(BASE | {"pytest.ini": "[pytest]\naddopts = --no-such-option\n"}, UNTESTED_FIX).check()
    assert (trace["verdict"], trace.blocking) == ("inconclusive", set())
    assert "unrecognized arguments: --no-such-option" in messages(trace, "suite_incomplete")


def test_that_does_not_matter_to_a_change_of_documents(project):
    trace = project.change(
        BASE | {"pytest.ini": "[pytest]\naddopts = --no-such-option\n"}, {"README.md": "Hi\n"}
    ).check()
    assert trace["verdict"] == "nothing_to_prove"


def test_a_change_that_keeps_the_suite_from_starting_is_to_blame(project):
    files = {"tests/conftest.py": module("assert not is_heavy(20)\n")}
    trace = project.change(BASE | files, UNTESTED_FIX).check()
    assert (trace["verdict"], trace.risks("test_fails")) == ("unproven", ["tests/test_weight.py::test_anvil"])


def test_a_refactor_claim_cannot_rest_on_tests_without_an_answer(project):
    files = {
        "tests/test_extra.py": "import not_installed\n" + module("def test_limit():\n    assert not is_heavy(20)\n")
    }
    trace = project.change(BASE | files, REORDERED).check("--refactor")
    assert (trace["verdict"], trace["refactor"]["holds"]) == ("inconclusive", None)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_nearest_tests_run_although_the_budget_ends(project, jobs):
    files = {
        "tests/test_a_slow.py": SLOW,
        "tests/test_zz.py": module("def test_light():\n    assert not is_heavy(20)\n"),
    }
    trace = project.change(BASE | files, FIX).check("--budget", "8", "--jobs", jobs)
    assert (trace.outcome(LIMIT), trace.risks("test_fails")) == (CAUGHT, ["tests/test_zz.py::test_light"])
    assert "did not run, as the budget of 8 s ended" in messages(trace, "suite_incomplete")


def test_with_part_of_the_suite_unrun_no_change_is_called_untested(project):
    fee = "def fee(days):\n    return days\n"
    project.change(BASE | {"tests/test_slow.py": SLOW, "post/fee.py": fee}, FIX | {"post/fee.py": fee[:-1] + " * 2\n"})
    trace = project.check("--budget", "4")
    assert (trace["verdict"], trace.change("fee")["status"]) == ("proven", "unknown")
    assert "suite_incomplete" in {risk["kind"] for risk in trace["risks"]}
    assert trace["suite"]["ran"] < 300


def test_a_refactor_is_not_proven_while_tests_that_reach_it_are_unrun(project):
    fee = "def fee(days):\n    return days + days\n"
    slow = "import time, pytest\nfrom post.fee import fee\n@pytest.mark.parametrize('n', range(300))\n"
    slow += "def test_fee(n):\n    time.sleep(1)\n    assert fee(n) == 2 * n\n"
    head = {"post/fee.py": fee.replace("days + days", "min(days, 298) * 2")}
    trace = project.change({"post/fee.py": fee, "tests/test_fee.py": slow}, head).check("--refactor", "--budget", "4")
    assert (trace["verdict"], trace["refactor"]["holds"]) == ("inconclusive", None)
    assert "as the budget of 4 s ended" in messages(trace, "suite_incomplete")


def test_tests_under_an_edited_autouse_fixture_are_treated_like_unchanged_ones(project):
    red = {"tests/test_red.py": "def test_red():\n    assert False\n"}
    base = BASE | red | UNRELATED | {"tests/conftest.py": AUTOUSE.format("pass")}
    trace = project.change(base, FIX | {"tests/conftest.py": AUTOUSE.format("monkeypatch.setenv('A', '1')")}).check(
        "--quick"
    )
    assert (trace["verdict"], trace.outcome("test_red")) == ("proven", "already_failing")
    assert [row["id"] for row in trace["tests"] if row["edit"] != "unchanged"] == [LIMIT]


@pytest.mark.parametrize("flags", [(), ("--quick",)], ids=["full", "quick"])
def test_a_test_that_such_an_edit_breaks_fails(project, flags):
    files = {"tests/test_env.py": "import os\n\ndef test_clean():\n    assert 'A' not in os.environ\n"}
    project.change(BASE | files, FIX | {"tests/conftest.py": AUTOUSE.format("monkeypatch.setenv('A', '1')")})
    assert project.check(*flags).risks("test_fails") == ["tests/test_env.py::test_clean"]


def test_a_test_that_such_an_edit_skips_is_silenced(project):
    skipping = AUTOUSE.replace("monkeypatch", "request").format("'name' in request.node.name and pytest.skip()")
    trace = project.change(BASE | HIDDEN, FIX | {"tests/conftest.py": skipping}).check()
    assert trace.risks("test_silenced") == ["tests/test_hidden.py::test_by_name"]


def test_a_test_that_the_configuration_now_leaves_out_is_silenced(project):
    trace = project.change(
        BASE | HIDDEN, FIX | {"pytest.ini": "[pytest]\naddopts = --ignore tests/test_hidden.py\n"}
    ).check()
    assert trace.risks("test_silenced") == ["tests/test_hidden.py::test_by_name"]


def test_an_exact_revert_needs_no_witness_and_silences_nothing(project):
    project.change(BASE, FIX).git("revert", "--no-edit", "HEAD")
    trace = project.check(revisions="new..HEAD")
    assert (trace["verdict"], [risk["kind"] for risk in trace["risks"]]) == ("unchecked", ["change_reverted"])


def test_ctrl_c_reports_what_is_known(project):
    waiting = """
        import os, time

        def test_waits():
            os.write(os.open(os.environ["MARKS"] + "/pipe", os.O_WRONLY), b"x")
            time.sleep(100)
    """
    os.mkfifo(project.marks / "pipe")
    project.change(BASE | {"tests/test_waits.py": waiting}, FIX)
    process = project.start("check", "old..new", "--python", project.python, "--format", "json", "--report-only")
    with open(project.marks / "pipe") as pipe:
        pipe.read(1)
    process.send_signal(signal.SIGTERM)  # it ends a check as Ctrl-C does, also where a shell ignores that
    trace = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, trace["verdict"], trace["interrupted"]) == (2, "inconclusive", True)
    assert trace["error"]["code"] == "interrupted"
    assert (trace["tests"][0]["id"], trace["tests"][0]["result"]) == (LIMIT, "witness")
    assert [row["id"] for row in trace["changes"]] == [IS_HEAVY]


def test_a_removed_function_that_is_still_imported_is_named_without_running_anything(project):
    trace = project.change(BASE, {"post/weight.py": ""}).check("--static")
    assert (trace["verdict"], trace.risks("removed_but_used")) == ("unchecked", [IS_HEAVY])


def test_the_removal_of_a_special_method_is_pinned_beside_another_change(project):
    money = "class Money:\n    cents = 0\n"
    test = "from collections.abc import Iterable\nfrom post.money import Money\n\n"
    test += "def test_money():\n    assert not isinstance(Money(), Iterable)\n"
    base = BASE | {"post/money.py": money + "\n    def __iter__(self):\n        raise TypeError\n"}
    trace = project.change(base, FIX | {"post/money.py": money, "tests/test_money.py": test}).check()
    assert trace.change("Money")["pinned_by"] == "tests/test_money.py::test_money"


def test_routine_edits_and_style_sheets_need_no_witness(project):
    logged = "import logging\n" + WRONG.replace("    return", "    logging.debug({!r})\n    return")
    project.change(BASE | {"post/weight.py": logged.format("weigh")}, {"post/weight.py": logged.format("weighing")})
    trace = project.check()
    assert (trace["verdict"], trace["suite"]["ran"]) == ("nothing_to_prove", 1)
    assert trace["not_judged"] == [{"id": IS_HEAVY, "why": "the wording of a message"}]
    trace = project.commit({"site.css": "a { color: red }\n"}).check(revisions="old..HEAD")
    assert (trace["verdict"], [risk["kind"] for risk in trace["risks"]]) == ("unchecked", ["not_checkable"])


def test_where_no_test_gives_an_answer_nobody_is_told_to_add_one(project):
    trace = project.change(BASE | {"tests/test_weight.py": "import not_installed\n" + OLD_TESTS}, UNTESTED_FIX).check()
    assert (trace["verdict"], [risk["kind"] for risk in trace["risks"]]) == ("inconclusive", ["suite_incomplete"])


SKIPS = {
    "its file": "import pytest\npytest.importorskip('post.fee', exc_type=ImportError)\ndef test_fee():\n    pass\n",
    "a mark": "import pytest, post.fee\n@pytest.mark.skipif(not post.fee.ON, reason='no')\ndef test_fee():\n    pass\n",
    "a call": "import pytest, post.fee\ndef test_fee():\n    if not post.fee.ON:\n        pytest.skip('off')\n",
}


@pytest.mark.parametrize("how", SKIPS)
def test_a_test_that_the_new_code_makes_skip_is_silenced(project, how):
    always = "import pytest, post.fee\ndef test_off():\n    pytest.skip(str(post.fee.ON))\n"
    base = {"post/fee.py": "ON = True\n", "tests/test_fee.py": SKIPS[how], "tests/test_off.py": always}
    head = {"post/fee.py": "import no_such_library\nON = True\n" if how == "its file" else "ON = False\n"}
    trace = project.change(BASE | base, FIX | head).check()
    assert (trace["verdict"], trace.risks("test_silenced")) == ("unproven", ["tests/test_fee.py::test_fee"])


def test_a_test_may_skip_once_its_subject_is_removed(project):
    base = {"post/fee.py": "ON = True\n", "tests/test_fee.py": SKIPS["its file"]}
    assert project.change(BASE | base, FIX | {"post/fee.py": None}).check()["verdict"] == "proven"


def test_quick_sees_a_failing_file_that_a_conftest_now_ignores(project):
    head = FIX | {"tests/conftest.py": "collect_ignore = ['test_hidden.py']\n"}
    trace = project.change(BASE | HIDDEN, head).check("--quick")
    assert trace.risks("test_silenced") == ["tests/test_hidden.py::test_by_name"]


@pytest.mark.parametrize(
    ("kilos", "verdict", "where"), [(20, "inconclusive", "on the head"), (21, "proven", "on both sides")]
)
def test_a_run_that_a_hook_fails(project, kilos, verdict, where):
    hook = "from post.weight import is_heavy\ndef pytest_sessionfinish(session):\n"
    hook += f"    if is_heavy({kilos}):\n        session.exitstatus = 1\n"
    trace = project.change(BASE | {"tests/conftest.py": hook}, FIX).check()
    assert trace["verdict"] == verdict
    assert f"made the run fail {where}" in messages(trace, "suite_incomplete")
