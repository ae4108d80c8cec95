"""How Python projects name their files, and how a Python traceback looks."""

import builtins

from redproof.model.conventions import Conventions
from redproof.model.trace import WhyNotJudged
from redproof.project import paths

DEFAULT_TEST_FILES = ("test_*.py", "*_test.py")  # pytest's default for `python_files`

PYTHON_CONVENTIONS = Conventions(
    source_suffix=".py",
    type_stub_suffix=".pyi",
    generated_endings=("_pb2.py", "_pb2_grpc.py"),
    package_marker="__init__.py",
    common_file_names=frozenset(
        "__init__.py __main__.py conftest.py setup.py manage.py settings.py conf.py noxfile.py sitecustomize.py".split()
    ),
    test_name_pattern=r"tests\.py|.+_tests\.py",
    test_set_up_file="conftest.py",
    test_tools=("pytest", "unittest"),
    main_manifests=("pyproject.toml", "setup.cfg", "setup.py"),
    other_manifests=tuple(
        "MANIFEST.in Pipfile pylock*.toml *requirements*.txt *requirements*.in *constraints*.txt environment*.y*ml "
        "PKG-INFO py.typed hatch.toml uv.toml pixi.toml poetry.toml".split()
    ),
    tooling=tuple(
        "tox.ini tox.toml noxfile.py toxfile.py mypy.ini ruff.toml pylintrc pyrightconfig.json towncrier.toml "
        "versioneer.py asv.conf*.json".split()
    ),
    frame_patterns=(
        r'File "(?P<path>[^"]+)"(?:, line \d+|(?= in ))(?:,? in (?P<function>\S+))?',
        r"^\s*(?P<path>\S+\.py)c? in (?P<function>[\w<>]+)\(",  # as IPython prints it
    ),
    traceback_heading_pattern=r"Traceback \(most recent|During handling of|The above exception",
    builtin_names=frozenset(vars(builtins)),
)


def routine_kind(path: str, in_package: bool) -> WhyNotJudged | None:
    """Why no test is expected to catch a change to this file of a Python project, if its name tells."""
    return paths.routine_kind(path, in_package, PYTHON_CONVENTIONS)
