"""Bad input gets one line with the cause and the remedy, and exit 2."""

import pytest

from support.parcels import BASE, FIX, UNTESTED_FIX
from support.projects import make_environment


def said(error):
    return f"{error['message']} {error['hint']}"


@pytest.fixture(scope="module")
def sample(new_project):
    return new_project().change(BASE, FIX)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["nowhere"], "nowhere"),
        (["old..nowhere"], "nowhere"),
        (["old:post"], "old:post"),
        (["--", "--all"], "--all"),
        (["two\nlines"], "two"),
        (["old..new", "--staged"], "--staged"),
        (["--repeat", "1"], "--repeat"),
        (["--timeout", "nan"], "--timeout"),
        (["--jobs", "0"], "--jobs"),
        (["--related", "some"], "--related"),
        (["--budget", "soon"], "--budget"),
        (["--budget", "nan"], "--budget"),
        (["--budget", "0", "--report-only"], "--budget"),
        (["--fail-on", "no_witnes"], "no_witness"),
        (["--fail-on", "no_witness", "--allow", "no_witness"], "--allow"),
        (["--quik"], "--quick"),
        (["--repo", "nowhere"], "nowhere"),
        (["--repo", "post/weight.py"], "weight.py"),
        (["--repo", ".git"], "working tree"),
        (["old..new", "--python", "post/weight.py"], "--python"),
        (["old..new", "--python", "true"], "true"),
        (["old..new", "--output", "post"], "--output"),
        (["old..new", "--output", "post/weight.py/out"], "--output"),
    ],
    ids=repr,
)
def test_arguments(sample, args, cause):
    done = sample.run("check", *args)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr


def test_no_repository(project):
    project.env["GIT_CEILING_DIRECTORIES"] = str(project.home)
    assert project.error("check", cwd=project.marks)["code"] == "no_repository"


def test_no_commits(project):
    assert project.error("check")["code"] == "no_commits"


def test_no_git(project):
    project.env["PATH"] = str(project.marks)
    error = project.error("check")
    assert error["code"] == "no_git" and "git" in error["message"]


def test_no_pytest(sample, tmp_path):
    assert "pip install pytest" in said(sample.error("check", "old..new", "--python", make_environment(tmp_path)))


def test_unrelated_histories(project):
    project.commit(BASE).git("checkout", "-q", "--orphan", "other")
    assert project.commit(FIX).error("check", "main")["code"] == "no_merge_base"


def test_a_shallow_clone_without_the_parent(sample, project):
    project.git("clone", "-q", "--depth=1", sample.root.as_uri(), "../shallow")
    assert "git fetch --unshallow" in said(project.error("check", "HEAD~..HEAD", "--repo", "../shallow"))


def test_a_partial_clone_is_never_filled_in(project):
    project.change(BASE, FIX).git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), "../partial")
    project.root = project.home / "partial"
    before = project.state()
    assert project.error("check", "old..new", "--static")["code"] == "partial_clone"
    assert project.state() == before


def test_unresolved_conflicts(project):
    project.change(BASE, UNTESTED_FIX).git("checkout", "-q", "-b", "topic", "old")
    project.commit({"post/weight.py": "def is_heavy(kilos):\n    return False\n"}).sh("! git merge -q main")
    for flags in ([], ["--staged"]):
        assert "post/weight.py" in said(project.error("check", "--static", *flags))
    assert project.check("--static")["verdict"] == "unchecked"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("redproof.toml", "repaet = 3", "repeat"),
        ("redproof.toml", "repeat = 9", "repeat"),
        ("redproof.toml", "allow = 'no_witness'", "allow"),
        ("redproof.toml", "allow = ['no_witnes']", "no_witness"),
        ("redproof.toml", "repeat = ", "TOML"),
        ("redproof.toml", b"\xff", "UTF-8"),
        ("pyproject.toml", "[tool.redproof]\nignore_paths = []", "ignore-paths"),
    ],
)
def test_settings(project, name, content, cause):
    error = project.commit(BASE | {name: content}).error("check", "--static")
    assert name in error["message"] and cause in said(error)


def test_a_change_may_repair_the_settings(project):
    project.change(BASE | {"redproof.toml": "repaet = 3"}, {"redproof.toml": "repeat = 3"})
    assert project.check("--static")["verdict"] == "nothing_to_prove"
