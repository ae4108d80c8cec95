"""Past each limit comes a refusal or a cut, also where little memory is allowed; and settings in any encoding."""

import json
import resource

import pytest

from redproof.model.errors import RedproofError

from support.parcels import BASE, CAUGHT, FIX, UNTESTED_FIX, module
from support.static_check import read

MEMORY = 600 << 20
HUGE_SOURCE = b"from post.weight import is_heavy\n" + b"x = [1, 2, 3]\n" * (1 << 20)


def capped(project, *args):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))

    process = project.start(*args[:1], "--format", "json", *args[1:], preexec_fn=cap)
    output, complaint = process.communicate(timeout=120)
    assert len(complaint.splitlines()) <= 1, complaint
    return json.loads(output)


@pytest.fixture(scope="module")
def sample(new_project):
    project = new_project().commit(BASE | {"spec.md": "## Acceptance criteria\n\n- It weighs\n"})
    with (project.home / "huge").open("wb") as file:
        file.truncate(8 << 30)  # sparse
    return project


@pytest.mark.parametrize(
    "command",
    [
        "check --static --spec ../huge",
        "check --static --claims ../huge",
        "issue ../huge",
        "issue spec.md --draft ../huge",
        "record --passed --test a.py::b --runner-report ../huge",
    ],
)
def test_a_huge_text_is_refused_unread(sample, command):
    error = capped(sample, *command.split())["error"]
    assert error["code"] == "too_large" and "MiB" in error["message"]


def test_a_huge_source_file_is_refused_only_if_it_must_be_judged(project):
    flags = ("--python", project.python, "--repeat", "2", "--jobs", "1")
    project.commit(BASE).write(FIX | {"post/table.py": HUGE_SOURCE})
    error = capped(project, "check", *flags)["error"]
    assert error["code"] == "too_large" and "post/table.py" in error["message"]

    project.sh("git add post/table.py && git commit -qm Table")
    assert capped(project, "check", *flags)["verdict"] == "proven"

    project.write({"redproof.toml": 'ignore-paths = ["post/table.py"]\n'}).sh("git add *.toml && git commit -qm Ignore")
    project.write({"post/table.py": HUGE_SOURCE + b"y = 1\n"})
    assert capped(project, "check", *flags)["verdict"] == "proven"


def test_a_flood_of_output_is_cut_in_the_middle(project):
    floods = module("""
        def test_floods():
            print("the first line")
            for _ in range(30):
                print("x" * 2**20)
            print("the last line")
            assert is_heavy(20)
    """)
    project.commit(BASE).write(UNTESTED_FIX | {"tests/test_floods.py": floods})
    flags = ("--python", project.python, "--quick", "--repeat", "2", "--jobs", "1", "--output", project.home / "out")
    (test,) = capped(project, "check", *flags)["tests"]
    assert f"{test['result']} {test['red']} {test['against']}" == CAUGHT
    red = next(attempt for attempt in test["attempts"] if attempt["outcome"] == "failed")
    log = (project.home / "out" / red["log"]).read_text()
    assert len(log) < 250_000 and "the first line" in log and "the last line" in log and "cut" in log


@pytest.mark.parametrize("file", ["redproof.toml", "pyproject.toml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_settings_as_editors_save_them(project, file, encoding):
    settings = '# Größe\r\n[tool.redproof]\r\nignore-paths = ["post"]\r\n'.encode(encoding)
    project.change(BASE | {file: settings}, UNTESTED_FIX)
    if encoding in ("utf-16-le", "cp1252"):
        with pytest.raises(RedproofError, match=f"{file} is not UTF-8"):
            read(project)
    else:
        assert read(project)["verdict"] == "nothing_to_prove"
