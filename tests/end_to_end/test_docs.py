"""The manual against the product.

A page's fenced blocks are run in order, as a reader would follow them:

- `diff` starts a new repository. Each `# path` line begins a file. The old lines are committed, and the new ones are
  left in the working tree.
- `python` with `# path` as its first line writes that file.
- `console` runs each `$ command`, and compares the output that is shown below it. A line of `...` matches any lines.
- `sh` shows no output, so each of its redproof commands needs an entry in `UNSHOWN_OUTPUT`.
"""

import contextlib
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from redproof.languages.python.reach.links import COSTS
from redproof.model import proof, trace
from redproof.model.settings import Settings

from support.github_server import GitHub
from support.projects import COMMAND

ROOT = Path(__file__).parents[2]
PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
FILE_HEADER = re.compile(r"^# (\S+\.\w+)\n", re.MULTILINE)


def fenced_blocks(page):
    """The language and the text of each block."""
    return re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [text for block_language, text in fenced_blocks(page) if block_language == language]


def shell_commands(page):
    """The commands in a page's `sh` blocks, without their comments."""
    lines = "\n".join(blocks(page, "sh")).replace(" && ", "\n").splitlines()
    return [command for line in lines if (command := re.sub(r"(^|\s)#.*", "", line).strip())]


def test_the_command_reference_is_current():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/write-reference"], text=True)
    assert PAGES["docs/commands.md"] == written


@pytest.mark.fast
@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("docs/verdicts.md", [word for kind in (trace.Verdict, trace.Result, trace.Status) for word in get_args(kind)]),
        ("docs/verdicts.md", [*get_args(trace.Reason), *trace.RISK_KINDS]),
        ("docs/prove.md", [*get_args(proof.ProofResult), *get_args(get_args(proof.ProofReason)[1])]),
        ("docs/settings.md", Settings.__struct_encode_fields__),
        ("docs/static.md", COSTS),
    ],
)
def test_every_name_is_explained(page, words):
    assert [word for word in words if f"`{word}`" not in PAGES[page]] == []


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", PAGES[page], flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.fast
@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = ((ROOT / page).parent / file).resolve() if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(str(target.relative_to(ROOT)))


@pytest.mark.fast
def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README.md" and f"({page})" not in PAGES["README.md"]] == []


def activate(project):
    """Give the project its interpreter as the active environment, and put redproof and ruff on the path."""
    project.env["VIRTUAL_ENV"] = str(project.python.parent.parent)
    project.env["PATH"] = f"{Path(COMMAND[0]).parent}:{project.env['PATH']}"
    return project


def run_in_shell(project, command):
    """The finished process, with both of its streams in `stdout`, as a terminal shows them."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, shell=True, cwd=project.root, env=project.env, text=True, timeout=300, **streams)


def files_in_diff(diff, sign):
    """The files before ("-") or after ("+") a `diff` block. The `# path` line is the first line of each."""
    files = {}
    _, *parts = FILE_HEADER.split(diff)
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [line[1:] for line in body.splitlines(keepends=True) if line[0] in (" ", sign)]
        if lines:
            files[path] = f"# {path}\n" + "".join(lines)
    return files


def apply_diff(project, diff):
    project.commit({".gitignore": "__pycache__/\n", "shop/__init__.py": ""} | files_in_diff(diff, "-"))
    project.write(files_in_diff(diff, "+")).git("add", "-A")
    return project


def commands_with_output(console_block):
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", console_block, re.MULTILINE)


def without_varying_parts(output):
    """The output with placeholders for its durations and commit hashes."""
    output = re.sub(r" +\d+\.\d+ ?s$", " TIME", output, flags=re.MULTILINE)
    return re.sub(r"\b[0-9a-f]{8}\b", "COMMIT", output)


def shows(shown, printed):
    """Whether the manual's output is what was printed, line for line."""
    lines = without_varying_parts(shown).splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, without_varying_parts(printed)) is not None


def exit_code_for(shown):
    """The exit code that goes with the verdict, or with pytest's summary, in the shown output."""
    return 1 if re.search(r"^(UNPROVEN|FAILED) ", shown, re.MULTILINE) else 0


@pytest.mark.fast
@pytest.mark.parametrize(
    ("shown", "printed", "matches"),
    [
        ("PROVEN   0.9 s\n", "PROVEN  12.0 s\n", True),
        ("PROVEN\n...\nend\n", "PROVEN\none\ntwo\nend\n", True),
        ("PROVEN\n...\n", "UNPROVEN\n", False),
        ("PROVEN\n", "PROVEN\nmore\n", False),
        ("red 3/3\n", "red 2/2\n", False),
        ("", "a warning\n", False),
    ],
)
def test_how_shown_output_is_compared(shown, printed, matches):
    assert shows(shown, printed) == matches


@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if blocks(page, "console")])
def test_a_page_shows_the_true_output(new_project, page):
    project = activate(new_project())
    for language, text in fenced_blocks(page):
        if language == "diff":
            project = apply_diff(activate(new_project()), text)
        elif language == "python" and (header := FILE_HEADER.match(text)):
            project.write({header[1]: text})
        elif language == "console":
            assert text.startswith("$ ")
            for command, shown in commands_with_output(text):
                done = run_in_shell(project, command)
                assert shows(shown, done.stdout), f"$ {command}\n{done.stdout}\nThe manual shows:\n{shown}"
                assert done.returncode == exit_code_for(shown), command


@pytest.fixture
def shop(project):
    """The project that the manual's examples speak of: an uncommitted fix, its test, and every file that they name."""
    issue = "# Late\n\n## Acceptance criteria\n- In shop/expiry.py, an order must expire at its deadline\n"
    draft = blocks("docs/issue.md", "json")[0]
    project.write({"issue.md": issue, "draft.json": draft, "summary.md": "See shop/expiry.py."})
    project.write({".git/info/exclude": "eval\n"})
    (project.root / "eval").symlink_to(ROOT / "eval")
    return apply_diff(activate(project), blocks("docs/prove.md", "diff")[0])


PROVEN = r"\APROVEN  the changed test catches the old behaviour"
ACTIONABLE = r"\AACTIONABLE  1 explicit criterion.*shop/expiry.py +VERIFIED"
BENCH = r"pass  01-explicit-criteria.*verdict +ACTIONABLE +ACTIONABLE"
UNSHOWN_OUTPUT = {
    "redproof bench": BENCH,
    "redproof bench --verbose": BENCH + r".*first_file +shop/expiry.py +shop/expiry.py",
    "redproof bench eval/fixtures": BENCH,
    "redproof check": PROVEN,
    "redproof check --claims summary.md": PROVEN + r".*shop/expiry.py +changed, change pinned",
    "redproof check --fail-on change_untested": PROVEN,
    "redproof check --format html > proof.html": r"\A<!doctype html>.*tests/test_expiry.py::test_at_deadline",
    "redproof check --format markdown": r"\A### ✅ PROVEN: .*`tests/test_expiry.py::test_at_deadline`: red 3/3",
    "redproof check --output ../report": PROVEN,
    "redproof doctor": r"\AREADY .*tests/test_expiry.py",
    "redproof init": r"would create redproof.toml.*Nothing was written",
    "redproof init --write": r"\A\+ created redproof.toml.*\+ created .claude/settings.json",
    "redproof issue OWNER/REPO#12": r"\AACTIONABLE  2 explicit criteria.*AC-2: A negative time is refused",
    "redproof issue issue.md": ACTIONABLE + r".*Claim Gate: 0 rejected",
    "redproof issue issue.md --draft draft.json": ACTIONABLE + r".*Claim Gate: 1 rejected\n +· pip install",
    "redproof issue issue.md --format markdown": r"\A\*\*ACTIONABLE\*\*: 1 explicit.*`shop/expiry.py` \(VERIFIED",
    "redproof session start today": r"\AStarted session today\.",
}
SHELL_COMMANDS = sorted({command for page in PAGES for command in shell_commands(page)})
SERVERS = [command for command in SHELL_COMMANDS if command.startswith("redproof ui")]
EXAMPLES = [command for command in SHELL_COMMANDS if command.startswith("redproof ") and command not in SERVERS]


@pytest.mark.fast
def test_every_example_has_an_expected_output():
    assert sorted(UNSHOWN_OUTPUT) == EXAMPLES


@pytest.mark.parametrize("command", EXAMPLES)
def test_an_example_runs(shop, command):
    with contextlib.ExitStack() as cleanup:
        if "OWNER/REPO" in command:
            github = GitHub()
            cleanup.callback(github.stop)
            shop.env["GITHUB_API_URL"] = github.url
        output = shop.sh(re.sub(r"OWNER/REPO#\d+", "acme/shop#7", command))
    if " > " in command:
        output = (shop.root / command.split()[-1]).read_text()
    assert re.search(UNSHOWN_OUTPUT[command], output, re.DOTALL), output


@pytest.mark.parametrize("command", SERVERS)
def test_an_example_starts_the_page(shop, command):
    with shop.start(*shlex.split(command)[1:], "--no-open", "--port", "0") as server:
        first_line = server.stdout.readline()
        server.terminate()
    assert "http://127.0.0.1:" in first_line


@pytest.mark.fast
def test_the_other_examples_name_what_exists():
    """They set this clone up, install it or measure it, which needs the network."""
    scripts = re.findall(r"\b(?:scripts|benchmarks)/\S+", "\n".join(SHELL_COMMANDS))
    assert scripts and [script for script in scripts if not (ROOT / script).exists()] == []


def test_the_settings_example(project):
    activate(project).write({"pyproject.toml": blocks("docs/settings.md", "toml")[0]})
    apply_diff(project, blocks("docs/prove.md", "diff")[0]).write({"tests/test_expiry.py": None})
    assert project.check("--static", revisions=None).blocking == {"change_untested"}
