"""Each side runs its own code, however the project is installed."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest

from support.parcels import BASE, CAUGHT, FIX, LIMIT, RIGHT, UNTESTED_FIX, WRONG, module, moved
from support.projects import Project, make_environment, site_packages

MANIFEST = """
[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "post"
version = "1"
scripts = {weigh = "post.cli:main"}
"""
CLI = "from post.weight import is_heavy\ndef main():\n    print(is_heavy(20))\nif __name__ == '__main__':\n    main()\n"
TESTS = module("""
    import importlib.metadata, multiprocessing, os, subprocess, sys

    def says_true(*command, **options):
        return subprocess.check_output(command, cwd="/", text=True, **options) == "True\\n"

    def test_in_process():
        assert is_heavy(20)

    def test_console_script():
        assert says_true("weigh")

    def test_child():
        assert says_true(sys.executable, "-m", "post.cli")

    def test_child_with_its_own_path():
        assert says_true(sys.executable, "-m", "post.cli", env={**os.environ, "PYTHONPATH": "/nowhere"})

    def test_child_with_an_empty_environment():
        assert says_true(sys.executable, "-m", "post.cli", env={})

    def test_isolated_child():
        assert says_true(sys.executable, "-I", "-m", "post.cli")

    def test_spawned_worker():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.apply(is_heavy, [20])

    def test_metadata():
        assert importlib.metadata.version("post") == "1" and is_heavy(20)

    def test_new_module():
        from post.zones import zone_of
        assert zone_of("N1") == "N"
""")
OLD = BASE | {"post/cli.py": CLI, "pyproject.toml": MANIFEST}
NEW = UNTESTED_FIX | {"tests/test_ways.py": TESTS, "post/zones.py": "def zone_of(code):\n    return code[0]\n"}
ELSEWHERE = '[tool.setuptools]\npackages = ["post"]\npackage-dir = {post = "source"}\n'
INSTALLS = {
    "editable by path": ("src/post/", "", ["-e"]),
    "editable by finder": ("source/", ELSEWHERE, ["-e"]),
    "regular": ("src/post/", "", []),
}


def pip_install(project, *args):
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    project.call(project.python, "-m", "pip", "install", *options, *args)


@pytest.fixture(scope="module", params=INSTALLS)
def installed(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    folder, settings, flags = INSTALLS[request.param]
    project = Project(home, make_environment(home / "env", "pytest", "pip", "setuptools"))
    project.change(moved(OLD, "post/", folder) | {"pyproject.toml": MANIFEST + settings}, moved(NEW, "post/", folder))
    pip_install(project, *flags, ".")
    return project.check("--quick", "--repeat", "2")


@pytest.mark.parametrize(
    "way", ["in_process", "console_script", "child", "child_with_its_own_path", "spawned_worker", "metadata"]
)
def test_the_old_side_runs_the_old_code(installed, way):
    assert installed.outcome(f"test_{way}") == CAUGHT


@pytest.mark.parametrize("way", ["child_with_an_empty_environment", "isolated_child"])
def test_a_child_that_shuts_the_side_out_is_put_on_it_all_the_same(installed, way):
    assert installed.outcome(f"test_{way}") == CAUGHT


def test_the_install_does_not_supply_a_module_that_the_old_side_lacks(installed):
    assert installed.outcome("test_new_module") == "witness assertion stubs"


@pytest.fixture
def own(tmp_path):
    """A project with an environment of its own."""
    return Project(tmp_path, make_environment(tmp_path / "env", "pytest"))


def test_a_namespace_package_keeps_its_other_portions(own):
    site = site_packages(own.python)
    (site / "post").mkdir()
    (site / "post/neighbour.py").write_text("LIMIT = 20\n")
    (site / "post.pth").write_text(f"{own.root / 'src'}\n")
    test = module("from post.neighbour import LIMIT\ndef test_limit():\n    assert is_heavy(LIMIT)\n")
    own.change({"src/post/weight.py": WRONG}, {"src/post/weight.py": RIGHT, "tests/test_weight.py": test})
    assert own.check("--quick").outcome(LIMIT) == CAUGHT


def test_an_editable_install_of_another_clone(own):
    own.change(moved(BASE, "post/", "src/post/") | {"pyproject.toml": MANIFEST}, moved(FIX, "post/", "src/post/"))
    clone, site = own.home / "clone", site_packages(own.python)
    own.git("clone", "-q", ".", clone)
    (site / "post.pth").write_text(f"{clone / 'src'}\n")
    (site / "post-1.dist-info").mkdir()
    origin = {"url": clone.as_uri(), "dir_info": {"editable": True}}
    (site / "post-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    assert own.check("--quick").outcome(LIMIT) == CAUGHT


def test_a_script_that_the_install_copied_gets_no_verdict(own):
    test = "import subprocess\ndef test_limit():\n    assert subprocess.check_output('limit') == b'20\\n'\n"
    own.change(BASE | {"bin/limit": "print(21)\n"}, {"bin/limit": "print(20)\n", "tests/test_weight.py": test})
    copy = own.python.with_name("limit")
    copy.write_text(f"#!{own.python}\nprint(20)\n")
    copy.chmod(0o755)
    assert own.check("--quick").outcome(LIMIT) == "inconclusive wrong_import"


def test_the_checkout_on_pythonpath(project):
    project.change(moved(BASE, "post/", "source/post/"), moved(FIX, "post/", "source/post/"))
    project.env["PYTHONPATH"] = "source"
    assert project.check("--quick").outcome(LIMIT) == CAUGHT


def test_code_loaded_from_the_checkout_by_its_path_gets_no_verdict(project):
    test = f"""
        import runpy, sys

        def test_by_path():
            assert runpy.run_path({str(project.root / "post/weight.py")!r})["is_heavy"](20)

        def test_by_sys_path():
            sys.path.insert(0, {str(project.root / "post")!r})
            import weight
            assert weight.is_heavy(20)
    """
    trace = project.change(BASE, UNTESTED_FIX | {"tests/test_path.py": test}).check("--quick")
    assert {trace.outcome("test_by_path"), trace.outcome("test_by_sys_path")} <= {CAUGHT, "inconclusive wrong_import"}


def test_a_project_that_is_a_pytest_plugin(own):
    plugin = "import pytest\nfrom post.weight import is_heavy\n@pytest.fixture\ndef weigh():\n    return is_heavy\n"
    manifest = MANIFEST + 'entry-points.pytest11 = {post = "post.plugin"}\n'
    base = moved(BASE | {"post/plugin.py": plugin}, "post/", "src/post/") | {"pyproject.toml": manifest}
    head = {"src/post/weight.py": RIGHT, "tests/test_plugin.py": "def test_limit(weigh):\n    assert weigh(20)\n"}
    site = site_packages(own.python)
    (site / "post.pth").write_text(f"{own.root / 'src'}\n")
    (site / "post-1.dist-info").mkdir()
    (site / "post-1.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: post\nVersion: 1\n")
    (site / "post-1.dist-info/entry_points.txt").write_text("[pytest11]\npost = post.plugin\n")
    assert own.change(base, head).check("--quick").outcome("test_limit") == CAUGHT


def test_a_project_that_pytest_itself_imports(project):
    import iniconfig

    shutil.copytree(iniconfig.__path__[0], project.root / "iniconfig", ignore=shutil.ignore_patterns("__pycache__"))
    source = (project.root / "iniconfig/__init__.py").read_bytes()
    test = "import iniconfig\ndef test_limit():\n    assert iniconfig.is_heavy(20)\n"
    head = {"iniconfig/__init__.py": source + RIGHT.encode(), "tests/test_weight.py": test}
    trace = project.change({"iniconfig/__init__.py": source + WRONG.encode()}, head).check("--quick", "--repeat", "2")
    assert trace.outcome(LIMIT) == CAUGHT
    assert any("new interpreter" in note for note in trace["notes"])


EXTENSION = """
#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_limit", NULL, -1};
PyMODINIT_FUNC PyInit__limit(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "LIMIT", NUMBER);
    return module;
}
"""
LINKING = "-undefined dynamic_lookup" if sys.platform == "darwin" else ""
COMPILE = f"cc -shared -fPIC {LINKING} -I{sysconfig.get_path('include')} post/_limit.c -o post/_limit.so"
NATIVE = BASE | {
    ".gitignore": "*.so\n",
    "post/_limit.c": EXTENSION.replace("NUMBER", "20"),
    "post/weight.py": "from ._limit import LIMIT\n" + WRONG.replace("20", "LIMIT"),
}


@pytest.fixture
def native(project):
    project.commit(NATIVE, tag="old")
    if subprocess.run(COMPILE, shell=True, cwd=project.root, capture_output=True).returncode:
        pytest.skip("needs a C compiler and Python's headers")
    return project


def test_an_unchanged_compiled_module_is_borrowed(native):
    native.commit(FIX | {"post/weight.py": NATIVE["post/weight.py"].replace(">", ">=")}, tag="new")
    assert native.check("--quick").outcome(LIMIT) == CAUGHT


def test_a_changed_compiled_module_needs_a_build_of_each_side(native):
    head = {"post/_limit.c": EXTENSION.replace("NUMBER", "19"), "tests/test_weight.py": FIX["tests/test_weight.py"]}
    native.commit(head, tag="new").sh(COMPILE)
    unbuilt = native.check()
    assert (unbuilt["verdict"], unbuilt.outcome(LIMIT)) == ("inconclusive", "inconclusive needs_build")
    assert native.check("--build", f'{COMPILE} && echo built >> "$MARKS/builds"').outcome(LIMIT) == CAUGHT
    assert (native.marks / "builds").read_text().split() == ["built", "built"]


def test_a_build_that_copies_the_sources_is_made_for_each_side(project):
    test = "import sys\nsys.path.insert(0, 'build')\n" + FIX["tests/test_weight.py"].replace("post.", "built.")
    project.change(BASE, FIX | {"tests/test_weight.py": test})
    assert project.check("--quick", "--build", "mkdir build && cp -R post build/built").outcome(LIMIT) in (
        CAUGHT,
        "inconclusive misses_change",
    )


def test_a_failing_build_says_why(project):
    trace = project.change(BASE, FIX).check("--build", "echo no compiler here; exit 3")
    assert (trace["verdict"], trace.outcome(LIMIT)) == ("inconclusive", "inconclusive needs_build")
    assert "no compiler here" in trace.test(LIMIT)["detail"]
