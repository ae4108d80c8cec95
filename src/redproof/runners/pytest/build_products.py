"""Files that git ignores and tests need: build products, such as `_version.py` and compiled modules, and test data."""

import os
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, splitext
from weakref import WeakKeyDictionary

from redproof.git.tree import ignored_paths
from redproof.languages.python.layout import Layout
from redproof.languages.python.trees import PythonTrees
from redproof.project.paths import NATIVE_SOURCES
from redproof.project.tree_pair import TreePair
from redproof.runners.pytest.ignored_data import IgnoredData, sort_ignored_data

_COMPILED = (".so", ".pyd", ".dylib", ".dll")
_LEFTOVER_FOLDERS = frozenset({"__pycache__", "node_modules", "htmlcov", "target", "CMakeFiles"})
_LEFTOVER_SUFFIXES = (".pyc", ".pyo", ".o", ".a", ".log", ".orig", ".rej", ".swp", "~")
_BUILD_RECIPES = ("Cargo.lock", "Cargo.toml", "CMakeLists.txt", "meson.build")
_IGNORED_FILES: WeakKeyDictionary[TreePair, IgnoredData] = WeakKeyDictionary()


def is_compiled(path: str) -> bool:
    return path.endswith(_COMPILED) or ".so." in basename(path)


def _stem(path: str) -> str:
    return basename(path).partition(".")[0]


def files_to_carry(pair: TreePair) -> list[str]:
    """The ignored files that go into every snapshot."""
    products = _ignored_files_of(pair).carried
    if not pair.settings.build:
        return products
    stale = outdated(products, PythonTrees.of(pair).product_paths)  # the build makes these anew
    return [path for path in products if path not in stale and not is_compiled(path)]


def files_left_behind(pair: TreePair) -> list[str]:
    """The ignored files and folders that a test may want, and that a snapshot lacks in whole or in part."""
    return _ignored_files_of(pair).left_behind


def _ignored_files_of(pair: TreePair) -> IgnoredData:
    if pair not in _IGNORED_FILES:
        trees = PythonTrees.of(pair)
        layouts = [trees.layout, trees.base_layout]
        repository, is_trusted = trees.layout.tree.repository, not pair.settings.sandbox
        ignored = ignored_paths(repository)
        # Ignored data can hold credentials, which untrusted code must not see. A link can lead to some.
        products = dict.fromkeys(
            path
            for path in _build_products(layouts, ignored)
            if is_trusted or is_compiled(path) or not (repository.root / path).is_symlink()
        )
        data = sort_ignored_data(layouts, [entry for entry in ignored if entry not in products], may_copy=is_trusted)
        left_behind = [path for path in data.left_behind if path not in products]
        _IGNORED_FILES[pair] = IgnoredData(list(products | dict.fromkeys(data.carried)), left_behind)
    return _IGNORED_FILES[pair]


def _is_tracked(path: str, layouts: list[Layout]) -> bool:
    return any(path in layout.tree for layout in layouts)


def _is_module_file(path: str) -> bool:
    return path.endswith(".py") or is_compiled(path)


def _build_products(layouts: list[Layout], ignored: list[str]) -> Iterator[str]:
    head = layouts[0]
    import_roots = {root for project in head.projects for root in head.import_roots(project)}
    for listed in ignored:
        entry = listed.rstrip("/")
        if _may_be_built(entry, head, import_roots):
            for path in _useful_files(str(head.tree.repository.root), entry):
                if not (_would_hide_its_source(path, layouts) or _is_test_file(path) or _is_tracked(path, layouts)):
                    yield path


def _may_be_built(entry: str, layout: Layout, import_roots: set[str]) -> bool:
    """Whether an ignored file or folder lies in a package, or is a module or metadata beside the project's code."""
    if layout.in_package(entry) and not layout.in_test_folder(entry):
        return True
    folder = dirname(entry)
    if folder not in import_roots and not layout.python_files_in(folder):
        return False
    is_metadata = entry.endswith((".egg-info", ".dist-info"))
    return is_metadata or _is_module_file(entry) or (layout.tree.repository.root / entry / "__init__.py").exists()


def _would_hide_its_source(path: str, layouts: list[Layout]) -> bool:
    """Whether it is a compiled copy of a Python file, which Python would import in that file's place."""
    return is_compiled(path) and _is_tracked(f"{dirname(path)}/{_stem(path)}.py".lstrip("/"), layouts)


def _is_test_file(path: str) -> bool:
    return basename(path) == "conftest.py" or basename(path).startswith("test_")


def _useful_files(root: str, entry: str) -> Iterator[str]:
    """The files at or below `entry`, without hidden files, environments, and what tools leave behind."""
    name, place = basename(entry), os.path.join(root, entry)
    if name.startswith(".") and name != ".libs":
        return
    if os.path.isfile(place):
        if not name.endswith(_LEFTOVER_SUFFIXES) and splitext(name)[1] not in NATIVE_SOURCES:
            yield entry
    elif os.path.isdir(place) and not os.path.islink(place) and name not in _LEFTOVER_FOLDERS:
        if not os.path.exists(os.path.join(place, "pyvenv.cfg")):
            for inner in os.listdir(place):
                yield from _useful_files(root, f"{entry}/{inner}")


def changed_native_sources(changed: Iterable[str]) -> list[str]:
    """The changed files that compiled modules are made from."""
    return [path for path in changed if splitext(path)[1] in NATIVE_SOURCES or basename(path) in _BUILD_RECIPES]


def outdated(products: Iterable[str], changed: list[str]) -> set[str]:
    """The products that can match one side at most, since what they are made from has changed.

    A generated module is matched to its source by name: `orders.proto` makes `orders_pb2.py` outdated.
    `_orders_version.py` is not matched to it, since a build makes such a file from the project's version.
    """
    native = bool(changed_native_sources(changed))
    stems = {_stem(path) for path in changed if not path.endswith((".py", ".pyi", ".md", ".rst"))} - {""}
    return {
        path
        for path in products
        if (native and is_compiled(path))
        or (path.endswith(".py") and any(_is_named_after(path, stem) for stem in stems))
    }


def _is_named_after(path: str, source_stem: str) -> bool:
    name, source = _stem(path).strip("_").lower(), source_stem.strip("_").lower()
    return name.startswith(source) and not name.removeprefix(source).endswith("version")
