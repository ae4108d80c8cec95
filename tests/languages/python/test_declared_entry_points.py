"""Entry points are read from every usual manifest, and never guessed."""

import pytest

from redproof.languages.python.declared_entry_points import (
    declared_entry_points,
    format_entry_points,
    parse_entry_points,
)

pytestmark = pytest.mark.fast
SCRIPT = {("console_scripts", "Go"): "a:b"}
PLUGIN = {("Shop.formats", "tsv"): "a:b"}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("pyproject.toml", '[project.scripts]\nGo = "a:b"', SCRIPT),
        ("pyproject.toml", '[project.entry-points."Shop.formats"]\ntsv = "a:b"', PLUGIN),
        ("pyproject.toml", '[tool.poetry.scripts]\nGo = {reference = "a:b", type = "console"}', SCRIPT),
        ("pyproject.toml", '[tool.poetry.scripts]\nGo = {reference = "go.sh", type = "file"}', {}),
        ("pyproject.toml", '[tool.poetry.plugins."Shop.formats"]\ntsv = "a:b"', PLUGIN),
        ("pyproject.toml", '[project]\nname = "shop"', {}),
        ("pyproject.toml", '[project]\ndynamic = ["entry-points"]', None),
        ("pyproject.toml", "[project\nname = 1", None),
        ("setup.cfg", "[options.entry_points]\nShop.formats =\n    tsv = a : b\n", PLUGIN),
        ("setup.cfg", "[options]\nentry_points = file: points.cfg\n", None),
        ("setup.py", "setup(entry_points={'console_scripts': ['Go=a:b']})", SCRIPT),
        ("setup.py", "setuptools.setup(entry_points='''\n  [console_scripts]\n  Go = a:b\n''')", SCRIPT),
        ("setup.py", "ALL = ['Go = a:b']\nsetup(entry_points=dict(console_scripts=ALL))", SCRIPT),
        ("setup.py", "ALL = {}\nALL.update(more())\nsetup(entry_points=ALL)", None),
        ("setup.py", "setup(entry_points=find())", None),
        ("setup.py", "setup(**options)", None),
        ("setup.py", "setup(name='shop')", {}),
        ("README", "", None),
    ],
)
def test_declared(name, content, expected):
    assert declared_entry_points({name: content.encode()}.get) == expected


def test_the_written_text_reads_back():
    assert parse_entry_points(format_entry_points(SCRIPT | PLUGIN).encode()) == SCRIPT | PLUGIN
