"""Criteria, their links and statuses, gates, approvals and sessions in a check."""

import pytest

from redproof.workflows.runs import gates_and_approvals as signoffs
from redproof.workflows.runs import lifecycle
from redproof.workflows.runs import record_command as reporting

from support.parcels import BASE, FIX, IS_HEAVY, LIMIT, NEW_TESTS, OLD_TESTS, RIGHT, module
from support.recorded_runs import ANVIL, ONE, TWO, Run, statuses

SPEC = f"""\
## Acceptance criteria
- AC-1: Twenty is heavy.
- AC-2: Fifty is heavy. `{ANVIL}`
- AC-3: Fifty stays heavy (keep).
- AC-4: Nobody tests this.
- AC-5: Ten is heavy.
- AC-10: What does not reach the change stays (keep).
"""
CITING = """
    def test_limit():
        '''Shows AC-1.'''
        assert is_heavy(20)

    @pytest.mark.criterion("AC-5")
    def test_ten():
        assert is_heavy(10), "AC-4"
"""


def test_a_spec_needs_no_run_and_leaves_no_ledger(project):
    base = BASE | {"spec.md": SPEC + "- AC-6: Soon gone.\n", "tests/test_far.py": "# AC-10\ndef test_far(): ...\n"}
    project.change(base, {"spec.md": SPEC, "post/weight.py": RIGHT, "tests/test_new.py": module(CITING)})
    project.write({"spec.md": ONE})
    trace = project.check("--spec", "spec.md", "--ac", f"AC-3={ANVIL}", "--quick", "--repeat", "2")
    assert statuses(trace) == {
        "AC-1": "proven",
        "AC-2": "never_red",
        "AC-3": "kept",
        "AC-4": "untested",
        "AC-5": "failing",
        "AC-10": "kept",
    }
    assert (trace.risks("criterion_removed"), trace.risks("criterion_untested")) == (["AC-6"], ["AC-4"])
    assert trace["criteria"][0]["changes"] == [IS_HEAVY]
    assert not (project.root / ".git/redproof/ledger.sqlite3").exists()


def test_a_plain_check_says_that_there_are_no_criteria(project):
    project.change(BASE, FIX)
    assert "no criteria to prove. Add them with --spec" in project.run("check", "old..new", "--static", "-v").stdout


def test_what_a_check_observes_overrules_a_report_and_is_remembered(project):
    run = Run(project)
    run.write({"post/weight.py": RIGHT})
    run.proof(ANVIL)
    assert run.check().risks("self_reported") == ["AC-1"]
    assert project.run("check", "--run", "r", "--static").stdout.startswith("PROVEN (reported)")
    assert (run.status(depth="quick"), run.status()) == ("never_red", "never_red")


def test_a_reported_test_that_pytest_skips_proves_nothing_when_run(project):
    run = Run(project, {"tests/test_weight.py": OLD_TESTS + "    __import__('pytest').skip()\n"})
    run.write({"post/weight.py": RIGHT})
    run.proof(ANVIL)
    assert run.status(depth="quick") == "unknown"


def test_one_failing_test_spoils_a_criterion_and_a_regression_spoils_the_verdict(project):
    run = Run(project, {"tests/test_weight.py": NEW_TESTS})
    run.proof(LIMIT)
    run.record(ANVIL, "passed", "failed", criterion=None)
    assert (run.status(), run.check().blocking) == ("proven", {"test_fails"})
    run.record(ANVIL, "failed")
    assert run.status() == "failing"


@pytest.mark.parametrize("was_red_before, blocking", [(False, {"test_fails"}), (True, set())])
def test_an_old_test_that_is_red_is_excused_only_if_it_was_on_the_old_code(project, was_red_before, blocking):
    run = Run(project, {"tests/test_weight.py": NEW_TESTS})
    run.record(LIMIT, "failed")
    if was_red_before:
        run.record(ANVIL, "failed", criterion=None)
    run.write({"post/weight.py": RIGHT})
    run.record(LIMIT, "passed")
    run.record(ANVIL, "failed", criterion=None)
    assert run.check().blocking == blocking


def test_a_green_test_that_the_change_stops_from_running_spoils_the_verdict(project):
    label = {"post/label.py": "", "tests/test_label.py": "import post.label\ndef test_label(): ...\n"}
    run = Run(project, label | {"tests/test_weight.py": NEW_TESTS})
    run.test(link=LIMIT)
    run.write({"post/weight.py": RIGHT, "post/label.py": None})
    run.test("--continue-on-collection-errors")
    trace = run.check()
    assert (statuses(trace), trace.risks("test_fails")) == ({"AC-1": "proven"}, ["tests/test_label.py::test_label"])


def test_a_reworded_criterion_loses_its_proof_and_approval_and_no_other_does(project):
    run = Run(project, spec=TWO)
    for criterion in ("AC-1", "AC-2"):
        run.proof(ANVIL, criterion=criterion)
        run.call(signoffs.approve, None, criterion)
    run.write({"spec.md": TWO.replace("20 kg", "30 kg").replace("refused.", f"refused. (`{ANVIL}`)")})
    trace = run.check()
    assert (statuses(trace), trace.risks("approval_stale")) == ({"AC-1": "unknown", "AC-2": "proven"}, ["AC-1"])
    assert run.call(lifecycle.show_run, "r").events["spec_read"] == 2
    run.proof(ANVIL)
    assert run.status() == "proven"
    run.write({"spec.md": TWO.replace("20 kg", "40 kg")})
    run.record(ANVIL, "passed")
    assert run.status() == "never_red"


def test_deleting_a_runs_spec_is_flagged_and_its_criteria_still_hold(project):
    run = Run(project)
    run.call(signoffs.approve, None, "spec")
    run.write({"spec.md": None})
    trace = run.check()
    assert (trace.risks("criterion_removed"), trace.risks("approval_stale")) == (["AC-1"], ["spec"])
    assert trace.blocking == {"criterion_untested"}


def test_a_link_follows_its_criterion_when_numbers_shift(project):
    run = Run(project, spec="## Acceptance criteria\n- Twenty is heavy.\n- Ten is light.\n")
    run.proof(ANVIL)
    run.write({"spec.md": "## Acceptance criteria\n- Ten is light.\n"})
    trace = run.check()
    assert (statuses(trace), trace.risks("criterion_removed")) == ({"AC-1": "untested"}, ["AC-1"])


def test_proof_approval_and_gate_follow_a_criterion_that_only_moved(project):
    run = Run(project, spec="## Acceptance criteria\n- Twenty is heavy.\n- Ten is light.\n")
    run.proof(ANVIL)
    run.call(signoffs.approve, None, "AC-1")
    run.call(signoffs.report_gate, None, "review", "passed", on="AC-1")
    run.write({"spec.md": "## Acceptance criteria\n- Nought is light.\n- Twenty is heavy.\n- Ten is light.\n"})
    trace = run.check()
    rows = [(own["status"], len(own["approvals"]), len(own["gates"])) for own in trace["criteria"]]
    assert (rows, trace.risks("approval_stale")) == ([("untested", 0, 0), ("proven", 1, 1), ("untested", 0, 0)], [])


@pytest.mark.parametrize(
    "before, after",
    [
        (["Twenty is heavy.", "Ten is light."], ["Ten is light.", "Twenty is heavy."]),
        ([f"Twenty is heavy. {ANVIL}"], ["Nought is light.", f"Thirty is heavy. {ANVIL}"]),
    ],
)
def test_shifting_numbers_do_not_lend_a_proof_to_other_words(project, before, after):
    before, after = ("\n- ".join(["## Acceptance criteria", *lines]) for lines in (before, after))
    run = Run(project, {"tests/test_weight.py": OLD_TESTS + "    # AC-1\n"}, before)
    run.proof(ANVIL, criterion=None)
    assert run.status() == "proven"
    run.write({"spec.md": after})
    assert "proven" not in statuses(run.check()).values()


def test_a_rewording_counts_in_a_session_too(project):
    run = Run(project)
    run.call(lifecycle.start_session, "s")
    run.proof(ANVIL)
    assert run.status(run=None, session="s", spec="spec.md") == "proven"
    run.write({"spec.md": ONE.replace("20 kg", "30 kg")})
    assert run.status(run=None, session="s", spec="spec.md") == "unknown"


def test_a_kept_criterion_needs_a_green_on_the_present_code(project):
    run = Run(project, spec=f"## Acceptance criteria\n- The scale SHALL CONTINUE TO weigh anvils: {ANVIL}\n")
    run.record(ANVIL, "passed", criterion=None)
    assert (run.status(), run.check()["verdict"]) == ("kept", "proven")
    run.write({"post/weight.py": RIGHT})
    assert run.check().blocking == {"code_changed_since_green"}


@pytest.mark.parametrize("on_its_line, status", [(False, "kept"), (True, "unknown")])
def test_a_slip_in_a_link_is_pointed_out_and_does_not_spoil_the_run(project, on_its_line, status):
    slip = ANVIL + "l"
    run = Run(project, spec=f"## Acceptance criteria\n- Anvils stay heavy (keep). {slip * on_its_line}\n")
    links = [f"AC-1={slip}", "AC-1=tests/test_weight.py"]
    (warning,) = run.call(reporting.record, None, "passed", [ANVIL], links).warnings
    assert (f"--ac names {slip}" in warning, run.status()) == (True, status)


def test_another_spelling_of_an_accent_is_no_rewording(project):
    run = Run(project, spec=ONE.replace("parcel", "caf\u00e9"))
    run.proof(ANVIL)
    run.write({"spec.md": ONE.replace("parcel", "cafe\u0301")})
    assert run.status() == "proven"


def test_a_gates_latest_verdict_counts(project):
    run = Run(project)
    run.proof(ANVIL)
    assert project.run("gate", "lint", "--on", "AC-1", "--", "sh", "-c", "exit 3").returncode == 1
    assert project.run("gate", "docs", "--skipped", "none changed").returncode == 0
    trace = run.check()
    assert (trace.blocking, trace.risks("gate_skipped")) == ({"gate_red"}, ["docs"])
    assert trace["criteria"][0]["gates"][0]["reason"] == "exit 3"
    assert project.run("gate", "lint", "--passed").returncode == 0
    assert run.check()["verdict"] == "proven"


def test_an_approval_goes_stale_with_its_own_subject(project):
    run = Run(project)
    run.write({"post/weight.py": RIGHT})
    for subject in ("spec", "post/", "tests/test_weight.py"):
        run.call(signoffs.approve, None, subject)
    run.write({"post/extra.py": ""})
    trace = run.check()
    assert {own["subject"]: own["stale"] for own in trace["approvals"]} == {
        "spec": False,
        "post": True,
        "tests/test_weight.py": False,
    }
    assert [own["by"] for own in trace.change(IS_HEAVY)["approvals"]] == ["Ada"]


def test_a_session_shows_only_its_own_changes_and_records_and_survives_gc(project):
    run = Run(project)
    project.commit({"post/amended.py": "A = 1\n"}).write({"post/earlier.py": "def earlier(): ...\n"})
    run.record(ANVIL, "passed")
    before = project.git("status", "--short"), project.git("for-each-ref"), project.git("count-objects")
    run.call(lifecycle.start_session, "s")
    assert before == (project.git("status", "--short"), project.git("for-each-ref"), project.git("count-objects"))
    project.sh("echo 'A = 1 # kept' > post/amended.py; git commit -qa --amend -m Again")
    project.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    run.write(FIX)
    run.proof(LIMIT)
    trace = run.check(run=None, session="s")
    assert [[row["id"] for row in trace[part]] for part in ("changes", "tests")] == [[IS_HEAVY], [LIMIT]]
    assert run.check("quick", session="s")["verdict"] == "proven"


def test_worktrees_share_the_ledger_and_each_can_have_its_run(project):
    run = Run(project)
    other = project.home / "other"
    project.git("worktree", "add", "-q", other)
    assert "in run r" in project.run("record", "--passed", "--test", ANVIL, cwd=other).stdout
    project.run("run", "start", "second", "--spec", "spec.md", cwd=other)
    assert run.record(ANVIL, "passed").run == "r"
    run.call(lifecycle.finish_run, None)
    assert run.record(ANVIL, "passed").run is None
    assert len(run.check().test(ANVIL)["history"]) == 2


@pytest.fixture(scope="module")
def started(new_project):
    return Run(new_project(), {"empty.md": "# Nothing\n"}).project


@pytest.mark.parametrize(
    "command, code",
    [
        ("run start r --spec spec.md", "run_exists"),
        ("run start new --spec empty.md", "no_criteria"),
        ("run start new --spec absent.md", "bad_source"),
        ("check --static --run typo", "unknown_run"),
        ("check --static --session typo", "unknown_session"),
        ("check --static --ac AC-1=x", "usage"),
        ("record --test x", "usage"),
        ("record --passed --test x --ac AC-9=x", "unknown_criterion"),
        ("gate lint --passed --failed", "usage"),
        ("approve absent.py", "unknown_subject"),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(started, command, code):
    before = started.state()
    assert started.error(*command.split())["code"] == code
    assert started.state() == before


def test_users_text_stays_text(project):
    run = Run(project, spec=ONE.replace("heavy", "heavy \u202e"))
    run.record("test_\x1b[2J\udcff", "passed")
    run.call(signoffs.report_gate, None, "docs", "skipped", "\x1b]0;title\x07")
    shown = project.run("check", "--run", "r", "--static").stdout
    assert "\\x1b[2J" in shown and not {"\x1b", "\u202e", "\x07"} & set(shown)
    assert max(map(len, shown.splitlines())) <= 80
