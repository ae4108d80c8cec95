"""Ignored files that tests ask for are brought along or, if they cannot be, named."""

import shutil

import pytest

from support.projects import text

LARGE = b"x" * (9 << 20)
BUG, FIX = "def is_heavy(weight):\n    return weight > 20\n", "def is_heavy(weight):\n    return weight >= 20\n"
BASE = {"post/__init__.py": "", "post/weight.py": BUG, "shelf/kept.txt": "", "pytest.ini": "[pytest]\n"}
BASE |= {".gitignore": ".env\n*.bin\ndata/\nbig/\nlogs/\nbuild/\nenv/\n.mypy_cache/\nlinked\nout/\n"}
IMPORTS = "import glob, os, pathlib, sqlite3, subprocess, sys, pytest\nfrom post.weight import is_heavy\n"
SMALL = {".env": "A=secret-value", "post/.env": "B=1", "data/deep/a.csv": "1", "data/code.py": "", "shelf/b.bin": "2"}
UNWANTED = {"build/a.txt": "", "env/pyvenv.cfg": "", ".mypy_cache/a": "", "out/report.json": "", "out/report.md": ""}

CARRIED = {
    "root_file": "open('.env').read() == 'A=secret-value'",
    "hidden_file_in_a_package": "os.path.exists('post/.env')",
    "folder": "glob.glob('data/*/*.csv') == ['data/deep/a.csv']",
    "beside_tracked_files": "subprocess.check_output(['cat', 'shelf/b.bin']) == b'2'",
    "empty_folder": "os.path.isdir('logs')",
    "link_becomes_a_copy": "not os.path.islink('linked') and pathlib.Path('linked').write_text('changed')",
    "no_code": "not os.path.exists('data/code.py')",
    "no_output": "not any(map(os.path.exists, ['build', 'env', '.mypy_cache', 'out']))",
    "stat_is_as_capable": "os.stat in os.supports_fd and type('A', (), {'stat': os.stat})().stat('.')",
}
LEFT_BEHIND = {
    "open": "open('big/a.bin').read()",
    "exists": "os.path.exists('big/a.bin')",
    "path_exists": "pathlib.Path('big/a.bin').is_file()",
    "access": "os.access('big/a.bin', os.R_OK)",
    "glob": "glob.glob('big/*')",
    "listing": "len(os.listdir('shelf')) == 3",
    "sqlite": "sqlite3.connect('shelf/large.bin').execute('select * from rates')",
    "program": "subprocess.call('cat big/a.bin >/dev/null 2>&1', shell=True) == 0",
    "python_child": "subprocess.call([sys.executable, '-c', 'open(\"bi\" + \"g/a.bin\")']) == 0",
    "write_into": "open('big/new', 'w')",
    "build_output": "open('build/a.txt')",
    "module": "__import__('data.code')",
}
SKIPPING = {
    "tests/test_marked.py": "@pytest.mark.skipif(not os.path.exists('big'), reason='no')\ndef test_marked(): pass\n",
    "tests/test_table.py": "@pytest.mark.parametrize('a', glob.glob('big/*'))\ndef test_table(a): pass\n",
    "tests/test_whole.py": "if not glob.glob('big'): pytest.skip(allow_module_level=True)\ndef test_whole(): pass\n",
    "tests/test_broken.py": "open('big/a.bin')\ndef test_broken(): pass\n",
}
OWN_FAULT = {"plain": "not 'build is missing'", "nowhere": "open('big/typo.bin')"}


def asserting(facts):
    return IMPORTS + "".join(f"def test_{name}():\n    assert {fact}\n" for name, fact in facts.items())


@pytest.fixture(scope="module")
def checked(new_project):
    tests = {path: IMPORTS + source for path, source in SKIPPING.items()}
    tests["tests/test_files.py"] = asserting(CARRIED | LEFT_BEHIND | OWN_FAULT)
    project = new_project().change(BASE, {"post/weight.py": FIX} | tests)
    project.write(SMALL | UNWANTED | {"big/a.bin": LARGE, "shelf/large.bin": LARGE})
    project.sh('mkdir logs; ln -s "$PWD/post/weight.py" linked')
    return project, project.check("--quick")


@pytest.mark.parametrize("name", CARRIED)
def test_small_files_are_copied(checked, name):
    assert checked[1].outcome(f"test_{name}") == "passes_on_both", checked[1].test(f"test_{name}")["detail"]


@pytest.mark.parametrize("name", [*LEFT_BEHIND, "marked", "whole", "broken"])
def test_what_was_left_behind_is_named(checked, name):
    assert checked[1].outcome(f"test_{name}") == "inconclusive needs_file"
    assert "which git ignores" in checked[1].test(f"test_{name}")["detail"]


def test_a_table_without_its_files_is_not_just_empty(checked):
    assert [row["reason"] for row in checked[1]["tests"] if "test_table" in row["id"]] == ["needs_file"]


@pytest.mark.parametrize("name", OWN_FAULT)
def test_other_failures_stay_the_authors(checked, name):
    assert checked[1].outcome(f"test_{name}") == "fails_on_new"


def test_no_secret_stays_in_the_cache(checked):
    files = [path for path in checked[0].cache.rglob("*") if path.is_file()]
    assert files and not [path for path in files if path.name == ".env"]


def test_an_optional_file_hides_neither_a_witness_nor_a_regression(project):
    base = {"tests/conftest.py": "import os\nos.path.exists('big/a.bin')\n"}
    base["tests/test_old.py"] = asserting({"old": "not is_heavy(20)"})
    head = {"post/weight.py": FIX, "tests/test_new.py": asserting({"new": "is_heavy(20)"})}
    trace = project.change(BASE | base, head).write({"big/a.bin": LARGE}).check()
    assert (trace.outcome("test_new"), trace.outcome("test_old")) == ("witness assertion base", "fails_on_new")
    assert "asked for big/a.bin" in str(trace)


def test_an_unchanged_module_that_skips_itself_is_reported(project):
    base = {"tests/test_whole.py": IMPORTS + SKIPPING["tests/test_whole.py"]}
    head = {"post/weight.py": FIX, "tests/test_new.py": asserting({"new": "is_heavy(20)"})}
    trace = project.change(BASE | base, head).write({"big/a.bin": LARGE}).check()
    assert any("needs_file" in risk["message"] for risk in trace["risks"] if risk["kind"] == "suite_incomplete")


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_sandbox_gets_none(project):
    head = {"post/weight.py": FIX, "tests/test_files.py": text(asserting({"root_file": CARRIED["root_file"]}))}
    trace = project.change(BASE, head).write(SMALL).check("--quick", "--sandbox")
    assert trace.outcome("test_root_file") == "inconclusive needs_file"
