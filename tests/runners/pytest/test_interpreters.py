"""The probe under each interpreter in REDPROOF_TEST_PYTHONS (separated as in PATH), each with its own pytest."""

import os
import sys

import pytest

from support.parcels import BASE, CAUGHT, NEW_TESTS, RIGHT, module
from support.projects import make_environment, site_packages, text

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

    def test_child_without_the_probe():
        code = "exec(open('post/weight.py').read()); print(is_heavy(20))"
        assert subprocess.check_output([sys.executable, "-I", "-c", code]).strip() == b"True"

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
    "test_child_without_the_probe": CAUGHT,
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


SHAPES = """\
    import functools

    @functools.lru_cache
    def shapes(items):
        'The docstring.'
        def inner():
            yield 1
            yield "unrun"
        next(inner())
        class Local:
            size = 1
        for item in items:
            if item == 1:
                continue
            elif item == 2:
                break
            else:
                return "unrun"
        else:
            return "unrun"
        try:
            with open(__file__) as file:
                file.missing
            return "unrun"
        except AttributeError:
            pass
        except OSError:
            return "unrun"
        finally:
            while items:
                items = items[1:]
        return "done"

    def later():
        return lambda: "late"

    LATE = later()
"""
REBUILD = """\
import pathlib, types
parts = compile(pathlib.Path(__file__).read_text(), __file__, "exec").co_consts
shapes = types.FunctionType(next(part for part in parts if getattr(part, "co_name", "") == "shapes"), globals())
"""
LOADERS = {
    "imported": ("", "from post.imported import shapes, LATE"),
    "by_path": ("", "import runpy; shapes, LATE = map(runpy.run_path('post/by_path.py').get, ['shapes', 'LATE'])"),
    "compiled_anew": (REBUILD, "from post.compiled_anew import shapes, LATE"),
    "reads_itself": ("assert 'unrun' not in later.__code__.co_names\n", "from post.reads_itself import shapes, LATE"),
}
SHAPES_TEST = (
    "def test_it():\n    assert (shapes((1, 2)), shapes.__doc__, LATE()) == ('done', 'The docstring.', 'late')\n"
)


@pytest.mark.parametrize("interpreter", PYTHONS)
def test_every_way_of_tracing_finds_the_same_unrun_lines(project, interpreter):
    head = {f"post/{name}.py": text(SHAPES) + extra for name, (extra, _) in LOADERS.items()}
    base = BASE | dict.fromkeys(head, "def shapes(items): ...\ndef later(): ...\nLATE = later\n")
    head |= {f"tests/{name}/test_{name}.py": f"{load}\n{SHAPES_TEST}" for name, (_, load) in LOADERS.items()}
    project.python = interpreter
    trace = project.change(base, head).check("--quick", "--repeat", "2", "--jobs", "6", "--plugins", "none")
    unrun = [number for number, line in enumerate(text(SHAPES).splitlines(), 1) if "unrun" in line]
    for name in LOADERS:
        assert trace.outcome(f"tests/{name}/test_{name}.py::test_it") == CAUGHT
        assert trace.change(f"post/{name}.py::shapes")["unrun_lines"] == unrun


def test_a_compiler_of_bytecode_gets_the_function_as_written(project):
    """numba is stood in for by a library that, like it, refuses a function with a global that it does not know."""
    project.python = make_environment(project.home / "venv", "pytest")
    (site_packages(project.python) / "numba.py").write_text(
        "def njit(f):\n    assert not f.__code__.co_names\n    return f\n"
    )
    jitted = "import numba\n@numba.njit\ndef is_heavy(kilos):\n    return kilos {} 20\n"
    head = {"post/weight.py": jitted.format(">="), "tests/test_weight.py": NEW_TESTS}
    assert project.change(BASE | {"post/weight.py": jitted.format(">")}, head).check("--quick")["verdict"] == "proven"


def test_prove(sample, tmp_path):
    claim = ["--before", "old", "--after", "new", "--test", "tests/test_kinds.py::test_assertion", "--expect", "LIMIT"]
    _, report = sample.json("prove", *claim, "--repeat", "2", "--python", sample.python, "--output", tmp_path / "out")
    assert report["result"] == "supported"


def test_a_line_that_first_runs_at_the_recursion_limit_counts_as_run(project):
    deep = "def deep():\n    try:\n        return deep()\n    except RecursionError:\n        return 'bottom'\n"
    test = "from post.deep import deep\n\ndef test_deep():\n    assert deep() == 'bottom'\n"
    base = BASE | {"post/deep.py": "def deep():\n    return 'top'\n"}
    trace = project.change(base, {"post/deep.py": deep, "tests/test_deep.py": test}).check("--quick", "--repeat", "2")
    assert trace.change("deep")["unrun_lines"] == []
