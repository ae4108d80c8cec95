"""`redproof init`, and the hooks that it writes, called as Claude Code calls them."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest
import yaml

from redproof.cli.main import redproof
from redproof.git.repository import main_worktree
from redproof.model.settings import Settings
from redproof.workflows.setup.templates import template

from support.linters import assert_actionlint_accepts
from support.parcels import BASE, FIX, RIGHT, UNTESTED_FIX, module

CLAUDE, SKILL, WORKFLOW = ".claude/settings.json", ".claude/skills/redproof/SKILL.md", ".github/workflows/redproof.yml"


def test_it_shows_then_adds_and_twice_is_once(project):
    before = project.commit(BASE).state()
    shown = project.run("init").stdout
    assert project.state() == before and "redproof hook stop" in shown and "--write" in shown
    assert project.run("init", "--write").returncode == 0
    assert set(project.git("ls-files", "--others").splitlines()) == {"redproof.toml", CLAUDE, SKILL, WORKFLOW}
    _, again = project.json("init", "--write")
    assert {step["action"] for step in again["steps"]} == {"keep"}
    assert project.check(revisions=None)["verdict"] == "nothing_to_prove"


def test_strict_is_offered_and_added_once(project):
    assert "--strict" in project.run("init", "--write", "--only", "hooks").stdout
    for _ in range(2):
        project.run("init", "--write", "--only", "hooks", "--strict")
    ((stop,),) = (group["hooks"] for group in json.loads((project.root / CLAUDE).read_text())["hooks"]["Stop"])
    assert stop["command"] == "redproof hook stop --strict"


def test_what_exists_is_kept(project):
    theirs = {"hooks": [{"type": "command", "command": "make lint"}]}
    settings = {"env": {"GREETING": "grüß"}, "hooks": {"Stop": [theirs]}}
    mine = {SKILL: b"mine", WORKFLOW: b"mine", "pyproject.toml": b"[tool.redproof]\nrepeat = 2\n"}
    project.write(mine | {CLAUDE: json.dumps(settings).encode("utf-16")}).run("init", "--write")
    assert {name: (project.root / name).read_bytes() for name in mine} == mine
    assert not (project.root / "redproof.toml").exists()
    merged = json.loads((project.root / CLAUDE).read_text())
    assert merged["env"] == settings["env"] and merged["hooks"]["Stop"][0] == theirs
    assert len(merged["hooks"]["Stop"]) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_files_from_windows_keep_their_settings_and_line_endings(project, encoding):
    files = {"pyproject.toml": "[tool.redproof]\r\nrepeat = 2\r\n", CLAUDE: '{\r\n\t"model": "x"\r\n}\r\n'}
    project.write({name: text.encode(encoding) for name, text in files.items()}).run("init", "--write")
    assert not (project.root / "redproof.toml").exists()
    assert (project.root / CLAUDE).read_bytes().startswith(b'{\r\n\t"model": "x",\r\n\t"hooks"')


@pytest.mark.parametrize("content", ["{// a comment\n}", "[]", '{"hooks": {"Stop": {}}}', '{"a": 1, "a": 2}'])
def test_settings_that_cannot_be_extended_are_left_alone(project, content):
    _, plan = project.write({CLAUDE: content}).json("init", "--write", "--only", "hooks")
    assert "not added" in plan["steps"][0]["why"]


def test_nothing_is_written_through_a_link_out_of_the_repository(project):
    (project.root / ".claude").symlink_to(project.marks)
    project.run("init", "--write")
    assert list(project.marks.iterdir()) == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (None, "vars.REDPROOF_SOURCE"),
        ("https://git.example.com/tools/redproof.git", "SOURCE: https://git.example.com/tools/redproof.git"),
        ("https://github.com/example/redproof.git@v1", "uses: example/redproof@v1"),
    ],
)
def test_the_workflow(project, source, expected):
    project.write({"pyproject.toml": "[project]\noptional-dependencies.test = []\n", "requirements/tests.txt": ""})
    project.run("init", "--write", "--only", "workflow", *(["--source", source] if source else []))
    text = (project.root / WORKFLOW).read_text()
    assert expected in text and "-r requirements/tests.txt -e '.[test]'" in text
    assert "merge_group" in yaml.safe_load(text)[True]  # YAML 1.1 reads `on` so
    assert yaml.safe_load(text)["permissions"] == {"contents": "read"}
    assert_actionlint_accepts(project.root)


def test_the_settings_template_shows_the_real_defaults():
    values = tomllib.loads("\n".join(re.findall(r"^# ([\w-]+ = .*)", template("settings.toml"), re.MULTILINE)))
    assert len(values) > 5 and msgspec.convert(values, Settings) == Settings()


def test_the_skill_names_only_commands_and_options_that_exist():
    skill = template("SKILL.md")
    assert yaml.safe_load(skill.split("---")[1]).keys() == {"name", "description"}
    commands = [*redproof.commands.values(), *redproof.commands["run"].commands.values()]
    assert set(re.findall(r"(?:`|^)redproof (\w+)", skill, re.MULTILINE)) <= set(redproof.commands)
    assert set(re.findall(r"--\w[\w-]+", skill)) <= {name for own in commands for p in own.params for name in p.opts}


@pytest.fixture
def claude(project):
    """Calls the command that init put into the settings for an event."""
    project.commit(BASE | {"redproof.toml": f'repeat = 2\npython = "{project.python}"\n'}).run("init", "--write")
    env = project.env | {"PATH": f"{Path(sys.executable).parent}:{project.env['PATH']}"}
    env["CLAUDE_PROJECT_DIR"] = str(project.root)
    hooks = json.loads((project.root / CLAUDE).read_text())["hooks"]

    def call(event, raw=None, **fields):
        given = raw or json.dumps({"session_id": "a/1", "cwd": str(project.marks), "hook_event_name": event} | fields)
        command = hooks[event][0]["hooks"][0]["command"]
        done = subprocess.run(
            command, shell=True, input=given, cwd=project.marks, env=env, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    return call


def test_a_stop_is_refused_until_the_sessions_change_is_proven(project, claude):
    project.write({"post/earlier.py": "def untested():\n    return 1\n"})
    assert "--session claude-a_1" in claude("SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    assert claude("Stop", stop_hook_active=False) == {}

    project.write(UNTESTED_FIX)
    claude("SessionStart", source="compact")
    refusal = claude("Stop", stop_hook_active=False)
    assert refusal["decision"] == "block"
    assert "post/weight.py:1" in refusal["reason"] and "Add a test" in refusal["reason"]
    assert "refactor" not in refusal["reason"] + project.run("check", "--quick", "--session=claude-a_1").stdout

    project.write(FIX | {"tests/test_light.py": module("def test_light():\n    assert not is_heavy(19.9)\n")})
    assert claude("Stop", stop_hook_active=True) == {}


def test_gaps_are_handed_over_once_and_block_under_strict(project, claude):
    claude("SessionStart", source="startup")
    project.write(FIX | {"post/weight.py": "def is_heavy(kilos):\n    return kilos >= 20 and kilos < 900\n"})
    strict = project.run("hook", "stop", "--strict", stdin='{"session_id": "another"}')
    assert "post/weight.py:2" in json.loads(strict.stdout)["reason"]

    handed_over = claude("Stop")
    assert "decision" not in handed_over and "only in part" in handed_over["systemMessage"]
    assert re.search(
        r"tests to write.*\n- post/weight.py:2: .* `\+ ", handed_over["hookSpecificOutput"]["additionalContext"]
    )
    project.write({"README.md": "Another state, with the same gap."})
    assert claude("Stop", stop_hook_active=True).keys() == {"systemMessage"}


def test_refusals_end(project, claude):
    def stop_after_editing(number, active):
        project.write({"post/weight.py": RIGHT + f"# {number}\n"})
        return claude("Stop", stop_hook_active=active)

    assert "decision" in stop_after_editing(0, True)  # another hook has set the flag
    assert "still unproven" in stop_after_editing(0, True)["systemMessage"]
    assert stop_after_editing(0, False).keys() == {"systemMessage"}  # a later turn
    assert ["decision" in stop_after_editing(number, True) for number in (1, 2, 3, 4)] == [True, True, True, False]


def test_a_pause_is_not_refused_and_a_fork_keeps_earlier_edits(project, claude):
    project.write({"post/earlier.py": "def untested():\n    return 1\n"})
    claude("SessionStart", source="startup")
    project.commit(UNTESTED_FIX)
    paused = claude("Stop", background_tasks=[{"id": "b1", "type": "shell", "status": "running"}])
    assert paused.keys() == {"systemMessage"}

    assert "--session claude-a_1" in str(claude("SessionStart", source="fork", session_id="fork"))
    reason = claude("Stop", session_id="fork")["reason"]
    assert "post/weight.py:1" in reason and "earlier" not in reason

    claude("SessionStart", source="startup", session_id="later")
    (transcript := project.home / "fork.jsonl").write_text('{"forkedFrom":{"sessionId":"a_1"},"sessionId":"second"}')
    assert "--session claude-a_1" in str(
        claude("SessionStart", source="fork", session_id="second", transcript_path=str(transcript))
    )


def test_a_hook_that_cannot_check_says_so_and_does_not_loop(project, claude):
    assert "not a hook's JSON" in claude("Stop", raw="[")["systemMessage"]
    project.write({"redproof.toml": "repaet = 2\n"})
    assert "repaet" in claude("Stop", stop_hook_active=False)["reason"]
    assert claude("Stop", stop_hook_active=True).keys() == {"systemMessage"}


def test_the_hooks_follow_the_agent_into_a_worktree(project, claude):
    linked = project.commit().home / "linked"
    project.write({"post/earlier.py": "def untested():\n    return 1\n", "post/weight.py": RIGHT})
    claude("SessionStart", source="startup")
    project.git("worktree", "add", "-q", "-b", "side", linked)
    assert claude("Stop", cwd=str(linked)) == {}
    assert (main_worktree(linked), main_worktree(project.root)) == (project.root, None)

    (linked / "post/weight.py").write_text(RIGHT)
    claude("SessionStart", source="compact", cwd=str(linked))
    assert "post/weight.py:1" in claude("Stop", cwd=str(linked / "post"))["reason"]


def test_the_user_hears_of_a_claim_or_a_waiver(project, claude):
    claude("SessionStart", source="startup")
    project.commit(UNTESTED_FIX, "Fix it\n\nRedproof-Allow: no_witness it is obvious")
    answer = claude("Stop")
    assert "decision" not in answer and "unchecked" in answer["systemMessage"]
    assert 'no_witness: "it is obvious"' in answer["systemMessage"]
    project.git("commit", "--amend", "-m", "refactor: turn it")
    assert 'claimed by "refactor: turn it"' in claude("Stop")["systemMessage"]


def test_a_wrong_option_is_no_refusal(project):
    assert project.run("hook", "stop", "--static").returncode == 2
    project.env["CLAUDE_PROJECT_DIR"] = str(project.root)
    done = project.run("hook", "stop", "--static")
    assert done.returncode == 1 and "--static" in done.stderr
