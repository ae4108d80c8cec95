"""Code from outside the snapshot voids the tests that could have used it, and no others."""

import pytest

from support.parcels import BASE, OLD_TESTS
from support.projects import Project, make_environment, site_packages

HEADER = "import os, runpy, subprocess, sys\nCHECKOUT = os.environ['CHECKOUT']\n"
IN_A_SHELL = "subprocess.run(f'{sys.executable} -B -I -c \"import post\"', shell=True, check=True)"
STRAYS = {
    "isolated in a shell": f"def test_stray():\n    {IN_A_SHELL}\n",
    "in a child": "def test_stray():\n    subprocess.run([sys.executable, CHECKOUT], check=True)\n",
    "in the session": "def test_stray():\n    sys.kept = runpy.run_path(CHECKOUT)\n",
    "while its file loads": "sys.kept = runpy.run_path(CHECKOUT)\ndef test_stray():\n    pass\n",
    "in a child while its file loads": f"{IN_A_SHELL}\ndef test_stray():\n    pass\n",
}
LATER = "import sys\n" + OLD_TESTS + "\ndef test_clean():\n    assert not hasattr(sys, 'kept')\n"


@pytest.mark.parametrize("how", STRAYS)
def test_a_later_test_still_shows_its_regression(tmp_path, how):
    project = Project(tmp_path, make_environment(tmp_path / "env", "pytest"))
    (site_packages(project.python) / "post.pth").write_text(f"{project.root}\n")
    project.env["CHECKOUT"] = str(project.root / "post/weight.py")
    base = BASE | {"tests/test_a.py": HEADER + STRAYS[how], "tests/test_weight.py": LATER}
    trace = project.change(base, {"post/weight.py": "def is_heavy(kilos):\n    return False\n"}).check("--repeat", "2")
    assert {row["id"]: trace.outcome(row["id"]) for row in trace["tests"]} == {
        "tests/test_a.py::test_stray": "inconclusive wrong_import",
        "tests/test_weight.py::test_anvil": "fails_on_new",
    }
