"""The parts of an audit that need no test run."""

import pytest

from redproof.cli.audit import audit
from redproof.cli.audit_progress import duration
from redproof.cli.check import check
from redproof.git.clones import bundle_history, clone_bundle
from redproof.git.first_parents import first_parent_commits, is_root
from redproof.git.repository import open_repository
from redproof.judge.audit.commits import audited_commit
from redproof.judge.audit.environment import excusing_the_environment
from redproof.judge.audit.settings import REFACTOR_CLAIM
from redproof.judge.audit.summary import MOST_PERIODS, Tally
from redproof.judge.check.suite import COULD_NOT_START
from redproof.model.audit import AuditedCommit, AuditOptions, UntestedFile
from redproof.model.settings import Settings
from redproof.model.trace import ChangeRow, Held, Refactor, Risk, Target, Trace, Waiver
from redproof.report.audit_charts import held_columns
from redproof.workflows.audit.local import share_cores
from redproof.workflows.audit.tasks import name_in_address


@pytest.mark.fast
def test_audit_has_every_option_of_check_that_is_a_setting():
    settings = {parameter.name for parameter in check.params}.intersection(Settings.__struct_fields__)
    assert settings - {parameter.name for parameter in audit.params} == set()


@pytest.mark.fast
@pytest.mark.parametrize(
    ("commits", "workers", "jobs", "shared"),
    [
        (100, None, None, (8, 1)),
        (2, None, None, (2, 4)),
        (100, 3, None, (3, 2)),
        (100, 50, None, (8, 1)),
        (100, None, 4, (2, 4)),
        (100, None, 50, (1, 8)),
        (100, 4, 4, (4, 2)),
    ],
)
def test_test_processes_fit_eight_cores(commits, workers, jobs, shared):
    assert share_cores(8, commits, workers, jobs) == shared


@pytest.mark.fast
@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("git@example.com:acme/shop.git", "acme/shop"),
        ("https://user:secret@example.com/acme/shop/", "acme/shop"),
        ("ssh://git@example.com:22/group/acme/shop.git", "acme/shop"),
        ("https://example.com/shop.git", None),
        ("/home/ada/shop", None),
        ("file:///home/ada/shop", None),
        ("", None),
    ],
)
def test_the_name_of_a_repository(address, name):
    assert name_in_address(address) == name


@pytest.mark.fast
def test_the_time_left():
    assert list(map(duration, (0.2, 89, 90, 3590, 7500))) == ["1 s", "89 s", "2 min", "1 h 0 min", "2 h 5 min"]


def trace(verdict, blocking=(), advisory=(), changed=(), waiver=None, **fields):
    risks = [Risk(kind=kind, message="", blocking=True) for kind in blocking]
    risks += [Risk(kind=kind, message="", subject="a.py::f", waiver=waiver) for kind in advisory]
    changes = [ChangeRow(id=f"{path}::f", edit="modified", status="unknown") for path in changed]
    target = Target("range", "a", "b")
    return Trace(verdict=verdict, evidence=None, depth="full", target=target, risks=risks, changes=changes, **fields)


def summary_of(*traces):
    tally = Tally(AuditOptions())
    for day, one in enumerate(traces):
        row = AuditedCommit(commit="b", subject="", verdict=None, seconds=0, resumed=False, date=str(day))
        tally.add(audited_commit(row, one), one)
    return tally.summary()


ALLOW = 'allow = ["no_witness"]'


@pytest.mark.fast
@pytest.mark.parametrize(
    ("one", "effect", "settings"),
    [
        (trace("unproven", ["no_witness"], changed=["shop/a.py"]), "unblocks", {ALLOW}),
        (trace("unproven", ["no_witness"], refactor=Refactor(None, True)), "unblocks", {ALLOW, REFACTOR_CLAIM}),
        (trace("unproven", ["no_witness"], changed=["tools/a.py"]), "unblocks", {ALLOW, 'ignore-paths = ["tools/"]'}),
        (trace("unproven", ["test_fails", "no_witness"]), "unblocks", {'allow = ["no_witness", "test_fails"]'}),
        (trace("unproven", ["test_gap"]), "unblocks", {'allow = ["test_gap"]', "strict = false"}),
        (trace("proven", advisory=["test_gap"]), "blocks", {"strict = true", 'fail-on = ["test_gap"]'}),
        (trace("proven", advisory=["test_gap"], waiver=Waiver("test_gap", "why", "b", "Ada")), "blocks", set()),
        (trace("inconclusive", ["no_witness"]), "unblocks", set()),
    ],
)
def test_which_settings_would_change_a_result(one, effect, settings):
    assert {(row.setting, row.effect) for row in summary_of(one).settings} == {(name, effect) for name in settings}


@pytest.mark.fast
@pytest.mark.parametrize(
    ("message", "others", "verdict"),
    [
        (f"{COULD_NOT_START}: no module", [], "inconclusive"),
        (f"{COULD_NOT_START}: no module", ["test_fails"], "unproven"),
        ("3 tests did not run", [], "unproven"),
    ],
)
def test_a_strict_audit_does_not_blame_a_commit_for_a_suite_that_cannot_start(message, others, verdict):
    strict = trace("unproven", others)
    strict.risks.append(Risk(kind="suite_incomplete", message=message, blocking=True))
    assert excusing_the_environment(strict, {}).verdict == verdict


@pytest.mark.fast
def test_allowing_two_risks_also_unblocks_the_commits_with_one_of_them():
    summary = summary_of(trace("unproven", ["no_witness"]), trace("unproven", ["test_fails", "no_witness"]))
    assert [(row.setting.count(","), row.commits) for row in summary.settings] == [(1, 2), (0, 1)]


@pytest.mark.fast
def test_untested_changes_are_counted_by_file():
    summary = summary_of(
        trace("unproven", ["no_witness"], changed=["a.py", "b.py"]),
        trace("proven", advisory=["change_untested"], changed=["a.py", "b.py", "c.py"]),
        trace("inconclusive", ["no_witness"], changed=["c.py"]),
    )
    assert summary.untested_files == [UntestedFile("a.py", 2, 2), UntestedFile("b.py", 2, 1)]


@pytest.mark.fast
def test_held_lines_over_time_leave_out_commits_without_an_answer():
    summary = summary_of(trace("proven", held=Held(0, 9, 9)), *[trace("proven", held=Held(2, 4, 1))] * 45)
    periods = summary.held_over_time
    assert summary.held == Held(90, 180, 45)
    assert (len(periods), sum(period.commits for period in periods)) == (MOST_PERIODS, 45)
    assert (periods[0].start, periods[-1].end) == ("1", "45")
    assert "".join(held_columns(periods)).count("<b>66%</b>") == MOST_PERIODS


def test_a_shallow_clone_goes_through_a_bundle_with_its_tags(project, tmp_path):
    project.commit({"a": "1"}).commit({"a": "2"}).git("tag", "-a", "v1", "-m", "One")
    project.commit({"a": "3"}).git("clone", "-q", "--depth=2", project.root.as_uri(), "../shallow")
    with open_repository(tmp_path / "shallow", tmp_path) as repository:
        edge, tip = first_parent_commits(repository, "HEAD")
        assert (edge.parent, tip.parent, is_root(repository, edge.sha)) == ("", edge.sha, False)
        bundle = bundle_history(repository, tip.sha, tmp_path)
    clone = clone_bundle(bundle, tmp_path / "worker")
    assert project.git("-C", clone, "describe").startswith("v1-1-")
    assert project.git("-C", clone, "rev-list", "HEAD").split() == [tip.sha, edge.sha]
