"""What a person sees: the report on a terminal, and the output folder."""

import contextlib
import json
import os
import pty

import pytest

from support.parcels import BASE, FIX, LIMIT, UNTESTED_FIX, module


def report(project, *flags):
    return project.run("check", "old..new", "--python", project.python, "--repeat", "2", *flags)


@pytest.fixture(scope="module")
def sample(new_project):
    return new_project().change(BASE, FIX)


def test_the_verdict_comes_first_then_the_evidence_then_the_limits(sample):
    done = report(sample)
    lines = done.stdout.splitlines()
    assert lines[0].startswith("PROVEN  the changed test catches the old behaviour")
    assert LIMIT in lines[1] and "red 2/2 → green 2/2" in lines[1]
    assert "assert is_heavy(20)" in lines[2] and "tests/test_weight.py:9" in lines[2]
    assert "isolate files, not execution" in lines[-1]
    assert done.stderr == "" and "\x1b" not in done.stdout


def test_five_hundred_tests_fit_a_screen(project):
    name = "test_a_parcel_that_weighs_about_as_much_as_the_limit_allows_for_one_carrier_on_foot"
    tests = "".join(f"def {name}_{n}():\n    assert is_heavy({20 if n < 8 else 21 + n})\n" for n in range(500))
    project.change(BASE, UNTESTED_FIX | {"tests/a/rather/deep/folder/of/tests/test_many.py": module(tests)})
    project.env["COLUMNS"] = "80"
    lines = report(project, "--quick").stdout.splitlines()
    assert "8 of 500" in lines[0]
    assert max(map(len, lines)) <= 80
    assert len(lines) <= 60


def test_control_characters_from_the_project_are_defused(project):
    test = module("def test_bell():\n    raise ValueError('\\x1b[2J\\x07\\rPROVEN\\u202e')\n")
    text = report(project.change(BASE, UNTESTED_FIX | {"tests/test_\x1bc.py": test}), "--quick", "-v").stdout
    assert text.startswith("UNPROVEN") and "ValueError" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_a_terminal_that_only_knows_ascii(project):
    project.change(BASE, UNTESTED_FIX).env["PYTHONIOENCODING"] = "ascii"
    done = report(project, "--static")
    assert (done.returncode, done.stdout.isascii()) == (0, True)


def on_a_terminal(project, **variables):
    master, terminal = pty.openpty()
    arguments = ("check", "old..new", "--quick", "--repeat", "2", "--python", project.python)
    process = project.start(
        *arguments, stdout=terminal, stderr=terminal, env=project.env | {"TERM": "xterm"} | variables
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux ends a terminal's output
        while chunk := os.read(master, 4096):
            shown += chunk
    os.close(master)
    assert process.wait() == 0
    progress, _, rest = shown.decode().rpartition("\r\x1b[K")
    return progress, rest


def test_a_terminal_gets_colour_and_progress_that_is_wiped(sample):
    progress, rest = on_a_terminal(sample)
    assert "running" in progress and "\n" not in progress
    assert rest.startswith("\x1b[32m") and "PROVEN" in rest


def test_no_color(sample):
    _, rest = on_a_terminal(sample, NO_COLOR="1")
    assert rest.startswith("PROVEN") and "\x1b" not in rest


def test_a_closed_pipe_does_not_change_the_exit_code(sample):
    process = sample.start("check", "old..new", "--static")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_the_output_folder_has_the_reports_and_logs(sample, tmp_path):
    trace = sample.check("--quick", "--output", tmp_path / "out")
    assert json.loads((tmp_path / "out/report.json").read_text()) == trace
    assert (tmp_path / "out/report.txt").read_text().startswith("PROVEN")
    reds = [attempt for attempt in trace.test(LIMIT)["attempts"] if attempt["outcome"] == "failed"]
    assert [(tmp_path / "out" / attempt["log"]).read_text().count("AssertionError: LIMIT") > 0 for attempt in reds] == [
        True
    ] * 3
