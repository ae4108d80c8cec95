"""Projects whose syntax is newer than redproof's own Python, and files that cannot be read or rewritten at all."""

import pytest

from redproof.git.history import resolve
from redproof.git.tree import Tree
from redproof.languages.registry import LANGUAGES
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.workflows.workspace import working_in

from support.newer_python import python_with_syntax_of
from support.parcels import BASE, CAUGHT, FIX, LIMIT, NEW_TESTS, OLD_TESTS, RIGHT, WRONG

NEWER = 'type Kilos = int\n\nclass Box[T]:\n    def label[U](self, row):\n        return f"{row["id"]}"\n\n'
NEWER_BASE = BASE | {"post/weight.py": NEWER + WRONG, "tests/test_weight.py": NEWER + OLD_TESTS}
NEWER_FIX = {"post/weight.py": NEWER + RIGHT, "tests/test_weight.py": NEWER + NEW_TESTS}
GRAMS = "\ndef grams(kilos):\n    return kilos * 1000\n"
GRAMS_TEST = "\ndef test_grams():\n    from post.weight import grams\n    assert grams(2) == 2000\n"


@pytest.fixture
def newer(project):
    project.python = python_with_syntax_of(12)
    return project


def test_a_fix_and_a_new_function_are_proven(newer):
    generic = "\ntype Grams = int\n\ndef grams[T](kilos: T) -> Grams:\n    return kilos * 1000\n"
    head = {"post/weight.py": NEWER + RIGHT + generic, "tests/test_weight.py": NEWER + NEW_TESTS + GRAMS_TEST}
    trace = newer.change(NEWER_BASE, head).check()
    assert trace["verdict"] == "proven"
    assert (trace.outcome("test_limit"), trace.outcome("test_grams")) == (CAUGHT, "witness assertion stubs")
    assert {change["id"].partition("::")[2]: change["status"] for change in trace["changes"]} == {
        "is_heavy": "pinned",
        "grams": "pinned",
    }


@pytest.mark.parametrize(
    "edited", ["# Weights.\n" + NEWER, NEWER.replace("= int", "= float"), NEWER.replace("[T]", "[T, V]")]
)
def test_comments_and_typing_need_no_test(newer, edited):
    newer.change(NEWER_BASE, {"post/weight.py": edited + WRONG})
    assert newer.check("--static")["verdict"] == "nothing_to_prove"


def test_the_cache_does_not_keep_that_a_file_did_not_parse(newer, python):
    between = {
        "post/price.py": NEWER + "from post.weight import is_heavy\n\ndef price(kilos):\n    return is_heavy(kilos)\n",
        "tests/test_price.py": "from post.price import price\n\ndef test_price():\n    assert not price(20)\n",
    }
    newer.change(BASE | between, FIX)
    newer_python, newer.python = newer.python, python
    assert "tests/test_price.py::test_price" not in newer.check("--static").change("is_heavy")["tests"]
    newer.python = newer_python
    assert "tests/test_price.py::test_price" in newer.check("--static").change("is_heavy")["tests"]
    assert "test_fails" in newer.check().blocking


def test_prove(newer):
    newer.change(NEWER_BASE, NEWER_FIX)
    claim = ("--before", "old", "--after", "new", "--test", LIMIT, "--expect", "LIMIT")
    _, proof = newer.json("prove", *claim, "--python", newer.python, "--output", newer.home / "proof")
    assert proof["result"] == "supported"


def test_a_recorded_test_is_stamped(newer):
    newer.commit(NEWER_BASE | NEWER_FIX | {"redproof.toml": f'python = "{newer.python}"\n'})
    done = newer.run("test", "--format", "json", "--", LIMIT)
    assert done.returncode == 0 and '"body"' in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("path", [".venv/bin/python", "tools/python"])
def test_reading_a_change_never_starts_a_tracked_interpreter(project, path):
    project.write({path: '#!/bin/sh\ntouch "$MARKS/started"\n'})
    (project.root / path).chmod(0o755)
    project.change(BASE, {"post/weight.py": "def (:\n"})
    project.python = project.root / path
    project.check("--static")
    assert list(project.marks.iterdir()) == []


def test_changed_files_that_do_not_parse_are_named(project):
    broken = "x = 1\nx = = 2\n"
    head = dict.fromkeys(["post/weight.py", "tests/test_weight.py", "vendor/old.py"], broken) | {"post/fine.py": ""}
    project.change(BASE | {"post/untouched.py": broken}, head)
    with working_in(project.root, keep_cache=False) as (repository, cache, _, _):
        old, new = (Tree.of_commit(repository, resolve(repository, tag)) for tag in ("old", "new"))
        trees = TreePair(old, new, Settings(ignore_paths=("vendor/*",)))
        unparsed = LANGUAGES["python"].analyse(trees, cache).difference.unparsed
    assert unparsed == dict.fromkeys(["post/weight.py", "tests/test_weight.py"], "line 2: invalid syntax")


def test_doctor_names_only_what_really_does_not_parse(newer):
    newer.commit(NEWER_BASE | {f"post/broken_{number}.py": "x = = 1\n" for number in range(7)})
    _, diagnosis = newer.json("doctor", "--python", newer.python)
    [note] = [note for note in diagnosis["notes"] if "parse" in note]
    assert note.startswith("7 Python files do not parse: post/broken_0.py (line 1: invalid syntax), ")
    assert note.endswith("post/broken_4.py (line 1: invalid syntax) and 2 more.")


@pytest.mark.parametrize("deep", ["TOTAL = {}\n", "def total():\n    return {}\n"])
def test_code_too_deep_to_stub_gives_an_inconclusive_test(project, deep):
    code = deep.format(" + ".join(["1"] * 600))
    head = {"post/weight.py": code + RIGHT + GRAMS, "tests/test_weight.py": NEW_TESTS + GRAMS_TEST}
    trace = project.change(BASE | {"post/weight.py": code + WRONG}, head).check()
    assert trace.outcome("test_limit") == CAUGHT
    assert trace.outcome("test_grams") == "inconclusive missing_api"
