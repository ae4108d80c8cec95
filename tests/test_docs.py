"""The manual against the product."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import click
import pytest
from projects import COMMAND

from redproof.cli.main import redproof
from redproof.model import proof, trace
from redproof.model.settings import Settings
from redproof.source.links import COSTS

ROOT = Path(__file__).parent.parent
PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("redproof ")]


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


@pytest.mark.parametrize("words", [words for page in sorted(PAGES) for words in commands(page)], ids=" ".join)
def test_every_example_uses_real_commands_and_flags(words):
    command = redproof
    while isinstance(command, click.Group) and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:] or ["--help"]
    flags = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
    own = words[: words.index("--")] if "--" in words else words
    assert {word.partition("=")[0] for word in own if word.startswith("--")} <= flags


@pytest.fixture
def shop(project):
    """The project that the manual's examples speak of, with its bug, and `python` on the path."""
    project.env["VIRTUAL_ENV"] = str(project.python.parent.parent)
    expiry = "def expired(now, deadline):\n    return now > deadline\n"
    return project.commit({".gitignore": "__pycache__/\n", "shop/__init__.py": "", "shop/expiry.py": expiry})


FIX = {"shop/expiry.py": "def expired(now, deadline):\n    return now >= deadline\n"}
IMPORT = "from shop.expiry import expired\n\n"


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
