"""Reading and writing syntax that only the project's Python knows."""

import ast
import copy
import subprocess
import sys
from pathlib import Path

import pytest

from redproof.interfaces.language import Toolchain
from redproof.languages.python.definitions import definitions_in
from redproof.languages.python.stamps.digests import digested
from redproof.languages.python.syntax import parser_process
from redproof.languages.python.syntax.find_name import presence_of
from redproof.languages.python.syntax.fingerprint import class_header, fingerprint
from redproof.languages.python.syntax.module import bound_names, parse
from redproof.languages.python.syntax.newer_python import NEWER_PYTHON
from redproof.languages.python.syntax.parser import unparse, why_unparsed
from redproof.languages.python.syntax.unparse import editable, render

from support.newer_python import python_with_syntax_of

ALIAS = "type Id = int\n"
SYNTAX = [
    (12, "type Pair[T] = tuple[T, T]"),
    (12, "def first[T: int, *Ts, **P](items: list[T]) -> T:\n    return items[0]"),
    (12, "async def first[T](items):\n    return items[0]"),
    (12, "class Box[T](Base):\n    type Inner = list[T]"),
    (12, 'label = f"{row["id"]!r:>{width}}"'),
    (12, "label = f\"{'\\n'.join(rows)}\""),
    (12, 'label = f"{\n    total  # why\n}"'),
    (13, "class Box[T = int]:\n    pass"),
    (14, 'query = t"é {name!r:>{width}}" t"{age=}"'),
    (14, "try:\n    run()\nexcept KeyError, ValueError:\n    pass"),
    (15, "lazy import json\nlazy from os import path"),
    (15, "merged = {**row for row in rows}, [*row for row in rows]"),
]
OLD_SYNTAX = r"""
import a.b as c
from . import d
VALUES = (1, 1.0, True, None, ..., 2j, b"\xff", "\ud800", u"é", 10**40, 0xffffffffffffffffffffff)
TEXTS = f"", f"a" "b", f"{a}" "", "" f"{a=}" "b" f"c{b!r:>{width}}{c:}{d:{e}{f}}", f"{{{a}}}\N{DASH SIGN}"
class Box(Base, metaclass=Meta):
    async def open(self, a, /, b=1, *c, d, **e) -> int:
        match {**a, 1: 2}:
            case {"a": [1, *rest]} | Box(size=None): ...
""".replace("DASH SIGN", "EM DASH")


def use(python):
    NEWER_PYTHON.use(lambda: Toolchain(python, Path.cwd()))


@pytest.fixture(autouse=True)
def no_toolchain_before_or_after():
    NEWER_PYTHON.use(None)
    yield
    NEWER_PYTHON.use(None)


@pytest.mark.parametrize("minor, code", SYNTAX)
def test_it_is_read_and_written_back(minor, code):
    python = python_with_syntax_of(minor)
    assert parse(code) is None
    use(python)
    module = parse(code)
    same_tree = "import ast, sys; assert len({ast.dump(ast.parse(code)) for code in sys.argv[1:]}) == 1"
    written = [render(editable(module).tree).decode(), unparse(copy.deepcopy(module.tree))]
    subprocess.run([python, "-c", same_tree, code, *written], check=True)
    assert why_unparsed(code.encode()) is None


@pytest.mark.parametrize("code", [OLD_SYNTAX, Path(subprocess.__file__).read_text()], ids=["sample", "subprocess"])
def test_both_parsers_agree_on_older_syntax(code):
    use(python_with_syntax_of(12))
    ours, theirs = parse(code).tree.body, parse(code + ALIAS).tree.body[:-1]
    assert fingerprint(theirs) == fingerprint(ours)
    assert digested(theirs) == digested(ours)
    assert [(node.lineno, node.end_lineno) for node in theirs] == [(node.lineno, node.end_lineno) for node in ours]


@pytest.mark.parametrize(
    "minor, old, new",
    [
        (12, "", ALIAS),
        (12, ALIAS, "type Id = str"),
        (12, "def first(items): return 1", "def first[T](items): return 1"),
        (12, "class Box: size = 1", "class Box[T]: size = 1"),
        (13, "def first[T](): return 1", "def first[T = int](): return 1"),
    ],
)
def test_aliases_and_type_parameters_are_typing(minor, old, new):
    use(python_with_syntax_of(minor))
    before, after = parse(old).tree, parse(new).tree
    assert fingerprint(before, typed=False) == fingerprint(after, typed=False)
    assert fingerprint(before) != fingerprint(after)


def test_type_parameters_belong_to_the_typed_header_of_a_class():
    use(python_with_syntax_of(12))
    old, new = parse("class Box(Generic[T]): ...\nclass Box[T]: ...").tree.body
    assert class_header(old, typed=False) == class_header(new, typed=False)
    assert class_header(new) != class_header(ast.parse("class Box: ...").body[0])


def test_the_layout_of_a_template_does_not_count():
    use(python_with_syntax_of(14))
    tight, spaced, other = (fingerprint(parse(f'x = t"{{{field}}}"').tree) for field in ("a+b", "a + b", "a-b"))
    assert tight == spaced != other


def test_names_are_found():
    use(python_with_syntax_of(12))
    code = ALIAS + "class Box[T]:\n    def get[U](self): ...\n"
    assert [(found.name, found.first_line) for found in definitions_in(code)] == [("Box.get", 3), ("Box", 2)]
    assert bound_names(parse(code).tree.body) == {"Id", "Box"}
    assert presence_of("Box.get", code.encode()) == "defined"


def test_the_complaint_is_that_of_the_newer_python():
    use(python_with_syntax_of(12))
    assert why_unparsed(b"type Id = int\n\nx = = 1\n") == "line 3: invalid syntax"
    assert parse(ALIAS)


@pytest.mark.parametrize("content", [b"x = 1\n\ny = '\xff'\n", b"x = 1\n\ndef (:\n"])
def test_the_complaint_has_the_line(content):
    assert why_unparsed(content).startswith("line 3: ")


def test_nothing_is_looked_for_while_our_parser_will_do():
    NEWER_PYTHON.use(lambda: pytest.fail("it was looked for"))
    assert unparse(parse("x = 1").tree) == "x = 1"


@pytest.mark.parametrize("script", ["exit 1", "echo nonsense", "exec sleep 60", f'exec "{sys.executable}" "$@"'])
def test_a_python_of_no_use_is_tried_once(tmp_path, monkeypatch, script):
    monkeypatch.setattr(parser_process, "SECONDS_TO_START", 1)
    program = tmp_path / "python"
    program.write_text(f'#!/bin/sh\necho started >> "{tmp_path}/starts"\n{script}\n')
    program.chmod(0o755)
    use(program)
    assert parse("def (:") is None and parse("class (:") is None
    assert (tmp_path / "starts").read_text() == "started\n"
