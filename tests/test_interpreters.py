"""The probe under each interpreter in REDPROOF_TEST_PYTHONS (separated as in PATH), each with its own pytest."""

import os
import sys

import pytest
from parcels import BASE, CAUGHT, RIGHT, module

PYTHONS = (os.environ.get("REDPROOF_TEST_PYTHONS") or sys.executable).split(os.pathsep)
TESTS = module("""
    import os, subprocess, sys, unittest

    def test_assertion():
        assert is_heavy(20), "LIMIT"

    def test_unmet_raises():
        with pytest.raises(ZeroDivisionError):
            1 / (not is_heavy(20))

    def test_crash():
        1 / is_heavy(20)

    def test_child():
        code = "from post.weight import is_heavy; print(is_heavy(20))"
        assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"True"

    def test_new_name():
        from post.weight import grams
        assert grams(2) == 2000

    def test_new_parameter_unchecked():
        assert is_heavy(50, unit="kg")

    def test_dies():
        is_heavy(20) or os._exit(1)

    @pytest.mark.xfail
    def test_xfail():
        assert is_heavy(20)

    async def test_async():
        assert is_heavy(20)

    class Unit(unittest.TestCase):
        def test_subtest(self):
            for kilos in (20, 21):
                with self.subTest(kilos):
                    self.assertTrue(is_heavy(kilos))

    class SetUp(unittest.TestCase):
        def setUp(self):
            assert is_heavy(20)

        def test_set_up(self):
            pass

    class TearDown(unittest.TestCase):
        def tearDown(self):
            assert is_heavy(20)

        def test_tear_down(self):
            pass
""")
GRAMS = "def grams(kilos):\n    if kilos < 0:\n        raise ValueError\n    return kilos * 1000\n"
HEAD = {
    "post/weight.py": RIGHT.replace("(kilos)", "(kilos, unit='kg')") + GRAMS,
    "pytest.ini": "[pytest]\nfilterwarnings = error\n",
    "tests/test_kinds.py": TESTS,
    "tests/test_doctest.txt": ">>> from post.weight import is_heavy\n>>> is_heavy(20)\nTrue\n",
    "tests/broken/conftest.py": "import no_such_library\n",
    "tests/broken/test_below.py": "def test_broken_conftest():\n    pass\n",
}
EXPECTED = {
    "test_assertion": CAUGHT,
    "test_unmet_raises": CAUGHT,
    "test_crash": "witness crash base",
    "test_child": CAUGHT,
    "test_new_name": "witness assertion stubs",
    "test_new_parameter_unchecked": "passes_on_both",
    "test_dies": "inconclusive crashed",
    "test_xfail": "inconclusive skipped",
    "test_async": "inconclusive needs_plugin",
    "test_subtest": CAUGHT,
    "test_set_up": "inconclusive setup_error",
    "test_tear_down": "inconclusive teardown_error",
    "test_doctest.txt": CAUGHT,
    "test_broken_conftest": "inconclusive collection_error",
}


@pytest.fixture(scope="module", params=PYTHONS)
def sample(request, new_project):
    project = new_project().change(BASE, HEAD)
    project.python = request.param
    return project


@pytest.fixture(scope="module")
def trace(sample):
    return sample.check("--repeat", "2", "--plugins", "none")


@pytest.mark.parametrize("name", EXPECTED)
def test_outcome(trace, name):
    assert trace.outcome(name) == EXPECTED[name]


def test_tracing(trace):
    assert (trace.change("grams")["status"], trace.change("grams")["unrun_lines"]) == ("pinned", [5])
    assert "tests/test_kinds.py::test_child" in trace.change("is_heavy")["tests"]


def test_prove(sample, tmp_path):
    claim = ["--before", "old", "--after", "new", "--test", "tests/test_kinds.py::test_assertion", "--expect", "LIMIT"]
    _, report = sample.json("prove", *claim, "--repeat", "2", "--python", sample.python, "--output", tmp_path / "out")
    assert report["result"] == "supported"
