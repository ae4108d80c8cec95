"""Changed code is traced however it is loaded, and where it cannot be, its status is unknown.

These run under each interpreter in REDPROOF_TEST_PYTHONS. Those for numba need it in that interpreter.
"""

import os
import subprocess
import sys

import pytest

from support.parcels import CAUGHT, RIGHT, WRONG
from support.projects import text

PYTHONS = (os.environ.get("REDPROOF_TEST_PYTHONS") or sys.executable).split(os.pathsep)
HEADER = "import importlib.util, pathlib, runpy, shutil, subprocess, sys\n"
CHILD = "assert subprocess.check_output([sys.executable, {}]).strip() == b'True'; return"
LOADERS = {
    "run_path": "names = runpy.run_path(PATH)",
    "spec": "spec = importlib.util.spec_from_file_location('m', PATH); m = importlib.util.module_from_spec(spec); "
    "spec.loader.exec_module(m); names = vars(m)",
    "compiled": "exec(compile(pathlib.Path(PATH).read_text(), PATH, 'exec'), names)",
    "nameless": "exec(pathlib.Path(PATH).read_text(), names)",
    "copied": "names = runpy.run_path(shutil.copy(PATH, str(tmp_path)))",
    "isolated_code": CHILD.format("'-I', '-W', 'error', '-c', f'exec(open({PATH!r}).read())'"),
    "isolated_script": CHILD.format("'-Iu', PATH"),
    "module_without_environment": CHILD.format("'-Em', 'steps.module_without_environment'"),
    "without_site": CHILD.format("'-S', PATH"),
}
MAIN = "if __name__ == '__main__':\n    print(is_heavy(20))\n"
PLUGIN = "import pytest\n{}@pytest.fixture\ndef weigh():\n    return is_heavy\n"


def loading_test(name, load):
    body = f"names, PATH = {{}}, 'steps/{name}.py'\n    {load}\n    assert names['is_heavy'](20)"
    return f"def test_{name}(tmp_path):\n    {body}\n"


@pytest.fixture(scope="module", params=PYTHONS)
def loaded(request, new_project):
    project = new_project()
    project.python = request.param
    base = {f"steps/{name}.py": WRONG + MAIN for name in LOADERS} | {"post/plugin.py": PLUGIN.format(WRONG)}
    head = {path: source.replace(WRONG, RIGHT) for path, source in base.items()}
    tests = [loading_test(name, load) for name, load in LOADERS.items()]
    tests.append("def test_plugin(weigh):\n    assert weigh(20) and sys.gettrace() is None\n")
    base |= {"post/__init__.py": "", "pytest.ini": "[pytest]\naddopts = -p post.plugin\n"}
    base["pyproject.toml"] = '[project]\nname = "post"\n[project.entry-points.pytest11]\npost = "post.plugin"\n'
    head["tests/test_loading.py"] = HEADER + "".join(reversed(tests))
    return project.change(base, head).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", [*LOADERS, "plugin"])
def test_the_test_is_seen_to_run_it(loaded, name):
    change = loaded.change(f"{'post' if name == 'plugin' else 'steps'}/{name}.py::is_heavy")
    assert loaded.outcome(f"test_{name}") == CAUGHT
    assert (change["tests"], change["unrun_lines"]) == ([f"tests/test_loading.py::test_{name}"], [])


def test_source_that_is_altered_before_it_runs_is_unknown(project):
    test = loading_test("altered", "exec('import os\\n' + pathlib.Path(PATH).read_text(), names)").replace("20", "50")
    project.change({"steps/altered.py": WRONG, "tests/test_it.py": HEADER + test}, {"steps/altered.py": RIGHT})
    assert project.check().change("is_heavy")["status"] == "unknown"


def test_tracing_ends_with_the_code_that_needed_it(project):
    tests = loading_test("once", LOADERS["run_path"]).replace("20", "50")
    tests += "def test_tidy():\n    import gc; gc.collect()\n"
    tests += "def test_later():\n    assert sys.gettrace() is None\n"
    project.change({"steps/once.py": WRONG, "tests/test_it.py": HEADER + tests}, {"steps/once.py": RIGHT})
    assert [row["id"] for row in project.check()["tests"]] == ["tests/test_it.py::test_once"]


JITTED = {
    "direct": "@numba.njit\n" + WRONG,
    "vectorized": "@numba.vectorize(['b1(i8)'])\n" + WRONG,
    "inner": "@numba.njit\n" + WRONG,
}
OUTER = text("""
    import numba
    from post import inner

    @numba.njit(cache=True)
    def is_heavy(kilos):
        return inner.is_heavy(kilos)
""")


@pytest.mark.parametrize("interpreter", PYTHONS)
def test_functions_that_numba_compiles(project, interpreter):
    if subprocess.run([interpreter, "-c", "import numba"], capture_output=True).returncode:
        pytest.skip("needs numba")
    project.python, project.env["NUMBA_CACHE_DIR"] = interpreter, str(project.marks)
    base = {f"post/{name}.py": f"import numba\n{source}" for name, source in JITTED.items()}
    head = {path: source.replace(WRONG, RIGHT) for path, source in base.items()}
    names = ("direct", "vectorized", "outer")
    tests = (f"def test_{name}():\n    from post import {name}\n    assert {name}.is_heavy(20)\n" for name in names)
    project.change(base | {"post/__init__.py": "", "post/outer.py": OUTER}, head | {"tests/test_it.py": "".join(tests)})
    trace = project.check("--repeat", "2", "--jobs", "1")
    assert [trace.outcome(f"test_{name}") for name in names] == [CAUGHT] * 3
    assert [trace.change(f"post/{name}.py::is_heavy")["status"] for name in JITTED] == ["pinned", "pinned", "unknown"]
    assert (trace["verdict"], trace.risks("change_untested")) == ("proven", [])
    assert list(project.marks.iterdir()) == []
