"""Reading and stubbing hold up on real code: some of the standard library's modules."""

import ast
import importlib
import inspect

import pytest

from support.static_check import read

NAMES = ["contextlib", "fractions", "functools", "graphlib", "sched", "selectors", "shlex", "string", "textwrap"]
SOURCES = {f"post/own_{name}.py": inspect.getsource(importlib.import_module(name)) for name in NAMES}


def encoded(sources):
    return {path: source.encode() for path, source in sources.items()}


def test_reformatting_is_no_change(project):
    reformatted = {path: ast.unparse(ast.parse(source)) for path, source in SOURCES.items()}
    trace = read(project.change(encoded(SOURCES), encoded(reformatted)))
    assert (trace["verdict"], len(trace["not_judged"])) == ("nothing_to_prove", len(NAMES))


def functions_of(node, prefix=""):
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            yield from functions_of(child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + child.name, child


@pytest.mark.parametrize("offset", range(2))
def test_exactly_the_edited_functions_are_changes(project, offset):
    edited, expected = {}, set()
    for path, source in SOURCES.items():
        tree = ast.parse(source)
        for name, node in list(functions_of(tree))[offset::2]:
            node.body.insert(int(ast.get_docstring(node) is not None), ast.parse("print()").body[0])
            expected.add(f"{path}::{name}")
        edited[path] = ast.unparse(tree)
    assert {row["id"] for row in read(project.change(encoded(SOURCES), encoded(edited)))["changes"]} == expected


def test_importing_new_modules_is_neither_proof_nor_an_obstacle(project):
    tests = "".join(f"def test_{name}():\n    from post import own_{name}\n    assert own_{name}\n" for name in NAMES)
    head = encoded(SOURCES) | {"tests/test_imports.py": tests}
    trace = project.change({"post/__init__.py": ""}, head).check("--quick", "--repeat", "2")
    assert {row["id"]: row["result"] for row in trace["tests"]} == {
        f"tests/test_imports.py::test_{name}": "passes_on_both" for name in NAMES
    }
