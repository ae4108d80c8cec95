"""Which two trees a range means."""

import pytest

from support.parcels import BASE, CAUGHT, FIX, LIMIT, UNTESTED_FIX
from support.projects import Project, make_environment
from support.static_check import read


def adding(name):
    return {f"post/{name}.py": "def f():\n    return 1\n"}


@pytest.fixture(scope="module")
def branched(new_project):
    """`topic` left `main`, which has moved on. Each place has a module of its own."""
    project = new_project().commit(BASE | {".gitignore": "ignored.py\n"}, tag="fork").commit(adding("on_main"))
    project.git("checkout", "-q", "-b", "topic", "fork")
    project.commit(adding("committed")).write(adding("staged")).git("add", "-A")
    return project.write(adding("untracked") | adding("ignored"))


@pytest.mark.parametrize(
    ("revisions", "staged", "modules"),
    [
        (None, False, "committed staged untracked"),
        ("main", False, "committed staged untracked"),
        ("HEAD", False, "staged untracked"),
        ("main..topic", False, "committed"),
        ("main...topic", False, "committed"),
        ("main..", False, "committed"),
        ("topic..main", False, "on_main"),
        ("HEAD~..HEAD", False, "committed"),
        ("main..main", False, ""),
        ("HEAD", True, "staged"),
        (None, True, "committed staged"),
    ],
)
def test_what_a_range_takes_in(branched, revisions, staged, modules):
    trace = read(branched, revisions, staged)
    assert [row["id"] for row in trace["changes"]] == [f"post/{name}.py::f" for name in modules.split()]
    assert (trace["target"]["head"] is None) == (".." not in (revisions or ""))


def test_on_the_default_branch_only_uncommitted_work_counts(project):
    trace = read(project.change(BASE, FIX), None)
    assert (trace["verdict"], trace["target"]["base"]) == ("nothing_to_prove", project.git("rev-parse", "HEAD"))


def test_the_default_branch_is_the_remotes(project):
    project.commit(BASE).sh("git branch -m stable && git clone -q . ../clone")
    project.root = project.home / "clone"
    project.git("checkout", "-q", "-b", "topic")
    assert read(project.commit(UNTESTED_FIX), None)["target"]["base"] == project.git("rev-parse", "origin/stable")


def test_staged_runs_the_index_and_not_the_working_tree(project):
    project.commit(BASE).write(FIX).git("add", "-A")
    project.write({"post/weight.py": "raise SystemExit\n"})
    assert project.check("--staged", "--quick", revisions=None).outcome(LIMIT) == CAUGHT


def test_in_a_commit_hook_staged_means_what_is_being_committed(project):
    project.commit(BASE).write(UNTESTED_FIX)
    project.env["GIT_INDEX_FILE"] = str(project.root / ".git/next-index.lock")
    project.git("add", "-A")
    assert project.check("--staged", "--static", revisions=None)["changes"]


def test_a_file_that_became_a_package(project):
    head = {"post/weight.py": None, "post/weight/__init__.py": FIX["post/weight.py"]}
    project.commit(BASE).write(FIX).write(head)
    assert project.check("--repeat", "2", revisions=None).test(LIMIT)["result"] == "witness"


def test_the_active_environment_comes_before_the_projects_own(tmp_path, python):
    project = Project(tmp_path).change(BASE | {".gitignore": ".venv\n"}, FIX)
    make_environment(project.root / ".venv")
    assert ".venv" in project.error("check", "old..new")["message"]
    project.env["VIRTUAL_ENV"] = str(python.parent.parent)
    assert project.check("--quick", "--repo", project.root / "tests", cwd=tmp_path).outcome(LIMIT) == CAUGHT


def test_an_unfinished_merge_is_judged_as_its_commit_will_be(project):
    project.commit(BASE, tag="old").commit(FIX).git("checkout", "-qb", "topic", "old")
    project.commit(adding("untested")).git("merge", "--no-commit", "--no-ff", "main")
    for revisions, flags in ((None, ()), (None, ("--staged",)), ("main", ())):
        trace = project.check("--static", *flags, revisions=revisions)
        assert [change["id"] for change in trace["changes"]] == ["post/untested.py::f"]
    project.sh("git merge --abort && git checkout -q main && git merge --no-commit --no-ff topic")
    assert project.check("--static", revisions=None)["target"]["base"] == project.git("rev-parse", "main")


@pytest.mark.parametrize("bit", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook(project, bit):
    project.commit(BASE).git("update-index", bit, "post/weight.py")
    trace = read(project.write(UNTESTED_FIX), None)
    assert [change["id"] for change in trace["changes"]] == ["post/weight.py::is_heavy"]


FIXTURE = "import pytest\n@pytest.fixture\ndef kilos():\n    return {}\n"
PLUGINS = {
    "a module": ("kit.py", {"conftest.py": "pytest_plugins = ['kit']\n"}, False),
    "named by an option": ("kit.py", {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-p kit'\n"}, False),
    "a package of fixtures": (
        "fixtures/scales.py",
        {"fixtures/__init__.py": "", "fixtures/sizes.py": "A = 1\n"},
        False,
    ),
    "in the product's package": ("post/kit.py", {"conftest.py": "pytest_plugins = ['post.kit']\n"}, True),
    "an entry point": ("kit.py", {"pyproject.toml": "[project.entry-points.pytest11]\nscales = 'kit'\n"}, True),
    "in the source folder": ("src/kit.py", {}, True),
}


@pytest.mark.parametrize("name", PLUGINS)
def test_a_plugin_is_product_only_if_it_is_shipped(project, name):
    path, others, is_product = PLUGINS[name]
    project.change(BASE | others | {path: FIXTURE.format(1)}, {path: FIXTURE.format(2)})
    assert bool(read(project)["changes"]) == is_product


def test_a_plugin_that_is_all_of_the_project_is_product(project):
    assert read(project.change({"kit.py": FIXTURE.format(1)}, {"kit.py": FIXTURE.format(2)}))["changes"]
