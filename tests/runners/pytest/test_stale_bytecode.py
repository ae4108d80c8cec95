"""`redproof test` runs the source as it is, though a `.pyc` of the same size and second says otherwise."""

import os

import pytest

from support.recorded_runs import Run, outcomes

TEST = "tests/test_sum.py::test_sum"
CODE = "def total():\n    return 2 + 2\n"
CHECK = "from post.sums import total\ndef test_sum():\n    assert total() == 4\n"


def edit_unnoticed(file, old, new):
    before = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("bytecode", ["beside", "under a prefix", "committed"])
def test_an_edit_that_python_would_miss_is_run(project, bytecode):
    if bytecode == "under a prefix":
        project.env["PYTHONPYCACHEPREFIX"] = str(project.home / "compiled")
    run = Run(project, {"post/sums.py": CODE, "tests/test_sum.py": CHECK})
    assert run.test(TEST, link=TEST).returncode == 0
    if bytecode == "committed":
        project.sh("git add -f post tests && git commit -qm Everything")
    edit_unnoticed(project.root / "post/sums.py", "+", "-")
    assert run.test(TEST).returncode == 1
    assert outcomes(run.check(), TEST) == ["passed", "failed"]
    assert ".pyc" not in project.git("status", "--short")
