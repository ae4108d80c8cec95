"""Which tests a change adds or modifies."""

import pytest

from support.parcels import BASE, CAUGHT, FIX, LIMIT, OLD_TESTS, RIGHT, UNTESTED_FIX, WRONG, module, moved
from support.projects import Project, make_environment
from support.static_check import ids, read

OTHER = "def test_other():\n    assert True\n"
FIXTURE = "import pytest\n@pytest.fixture\ndef kilos():\n    return NUMBER\n"
USES_FIXTURE = "def test_it(kilos):\n    assert kilos\n"

# In each folder, NUMBER goes from 1 to 2. That changes `test_it`, and not `test_other`.
EDITS = {
    "body": {"test_a.py": "def test_it():\n    assert NUMBER\n"},
    "decorator": {"test_a.py": "import pytest\n@pytest.mark.parametrize('n', [NUMBER])\ndef test_it(n):\n    pass\n"},
    "own_fixture": {"test_a.py": FIXTURE + USES_FIXTURE},
    "conftest_fixture": {"conftest.py": FIXTURE, "test_a.py": USES_FIXTURE},
    "fixture_of_a_fixture": {
        "conftest.py": FIXTURE + "@pytest.fixture\ndef box(kilos):\n    return kilos\n",
        "test_a.py": "def test_it(box):\n    assert box\n",
    },
    "named_fixture": {
        "conftest.py": "import pytest\n@pytest.fixture(name='kilos')\ndef make():\n    return NUMBER\n",
        "test_a.py": USES_FIXTURE,
    },
    "fixture_parameters": {
        "conftest.py": "import pytest\n@pytest.fixture(params=[NUMBER])\ndef kilos(request):\n    return 1\n",
        "test_a.py": USES_FIXTURE,
    },
    "usefixtures": {
        "conftest.py": FIXTURE,
        "test_a.py": "import pytest\n@pytest.mark.usefixtures('kilos')\ndef test_it():\n    pass\n",
    },
    "fixture_on_demand": {
        "conftest.py": FIXTURE,
        "test_a.py": "def test_it(request):\n    assert request.getfixturevalue('kilos')\n",
    },
    "imported_fixture": {"kit.py": FIXTURE, "test_a.py": "from .kit import kilos\n" + USES_FIXTURE},
    "star_imported_fixture": {"kit.py": FIXTURE, "conftest.py": "from .kit import *\n", "test_a.py": USES_FIXTURE},
    "own_helper": {"test_a.py": "def make():\n    return NUMBER\ndef test_it():\n    assert make()\n"},
    "helper_of_a_helper": {
        "kit.py": "def inner():\n    return NUMBER\ndef make():\n    return inner()\n",
        "test_a.py": "from . import kit\ndef test_it():\n    assert kit.make()\n",
    },
    "helper_method": {
        "kit.py": "class Fake:\n    def weigh(self):\n        return NUMBER\n",
        "test_a.py": "from .kit import Fake\ndef test_it():\n    assert Fake().weigh()\n",
    },
    "table": {
        "kit.py": "ROWS = [NUMBER]\n",
        "test_a.py": "import pytest\nfrom .kit import ROWS\n"
        "@pytest.mark.parametrize('n', ROWS)\ndef test_it(n):\n    pass\n",
    },
    "data_by_name": {"sizes.csv": "NUMBER", "test_a.py": "def test_it():\n    assert open('sizes.csv')\n"},
    "data_by_folder": {
        "golden/one.out": "NUMBER",
        "test_a.py": "import pathlib\nGOLD = pathlib.Path(__file__).parent / 'golden'\n"
        "def test_it():\n    assert list(GOLD.iterdir())\n",
    },
    "snapshot_named_after_the_test": {"test_a/test_it.yml": "NUMBER", "test_a.py": "def test_it():\n    pass\n"},
    "class_attribute": {"test_a.py": "class TestA:\n    n = NUMBER\n    def test_it(self):\n        assert self.n\n"},
    "set_up": {
        "test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def setUp(self):\n        self.n = NUMBER\n"
        "    def test_it(self):\n        assert self.n\n"
    },
    "autouse_in_a_class": {
        "test_a.py": "import pytest\nclass TestA:\n    @pytest.fixture(autouse=True)\n    def ready(self):\n"
        "        self.n = NUMBER\n    def test_it(self):\n        assert self.n\n"
    },
    "inherited": {
        "kit.py": "class Contract:\n    def test_it(self):\n        assert NUMBER\n",
        "test_a.py": "from .kit import Contract\nclass TestA(Contract):\n    pass\n",
    },
    "inherited_with_another_value": {
        "kit.py": "class Contract:\n    def test_it(self):\n        assert self.n\n",
        "test_a.py": "from .kit import Contract\nclass TestA(Contract):\n    n = NUMBER\n",
    },
    "nested_class": {
        "test_a.py": "class TestA:\n    class TestB:\n        def test_it(self):\n            assert NUMBER\n"
    },
    "under_a_condition": {"test_a.py": "if True:\n    def test_it():\n        assert NUMBER\n"},
}
IDLE_EDITS = {
    "comment": {"test_a.py": "def test_it():\n    assert True  # NUMBER\n"},
    "docstring": {"test_a.py": "def test_it():\n    'NUMBER'\n"},
    "unused_fixture": {"conftest.py": FIXTURE, "test_a.py": ""},
    "overridden_fixture": {"conftest.py": FIXTURE, "test_a.py": FIXTURE.replace("NUMBER", "0") + USES_FIXTURE},
}


@pytest.fixture(scope="module")
def found(new_project):
    def files(number):
        return {
            f"tests/{folder}/{name}": source.replace("NUMBER", number) + OTHER * (name == "test_a.py")
            for folder, own in (EDITS | IDLE_EDITS).items()
            for name, source in (own | {"__init__.py": ""}).items()
        }

    return read(new_project().change(BASE | files("1") | {"tests/__init__.py": ""}, files("2")))["tests"]


def found_in(rows, folder):
    return [(row["id"].rpartition("::")[2], row["edit"]) for row in rows if row["id"].startswith(f"tests/{folder}/")]


@pytest.mark.parametrize("folder", EDITS)
def test_an_edit_finds_its_test_and_no_other(found, folder):
    assert found_in(found, folder) == [("test_it", "modified")]


@pytest.mark.parametrize("folder", IDLE_EDITS)
def test_an_idle_edit_finds_none(found, folder):
    assert found_in(found, folder) == []


def using(imports, expression, parameters=""):
    return f"{imports}\ndef test_it({parameters}):\n    assert {expression}\n"


KIT = "def one():\n    return 1\ndef two():\n    return 2\n"
KILOS = FIXTURE.replace("NUMBER", "1")
# A folder's files at the base, and those that differ at the head. No edit touches the text of `test_it`.
LOSSES = {
    "fixture": ({"conftest.py": KILOS, "test_a.py": USES_FIXTURE}, {"conftest.py": ""}),
    "conftest": ({"conftest.py": KILOS, "test_a.py": USES_FIXTURE}, {"conftest.py": None}),
    "offered_fixture": (
        {"kit.py": KILOS, "conftest.py": "from .kit import kilos\n", "test_a.py": USES_FIXTURE},
        {"conftest.py": ""},
    ),
    "helper_module": ({"kit.py": KIT, "test_a.py": using("from .kit import one", "one()")}, {"kit.py": None}),
    "data": ({"lost.csv": "1", "test_a.py": using("", "open('lost.csv')")}, {"lost.csv": None}),
    "import": ({"test_a.py": using("import os", "os.sep")}, {"test_a.py": using("", "os.sep")}),
    "star_import": (
        {"kit.py": KIT, "test_a.py": using("from .kit import *", "one()")},
        {"test_a.py": using("", "one()")},
    ),
    "import_switched": (
        {"kit.py": KIT, "test_a.py": using("from .kit import one as it", "it()")},
        {"test_a.py": using("from .kit import two as it", "it()")},
    ),
}
HARMLESS_IMPORTS = {
    "star_spelt_out": (
        {"kit.py": KIT, "test_a.py": using("from .kit import *", "one()")},
        {"test_a.py": using("from .kit import one", "one()")},
    ),
    "another_route": (
        {"kit.py": KIT, "all.py": "from .kit import one\n", "test_a.py": using("from .all import one", "one()")},
        {"test_a.py": using("from .kit import one", "one()")},
    ),
    "namesake_of_an_attribute": (
        {"test_a.py": using("import shutil", "shutil.os")},
        {"test_a.py": using("import os, shutil", "shutil.os")},
    ),
}


@pytest.fixture(scope="module")
def bereft(new_project):
    def files(side):
        return {
            f"tests/{folder}/{name}": source + OTHER if name == "test_a.py" else source
            for folder, versions in (LOSSES | HARMLESS_IMPORTS).items()
            for name, source in (versions[side] | {"__init__.py": ""}).items()
        }

    return read(new_project().change(BASE | files(0) | {"tests/__init__.py": ""}, files(1)))["tests"]


@pytest.mark.parametrize("folder", LOSSES)
def test_a_test_that_loses_what_it_used_is_modified(bereft, folder):
    assert found_in(bereft, folder) == [("test_it", "modified")]


@pytest.mark.parametrize("folder", HARMLESS_IMPORTS)
def test_an_import_of_the_same_code_modifies_none(bereft, folder):
    assert found_in(bereft, folder) == []


def test_a_test_that_lost_its_fixture_or_helper_blocks(project):
    tests = {"tests/test_a.py": USES_FIXTURE, "tests/test_b.py": using("from kit import one", "one()")}
    lost = {"tests/conftest.py": KILOS, "tests/kit.py": KIT}
    trace = project.change(BASE | tests | lost, FIX | dict.fromkeys(lost)).check("--repeat", "2")
    assert trace.risks("test_fails") == [f"{path}::test_it" for path in tests]


def test_a_test_file_that_no_longer_imports_blocks(project):
    trace = project.change(BASE, {"tests/test_weight.py": "from post.weight import is_light\n" + OLD_TESTS}).check()
    assert trace.risks("test_fails") == ["tests/test_weight.py::test_anvil"]


def test_a_monorepos_project_is_no_example_for_lying_under_tools(project):
    manifest = "[project]\nname = 'desk'\n[tool.pytest.ini_options]\npythonpath = ['src', '../..']\n"
    desk = {
        "pyproject.toml": manifest,
        "src/desk/__init__.py": "from post.weight import is_heavy\ndef by_bike():\n    return not is_heavy(20)\n",
        "tests/test_desk.py": using("import desk", "desk.by_bike()"),
    }
    trace = project.change(BASE | moved(desk, "", "tools/desk/"), FIX).check("--repeat", "2")
    assert trace.risks("test_fails") == ["tools/desk/tests/test_desk.py::test_it"]


def test_the_projects_own_naming(project):
    naming = "[tool:pytest]\npython_files = spec_*.py\npython_classes = Describe\npython_functions = it_*\n"
    spec = module("""
        class DescribeWeight:
            def it_includes_the_limit(self):
                assert is_heavy(20)

        def test_not_by_this_naming():
            assert False
    """)
    trace = project.change(BASE | {"setup.cfg": naming}, UNTESTED_FIX | {"post/spec_weight.py": spec}).check("--quick")
    assert ids(trace["tests"]) == {"post/spec_weight.py::DescribeWeight::it_includes_the_limit"}
    assert trace["verdict"] == "proven"


@pytest.fixture(scope="module")
def collected(new_project):
    def table(rows):
        return module(f"@pytest.mark.parametrize('kilos', {rows})\ndef test_row(kilos):\n    assert is_heavy(kilos)\n")

    base = {
        "tests/test_table.py": table([30]),
        "tests/test_golden.py": module("""
            import pathlib

            FILES = sorted(pathlib.Path(__file__).with_name("cases").glob("*"))

            @pytest.mark.parametrize("file", FILES, ids=lambda p: p.stem)
            def test_file(file):
                assert is_heavy(int(file.read_text()))
        """),
        "tests/cases/far.txt": "50",
        "tests/contract.py": module(
            "class Contract:\n    def test_kilos(self):\n        assert is_heavy(self.kilos)\n"
        ),
    }
    head = {
        "tests/test_table.py": table([30, 20]),
        "tests/cases/edge.txt": "20",
        "tests/test_heir.py": "from contract import Contract\nclass TestLimit(Contract):\n    kilos = 20\n",
        "tests/test_made.py": module("""
            def make(kilos):
                def test():
                    assert is_heavy(kilos)
                return test

            test_made = make(20)
            for name in ("looped",):
                globals()[f"test_{name}"] = make(20)
        """),
        "tests/test_ids.py": module("""
            import random, time

            @pytest.mark.parametrize("label", ["a b", "x::y", "[z]", "é/ü", "-k"])
            def test_odd(label):
                assert is_heavy(20)

            @pytest.mark.parametrize("noise", [f"{time.time()}-{random.random()}"])
            def test_random(noise):
                assert is_heavy(20)

            @pytest.mark.parametrize("word", {"one", "two", "three", "four"})
            def test_from_a_set(word):
                assert is_heavy(20 if word == "two" else 50)

            @pytest.mark.parametrize("kilos", [20] if is_heavy(20) else [1])
            def test_other_rows_on_old(kilos):
                assert is_heavy(kilos)
        """),
    }
    return new_project().change(BASE | base, UNTESTED_FIX | head).check("--quick")


@pytest.mark.parametrize(
    "name",
    [
        "test_row[20]",
        "test_file[edge]",
        "TestLimit::test_kilos",
        "test_made",
        "test_looped",
        "test_odd[a b]",
        "test_odd[x::y]",
        "test_odd[[z]]",
        "test_odd[-k]",
        "test_from_a_set[two]",
    ],
)
def test_what_only_pytest_can_name_is_run(collected, name):
    assert collected.outcome(name) == CAUGHT


def test_cases_keep_apart_whatever_their_order(collected):
    assert {collected.outcome(f"test_from_a_set[{word}]") for word in ("one", "three", "four")} == {"passes_on_both"}


def test_an_id_that_differs_on_every_run(collected):
    assert [row["result"] for row in collected["tests"] if "test_random" in row["id"]] == ["witness"]


def test_another_parameter_on_the_old_side_is_not_the_same_test(collected):
    assert collected.test("test_other_rows_on_old[20]")["result"] == "inconclusive"


def test_a_new_parameter_is_added(collected):
    assert collected.test("test_row[20]")["edit"] == "added"


def test_the_heads_doctests_run_on_the_old_code(project):
    def documented(source, example):
        return source.replace(":\n", f':\n    """\n    >>> {example}\n    True\n    """\n')

    base = BASE | {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules --doctest-glob=*.rst\n",
        "post/weight.py": documented(WRONG, "is_heavy(50)"),
        "post/idle.py": "def one():\n    return 1\n",
    }
    head = {
        "post/weight.py": documented(RIGHT, "is_heavy(20)"),
        "post/idle.py": documented("def one():\n    return 1\n", "one() == 1"),
        "post/fresh.py": documented("def two():\n    return 2\n", "two() == 2"),
        "docs/guide.rst": ">>> from post.weight import is_heavy\n>>> is_heavy(20)\nTrue\n",
    }
    trace = project.change(base, head).check("--repeat", "2")
    assert trace.outcome("post.weight.is_heavy") == CAUGHT
    assert trace.outcome("guide.rst") == CAUGHT
    assert trace.outcome("post.idle.one") == "passes_on_both"
    assert trace.outcome("post.fresh.two") == "witness assertion stubs"


def test_each_project_of_a_monorepo_has_its_own_configuration(project):
    def both(files):
        return moved(files, "", "apps/north/") | moved(moved(files, "post/", "src/post/"), "", "apps/south/")

    configuration = {
        "apps/north/pytest.ini": "[pytest]\npython_functions = test_anvil test_limit\n",
        "apps/north/tests/conftest.py": "import os\nassert os.getcwd().endswith('north')\n",
        "apps/south/pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['src']\n",
    }
    head = both(FIX) | {"apps/north/post/weight.py": WRONG.replace("20", "19.5")}
    project.change(both(BASE) | configuration, head)
    trace = project.check("--repeat", "2", cwd=project.root / "apps/south")
    assert {trace.outcome(f"apps/{app}/{LIMIT}") for app in ("north", "south")} == {CAUGHT}
    assert trace.change("apps/north/post/weight.py::is_heavy")["pinned_by"] == f"apps/north/{LIMIT}"


def test_the_projects_plugins_load_but_do_not_select_or_measure(tmp_path):
    python = make_environment(tmp_path / "env", "pytest-asyncio", "pytest-cov", "pytest-xdist", "hypothesis")
    options = "-x -n2 --lf --cov=post --cov-fail-under=100 -k anvil --junitxml=out.xml --import-mode=importlib"
    tests = module("""
        from hypothesis import example, given, settings, strategies

        async def test_async():
            assert is_heavy(20)

        @settings(deadline=None, max_examples=5)
        @example(20)
        @given(strategies.integers(20, 22))
        def test_property(kilos):
            assert is_heavy(kilos)
    """)
    base = BASE | {"pytest.ini": f"[pytest]\naddopts = {options}\nasyncio_mode = auto\n"}
    project = Project(tmp_path, python).change(base, UNTESTED_FIX | {"tests/test_plugged.py": tests})
    trace = project.check("--repeat", "2")
    assert trace.outcome("test_async") == trace.outcome("test_property") == CAUGHT
    assert trace.change("is_heavy")["status"] == "pinned"
    assert project.check("--quick", "--plugins", "none").outcome("test_async") == "inconclusive needs_plugin"
