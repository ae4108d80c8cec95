"""Files that git ignores and tests need: build products, such as `_version.py` and compiled modules, and test data."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from posixpath import basename, dirname, splitext
from weakref import WeakKeyDictionary

from redproof.git.tree import ignored_paths
from redproof.languages.python.layout import Layout
from redproof.languages.python.trees import PythonTrees
from redproof.project.paths import NATIVE_SOURCES, ancestors
from redproof.project.tree_pair import TreePair

_COMPILED = (".so", ".pyd", ".dylib", ".dll")
_LEFTOVER_FOLDERS = frozenset({"__pycache__", "node_modules", "htmlcov", "target", "CMakeFiles"})
_LEFTOVER_SUFFIXES = (".pyc", ".pyo", ".o", ".a", ".log", ".orig", ".rej", ".swp", "~")
_BUILD_RECIPES = ("Cargo.lock", "Cargo.toml", "CMakeLists.txt", "meson.build")
MOST_DATA_FILES, MOST_DATA_BYTES = 500, 32 << 20  # every snapshot gets a copy
_IGNORED_FILES: WeakKeyDictionary[TreePair, list[str]] = WeakKeyDictionary()


def is_compiled(path: str) -> bool:
    return path.endswith(_COMPILED) or ".so." in basename(path)


def _stem(path: str) -> str:
    return basename(path).partition(".")[0]


def files_to_carry(pair: TreePair) -> list[str]:
    """The ignored files that go into every snapshot."""
    products = _ignored_files_of(pair)
    if not pair.settings.build:
        return products
    stale = outdated(products, PythonTrees.of(pair).product_paths)  # the build makes these anew
    return [path for path in products if path not in stale and not is_compiled(path)]


def _ignored_files_of(pair: TreePair) -> list[str]:
    if pair not in _IGNORED_FILES:
        trees = PythonTrees.of(pair)
        # Ignored test data can hold credentials, which untrusted code must not see.
        _IGNORED_FILES[pair] = carried_files([trees.layout, trees.base_layout], not pair.settings.sandbox)
    return _IGNORED_FILES[pair]


def carried_files(layouts: list[Layout], with_test_data: bool) -> list[str]:
    ignored = ignored_paths(layouts[0].tree.repository)
    data = _test_data(layouts, ignored) if with_test_data else ()
    return list(dict.fromkeys([*_build_products(layouts, ignored), *data]))


def _test_data(layouts: list[Layout], ignored: list[str]) -> Iterator[str]:
    """What was downloaded or generated into test folders. An ignored folder comes whole or not at all."""
    root, files_left, bytes_left = layouts[0].tree.repository.root, MOST_DATA_FILES, MOST_DATA_BYTES
    folders = {entry for entry in ignored if entry.endswith("/")}
    for entry in filter(layouts[0].in_test_folder, ignored):
        if any(f"{folder}/" in folders for folder in ancestors(entry.rstrip("/"))):  # git can list both
            continue
        files = list(islice(_files(str(root), entry.rstrip("/")), files_left + 1))
        size = sum(os.lstat(root / path).st_size for path in files)
        if len(files) <= files_left and size <= bytes_left:
            files_left, bytes_left = files_left - len(files), bytes_left - size
            data = (path for path in files if not path.endswith(".py") and not is_compiled(path))
            yield from (path for path in data if not any(path in each.tree for each in layouts))


def _build_products(layouts: list[Layout], ignored: list[str]) -> Iterator[str]:
    layout, repository = layouts[0], layouts[0].tree.repository
    roots = {root for project in layout.projects for root in layout.import_roots(project)}
    for listed in ignored:
        entry = listed.rstrip("/")
        name, folder = basename(entry), dirname(entry)
        is_metadata = name.endswith((".egg-info", ".dist-info"))
        in_package = layout.in_package(entry) and not layout.in_test_folder(entry)
        beside_code = folder in roots or bool(layout.python_files_in(folder))
        is_module = name.endswith(".py") or is_compiled(name) or (repository.root / entry / "__init__.py").exists()
        if not (in_package or (beside_code and (is_metadata or is_module))):
            continue
        for path in _files(str(repository.root), entry):
            source = f"{dirname(path)}/{_stem(path)}.py".lstrip("/")  # a compiled copy would hide its own source
            hides_source = is_compiled(path) and any(source in each.tree for each in layouts)
            is_test = basename(path) == "conftest.py" or basename(path).startswith("test_")
            if not hides_source and not is_test and not any(path in each.tree for each in layouts):
                yield path


def _files(root: str, entry: str) -> Iterator[str]:
    name, place = basename(entry), os.path.join(root, entry)
    if name.startswith(".") and name != ".libs":
        return
    if os.path.isfile(place):
        yield from [entry] * (not name.endswith(_LEFTOVER_SUFFIXES) and splitext(name)[1] not in NATIVE_SOURCES)
    elif os.path.isdir(place) and not os.path.islink(place) and name not in _LEFTOVER_FOLDERS:
        if not os.path.exists(os.path.join(place, "pyvenv.cfg")):
            for inner in os.listdir(place):
                yield from _files(root, f"{entry}/{inner}")


def changed_native_sources(changed: Iterable[str]) -> list[str]:
    return [path for path in changed if splitext(path)[1] in NATIVE_SOURCES or basename(path) in _BUILD_RECIPES]


def outdated(products: Iterable[str], changed: list[str]) -> set[str]:
    """The products that can match one side at most, since what they are made from has changed."""
    native = bool(changed_native_sources(changed))
    stems = {_stem(path) for path in changed if not path.endswith((".py", ".pyi", ".md", ".rst"))} - {""}
    return {
        path
        for path in products
        if (native and is_compiled(path))
        or (path.endswith(".py") and any(_stem(path).strip("_").startswith(stem.strip("_")) for stem in stems))
    }
