"""Small Go modules."""

import os
import re
import shutil

import pytest

MODULE = {"go.mod": "module example.com/shop\n\ngo 1.20\n"}
BUG = "package shop\n\nfunc Expired(now, deadline int) bool {\n\treturn now > deadline\n}\n"
FIX = BUG.replace("now > ", "now >= ")
_PACKAGES = "bytes errors flag fmt os os/exec os/signal strings syscall testing time example.com/shop".split()


def use_go(project):
    """Skips the test where Go is not installed, unless that is in CI."""
    if not shutil.which("go"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Go is not installed")
    project.python = None
    return project


def go_test_file(tests, helpers="", package="shop"):
    """A file with a test for each name and body, which imports the packages that it uses."""
    code = helpers + "".join(f"\nfunc {name}(t *testing.T) {{\n{body}\n}}\n" for name, body in tests.items())
    used = [path for path in _PACKAGES if re.search(rf"\b{path.rpartition('/')[2]}\.[A-Z]", code)]
    return f"package {package}\n\n" + "".join(f'import "{path}"\n' for path in used) + code
