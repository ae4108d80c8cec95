"""`redproof --help` lists the commands under headings."""

import re

import pytest
from click.testing import CliRunner

from redproof.cli.main import redproof

pytestmark = pytest.mark.fast


def listed_commands():
    """The commands as a script finds them: after the first "Commands:", indented by two spaces."""
    text = CliRunner().invoke(redproof, ["--help"]).output
    return re.findall(r"^  (\w+)  ", text.partition("Commands:")[2], re.MULTILINE)


def test_a_script_finds_every_command_once():
    assert sorted(listed_commands()) == sorted(redproof.commands)


def test_everyday_commands_come_first():
    assert listed_commands()[:2] == ["check", "ui"]
