"""What import-linter cannot see: knowledge that travels in strings, cycles between modules, and names used twice."""

import ast
import builtins
import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.fast

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src/redproof"
TREES = {file.relative_to(SOURCE).as_posix(): ast.parse(file.read_bytes()) for file in sorted(SOURCE.rglob("*.py"))}
NEUTRAL = ("judge/", "model/", "interfaces/", "execute/", "workflows/check/", "workflows/page/", "workflows/runs/")
NEUTRAL += ("git/", "ledger/", "storage/", "system/", "runners/junit/")
NAMES_OF_RUNNERS = "model/project.py"
ERRORS = [name for name in dir(builtins) if name.endswith("Error")] + ["FixtureLookupError"]
PYTHON_WORDS = re.compile(rf"\.py\b|pytest|conftest|\b({'|'.join(ERRORS)})\b")


def strings_in(tree):
    """Every string but the docstrings, which may give examples."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings)
    return [str(node.value) for node in constants if isinstance(node.value, str | bytes)]


def test_the_pattern_finds_python_where_it_belongs():
    assert any(map(PYTHON_WORDS.search, strings_in(TREES["languages/python/failures/rules.py"])))


def test_no_neutral_rule_knows_python_or_pytest():
    neutral = {path: tree for path, tree in TREES.items() if path.startswith(NEUTRAL) and path != NAMES_OF_RUNNERS}
    assert [
        (path, text) for path, tree in neutral.items() for text in strings_in(tree) if PYTHON_WORDS.search(text)
    ] == []


def test_no_modules_import_each_other():
    """Imports inside functions count too."""
    graph = {}
    for path, tree in TREES.items():
        imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level]
        names = {name for node in imports for name in (node.module, *(f"{node.module}.{a.name}" for a in node.names))}
        graph["redproof." + path.removesuffix(".py").replace("/", ".")] = names
    assert "redproof.judge.check.trace" in graphlib.TopologicalSorter(graph).static_order()  # raises for a cycle


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for path, tree in TREES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path)
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_the_architecture_page_names_files_that_exist():
    named = re.findall(r"`([\w/]+/[\w/]*(?:\.\w+)?)`", (ROOT / "docs/architecture.md").read_text())
    assert len(named) > 20
    assert [name for name in named if not (SOURCE / name).exists() and not (ROOT / name).exists()] == []
