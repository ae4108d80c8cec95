"""Tests that only a run shows to be added, edited or deleted."""

import pytest

from support.parcels import BASE, CAUGHT, FIX, UNTESTED_FIX, module

pytestmark = pytest.mark.parametrize("flags", [(), ("--quick",)], ids=["full", "quick"])

# The folder's name is put together, so that no string in the source names it.
SAMPLES = {
    "tests/test_samples.py": module("""
        import pathlib
        FOLDER = pathlib.Path(__file__).parent / ("sam" + "ples")

        @pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.iterdir()))
        def test_sample(name):
            kilos, expected = eval((FOLDER / (name + ".p" + "y")).read_text())
            assert is_heavy(kilos) == expected
    """),
    "tests/samples/piano.py": "200, True\n",
}
COLLECTOR = {
    "tests/conftest.py": module("""
        def pytest_collect_file(parent, file_path):
            if file_path.name.endswith("ights"):
                return Table.from_parent(parent, path=file_path)

        class Table(pytest.File):
            def collect(self):
                for line in self.path.read_text().splitlines():
                    yield Row.from_parent(self, name=line.split()[0], words=line.split())

        class Row(pytest.Item):
            def __init__(self, *, words, **options):
                super().__init__(**options)
                self.words = words

            def runtest(self):
                assert str(is_heavy(int(self.words[1]))) == self.words[2]
    """),
    "tests/some.weights": "piano 200 True\n",
}
SAMPLE = "tests/test_samples.py::test_sample[limit]"


def edits(trace):
    return {row["id"]: row["edit"] for row in trace["tests"] if row["edit"] != "unchanged"}


def test_a_new_sample(project, flags):
    trace = project.change(BASE | SAMPLES, UNTESTED_FIX | {"tests/samples/limit.py": "20, True\n"}).check(*flags)
    assert (trace["verdict"], trace.outcome(SAMPLE), edits(trace)) == ("proven", CAUGHT, {SAMPLE: "added"})


def test_an_edited_sample(project, flags):
    base = BASE | SAMPLES | {"tests/samples/limit.py": "20, False\n"}
    trace = project.change(base, UNTESTED_FIX | {"tests/samples/limit.py": "20, True\n"}).check(*flags)
    assert (trace["verdict"], edits(trace)) == ("proven", {SAMPLE: "modified"})
    assert trace.risks("expectation_changed") == [SAMPLE]


def test_a_deleted_sample_that_would_fail(project, flags):
    base = BASE | SAMPLES | {"tests/samples/limit.py": "20, False\n"}
    trace = project.change(base, FIX | {"tests/samples/limit.py": None}).check(*flags)
    assert (trace.risks("test_silenced"), trace.test(SAMPLE)["edit"]) == ([SAMPLE], "deleted")


def test_a_sample_among_very_many_tests(project, flags):
    table = "import pytest\n@pytest.mark.parametrize('n', range(15))\ndef test_n(n):\n    pass\n"
    many = {f"tests/test_{n}.py": table for n in range(20)}
    reader = module("def test_all():\n    assert is_heavy(int(open('tests/da' + 'ta/ki' + 'los').read()))\n")
    base = BASE | many | {"tests/test_zz.py": reader, "tests/data/kilos": "50"}
    trace = project.change(base, UNTESTED_FIX | {"tests/data/kilos": "20"}).check(*flags)
    assert (trace["verdict"], edits(trace)) == ("proven", {"tests/test_zz.py::test_all": "modified"})


def test_a_script_that_a_test_starts(project, flags):
    starter = """
        import subprocess, sys

        def test_script():
            subprocess.run([sys.executable, "tests/ru" + "n.p" + "y"], check=True)
    """
    script = "from post.weight import is_heavy\nassert is_heavy({})\n"
    base = BASE | {"tests/test_script.py": starter, "tests/run.py": script.format(50)}
    trace = project.change(base, UNTESTED_FIX | {"tests/run.py": script.format(20)}).check(*flags)
    assert (trace["verdict"], edits(trace)) == ("proven", {"tests/test_script.py::test_script": "modified"})


def test_a_row_for_a_custom_collector(project, flags):
    trace = project.change(
        BASE | COLLECTOR, UNTESTED_FIX | {"tests/some.weights": "piano 200 True\nlimit 20 True\n"}
    ).check(*flags)
    assert (trace["verdict"], trace.test("limit")["edit"], trace.outcome("limit")) == ("proven", "added", CAUGHT)


def test_a_deleted_row_that_would_fail(project, flags):
    base = BASE | COLLECTOR | {"tests/some.weights": "piano 200 True\nlimit 20 False\n"}
    trace = project.change(base, FIX | {"tests/some.weights": "piano 200 True\n"}).check(*flags)
    assert trace.risks("test_silenced") == ["tests/some.weights::limit"]


def test_ids_that_differ_in_every_run_are_no_change(project, flags):
    varying = module(
        "import os\n@pytest.mark.parametrize('key', [os.urandom(8).hex()])\ndef test_key(key):\n    is_heavy(50)\n"
    )
    base = BASE | SAMPLES | {"tests/test_varying.py": varying}
    trace = project.change(base, UNTESTED_FIX | {"tests/samples/limit.py": "20, True\n"}).check(*flags)
    assert (edits(trace), trace["risks"]) == ({SAMPLE: "added"}, [])
