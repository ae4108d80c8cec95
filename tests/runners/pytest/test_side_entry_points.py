"""Each side has the entry points that it declares, whichever version is installed."""

import pytest

from support.parcels import BASE
from support.projects import Project, make_environment, site_packages

MANIFEST = '[project]\nname = "post"\nversion = "1"\n'
ADDED = """
[project.scripts]
weigh = "post.cli:main"
[project.entry-points."post.scales"]
metric = "post.weight:is_heavy"
[project.entry-points.pytest11]
post = "post.plugin"
"""
INSTALLED = """
[console_scripts]
weigh = post.cli:main
[post.scales]
metric = post.weight:is_heavy
[pytest11]
post = post.plugin
"""
CODE = {
    "post/cli.py": "def main():\n    print('heavy')\n",
    "post/plugin.py": "import pytest\n@pytest.fixture\ndef scale():\n    return 20\n",
}
TESTS = """
    import os, shutil, subprocess, sys

    LISTED = "from importlib.metadata import entry_points; assert len(entry_points(group='post.scales')) == 1"

    def test_listed():
        exec(LISTED)

    def test_listed_in_a_child():
        assert subprocess.run([sys.executable, "-I", "-c", LISTED]).returncode == 0

    def test_script():
        assert subprocess.check_output(["weigh"]) == b"heavy\\n"

    def test_script_by_its_path():
        assert subprocess.check_output([os.path.dirname(sys.executable) + "/weigh"], env={}) == b"heavy\\n"

    def test_script_in_a_shell():
        assert subprocess.getoutput("weigh") == "heavy"

    def test_script_is_found():
        assert shutil.which("weigh")

    def test_plugin(scale):
        assert scale == 20
"""


@pytest.mark.parametrize("installed", [INSTALLED, ""], ids=["the head is installed", "the base is installed"])
def test_a_test_of_a_new_entry_point_is_green_only_on_the_head(tmp_path, installed):
    project = Project(tmp_path, make_environment(tmp_path / "env", "pytest"))
    project.change(
        BASE | CODE | {"pyproject.toml": MANIFEST}, {"pyproject.toml": MANIFEST + ADDED, "tests/test_new.py": TESTS}
    )
    site = site_packages(project.python)
    (site / "post.pth").write_text(f"{project.root}\n")
    for metadata in (site / "post-1.dist-info/METADATA", project.root / "post.egg-info/PKG-INFO"):
        metadata.parent.mkdir()
        metadata.write_text("Metadata-Version: 2.1\nName: post\nVersion: 1\n")
        metadata.with_name("entry_points.txt").write_text(installed)
    if installed:
        script = project.python.with_name("weigh")
        script.write_text(f"#!{project.python}\nfrom post.cli import main\nmain()\n")
        script.chmod(0o755)
    trace = project.check("--quick", "--repeat", "2")
    outcomes = {row["id"]: trace.outcome(row["id"]) for row in trace["tests"]}
    assert outcomes.pop("tests/test_new.py::test_plugin") == "inconclusive setup_error"
    assert len(outcomes) == 6
    for outcome in outcomes.values():
        assert outcome.startswith(("witness", "inconclusive misses_change")), outcomes
