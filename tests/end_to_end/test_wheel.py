"""The built wheel works on its own, outside the checkout."""

import subprocess
import sys
from pathlib import Path

from support.projects import make_environment, site_packages

CHECKOUT = Path(__file__).parents[2]


def test_the_installed_wheel_runs_the_demo(project, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, CHECKOUT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    python = make_environment(tmp_path / "env", "pytest", "pip")
    subprocess.run([python, *pip[1:], "install", "--no-compile", wheel], check=True)
    assert (site_packages(python) / "redproof/py.typed").exists()
    assert (site_packages(python) / "redproof/report/page/assets/index.html").exists()
    assert "would create" in project.call(python.with_name("redproof"), "init")  # it has the templates
    assert "UNPROVEN  2 of 3 criteria" in project.call(python.with_name("redproof"), "demo")
