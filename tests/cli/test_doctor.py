"""`redproof doctor`, and completion in a real shell."""

import sys
from pathlib import Path

from support.parcels import BASE, moved
from support.projects import make_environment

LAYOUT = moved(BASE, "post/", "src/post/") | {
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.redproof]\nrepeat = 2\n',
    "tests/data/prices.csv": "1\n",
    "tests/conftest.py": "",
}


def reasons(choices):
    return {choice["value"]: choice["why"] for choice in choices}


def test_it_says_what_would_be_used_and_why(project):
    python = make_environment(project.commit(LAYOUT).root / ".venv", "pytest")
    code, found = project.json("doctor")
    assert (code, found["problems"]) == (0, [])
    assert found["interpreter"]["value"] == str(python) and ".venv" in found["interpreter"]["why"]
    assert found["pytest"] == project.call(python, "-B", "-c", "import pytest; print(pytest.__version__)")
    assert (found["settings"]["value"], found["changed_settings"]) == ("pyproject.toml", {"repeat": 2})
    assert "addopts: -q" in reasons(found["pytest_configuration"])["pyproject.toml"]
    assert list(reasons(found["import_roots"])) == ["src", "."]
    test_side = reasons(found["test_side"])
    assert set(test_side) == {"tests/conftest.py", "tests/data/prices.csv", "tests/test_weight.py"}
    assert "test folder tests/" in test_side["tests/data/prices.csv"]

    project.env["VIRTUAL_ENV"] = str(project.python.parent.parent)
    text = project.run("doctor").stdout
    assert text.startswith("READY") and "VIRTUAL_ENV" in text and "tests/test_weight.py" in text


def test_a_local_plugin_is_on_the_test_side(project):
    fixture = "import pytest\n@pytest.fixture\ndef db():\n    return {}\n"
    project.commit(BASE | {"fixtures/db.py": fixture, "fixtures/rows.csv": "1\n", "plugin.py": fixture})
    code, found = project.json("doctor", "--python", project.python)
    plugins = {path for path, why in reasons(found["test_side"]).items() if "local pytest plugin" in why}
    assert (code, plugins) == (0, {"fixtures/db.py", "fixtures/rows.csv", "plugin.py"})


def test_one_problem_does_not_hide_another(project):
    project.commit(BASE | {"redproof.toml": "repaet = 2\n"})
    code, found = project.json("doctor", "--python", make_environment(project.home / "bare"))
    assert code == 2
    assert [problem["code"] for problem in found["problems"]] == ["bad_setting", "no_pytest"]
    assert found["interpreter"]["why"] == "named by --python" and found["test_side"]


def test_only_the_settings_that_are_read_are_shown_as_such(project):
    project.commit(LAYOUT | {"redproof.toml": "timeout = 5\n"})
    _, found = project.json("doctor", "--python", project.python)
    assert (found["settings"]["value"], found["changed_settings"]) == ("redproof.toml", {"timeout": 5})
    assert any("pyproject.toml is not read" in note for note in found["notes"])


def test_a_manifest_that_hides_its_project_is_named(project):
    project.commit(BASE | {"web/package.json": '{"scripts": {"test": "vitest"},}'})
    _, found = project.json("doctor", "--python", project.python)
    assert any(note.startswith("web/package.json is not valid JSON") for note in found["notes"])


def test_completion_in_bash(project):
    project.commit(BASE, tag="release")
    project.env["PATH"] = f"{Path(sys.executable).parent}:{project.env['PATH']}"

    def completed(*words):
        script = 'eval "$(redproof completion bash)"; COMP_WORDS=(redproof "$@"); COMP_CWORD=$#'
        script += '; _redproof_completion redproof; echo "${COMPREPLY[@]}"'
        return project.call("bash", "-c", script, "bash", *words).split()

    assert completed("doc") == ["doctor"]
    assert completed("check", "--sa") == ["--sandbox"]
    assert completed("check", "--format", "sa") == ["sarif"]
    assert completed("check", "main..re") == ["main..release"]
    assert completed("check", "--allow", "no_witness,blast") == ["no_witness,blast_radius"]
