"""The manual against the product."""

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


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def examples(page):
    """The shell commands of a page, without their comments."""
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ").replace(" && ", "\n").splitlines()
    return [command for line in lines if (command := re.sub(r"(^|\s)#.*", "", line).strip())]


def commands(page):
    return [shlex.split(line)[1:] for line in examples(page) if line.startswith("redproof ")]


def test_the_command_reference_is_current():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/write-reference"], text=True)
    assert PAGES["docs/commands.md"] == written


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("docs/verdicts.md", [word for kind in (trace.Verdict, trace.Result, trace.Status) for word in get_args(kind)]),
        ("docs/verdicts.md", [*get_args(trace.Reason), *trace.RISK_KINDS]),
        ("docs/prove.md", [*get_args(proof.ProofResult), *get_args(get_args(proof.ProofReason)[1])]),
        ("docs/settings.md", Settings.__struct_encode_fields__),
        ("docs/check.md", COSTS),
    ],
)
def test_every_name_is_explained(page, words):
    assert [word for word in words if f"`{word}`" not in PAGES[page]] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = ((ROOT / page).parent / file).resolve() if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(str(target.relative_to(ROOT)))


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README.md" and f"({page})" not in PAGES["README.md"]] == []


@pytest.fixture
def shop(project):
    """The project that the manual's examples speak of, with its bug, and `python` on the path."""
    project.env["VIRTUAL_ENV"] = str(project.python.parent.parent)
    expiry = "def expired(now, deadline):\n    return now > deadline\n"
    return project.commit({".gitignore": "__pycache__/\n", "shop/__init__.py": "", "shop/expiry.py": expiry})


FIX = {"shop/expiry.py": "def expired(now, deadline):\n    return now >= deadline\n"}
IMPORT = "from shop.expiry import expired\n\n"


STORIES = ("docs/check.md", "docs/prove.md", "docs/runs.md")  # their commands are run in order, further down
OTHERS = sorted({line for page in PAGES.keys() - STORIES for line in examples(page) if line.startswith("redproof ")})


@pytest.fixture
def reader(shop):
    """The shop with its fix, and every file that an example names."""
    issue = "# Late\n\n## Acceptance criteria\n- In shop/expiry.py, an order must expire at its deadline\n"
    shop.commit(
        {"issue.md": issue, "draft.json": blocks("docs/issue.md", "json")[0], "summary.md": "See shop/expiry.py."}
    )
    shop.write(FIX | {"tests/test_expiry.py": IMPORT + blocks("docs/prove.md", "python")[0]})
    (shop.root / "eval").symlink_to(ROOT / "eval")
    shop.write({".git/info/exclude": "eval\n"})
    shop.env["PATH"] = f"{Path(COMMAND[0]).parent}:{shop.env['PATH']}"
    return shop


@pytest.mark.parametrize("line", OTHERS)
def test_an_example_runs(reader, line):
    words = shlex.split(line)
    if words[1] == "ui":
        with reader.start(*words[1:], "--no-open", "--port", "0") as server:
            first_line = server.stdout.readline()
            server.terminate()
        assert "http://127.0.0.1:" in first_line
    elif "OWNER/REPO" in line:
        with contextlib.ExitStack() as cleanup:
            github = GitHub()
            cleanup.callback(github.stop)
            reader.env["GITHUB_API_URL"] = github.url
            assert "ACTIONABLE" in reader.sh(re.sub(r"OWNER/REPO#\d+", "acme/shop#7", line))
    else:
        assert reader.sh(line) or (reader.root / words[-1]).stat().st_size


def test_the_other_examples_name_what_exists():
    """They set this clone up, install it or measure it, which needs the network."""
    lines = [line for page in PAGES for line in examples(page) if not line.startswith("redproof ")]
    scripts = re.findall(r"\b(?:scripts|benchmarks)/\S+", "\n".join(lines))
    assert scripts and [script for script in scripts if not (ROOT / script).exists()] == []


def test_the_first_check_and_the_proof(shop):
    shop.write(FIX | {"tests/test_expiry.py": IMPORT + blocks("docs/prove.md", "python")[0]})
    [check] = commands("docs/check.md")
    assert shop.run(*check).stdout.startswith("PROVEN")
    [prove] = commands("docs/prove.md")
    assert shop.commit().run(*prove).stdout.startswith("SUPPORTED")


def test_the_settings_example(shop):
    shop.commit({"pyproject.toml": blocks("docs/settings.md", "toml")[0]}).write(FIX)
    assert shop.check("--static", revisions=None).blocking == {"change_untested"}


def test_the_recorded_run(shop):
    shop.commit({"spec.md": "## Acceptance criteria\n- An order is expired at its deadline.\n"})
    shop.write({"tests/test_expiry.py": IMPORT + "def test_at():\n    assert expired(10, 10)\n"})
    shop.env["PATH"] = f"{Path(COMMAND[0]).parent}:{shop.env['PATH']}"  # for ruff
    shop.write({"ruff.toml": 'lint.select = ["F"]\n'})
    check, start, red, *rest = commands("docs/runs.md")
    assert [shop.run(*words).returncode for words in (check, start, red)] == [1, 0, 1]
    shop.write(FIX)
    results = [shop.run(*words) for words in rest]
    assert [result.returncode for result in results] == [0] * len(rest)
    assert results[-1].stdout.startswith("PROVEN")
