"""The changed files that no Python test can be expected to check.

    web/site.css, shop/static/cart.js     for a browser, wherever they lie
    deploy/chart/values.yaml              part of a Helm chart
    infra/main.tf, cmd/serve.go           code in another language, unless the product names it
    ops/alerts.json                       outside every package, and named by no Python code
    shop/port.yaml                        beside the modules, and no Python code names it or any `.yaml`

Whatever a test names can be checked. So can the product's data and templates, and the sources of an extension.
"""

import re
from collections.abc import Collection
from posixpath import basename, dirname, join, splitext

from redproof.languages.python.changes.scripts import names_file
from redproof.languages.python.changes.usage import Usage
from redproof.project.paths import NATIVE_SOURCES, ancestors

_FOR_A_BROWSER = frozenset(".cjs .css .cts .js .jsx .less .mjs .mts .sass .scss .styl .svelte .ts .tsx .vue".split())
_OTHER_LANGUAGES = frozenset(
    (
        ".bash .bat .bicep .clj .cmd .cs .dart .erl .ex .exs .fish .go .gradle .groovy .hcl .hs .java .kt .kts .lua "
        ".nix .php .pl .ps1 .rb .scala .sh .swift .tf .tfvars .zsh"
    ).split()
)
_ALWAYS_FOR_PYTHON = frozenset(".pth .pxd .pxi .pyw .pyx".split())
_NATIVE_BUILD_FILES = ("CMakeLists.txt", "meson.build", "meson.options", "meson_options.txt")
_FOLDERS_THAT_FRAMEWORKS_READ = frozenset({"fixtures", "locale", "locales", "migrations", "templates", "translations"})
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml")
_BUILDS_AN_EXTENSION = re.compile(
    rb"ext[-_]modules|Extension\(|cffi|cython|maturin|meson|nanobind|pybind|pyo3|scikit.build|setuptools.(rust|golang)",
    re.IGNORECASE,
)
_PYTHON_SHEBANG = re.compile(rb"#!.*(python|\buv\b)")


def find_uncheckable(head: Usage, paths: Collection[str]) -> set[str]:
    """Those of the changed files, none of them Python source, that no test here can check."""
    candidates = [path for path in paths if _may_be_uncheckable(head, path)]
    head.look_up(word for path in candidates for word in _words_for(path))
    return {path for path in candidates if not _is_within_reach_of_tests(head, path)}


def _may_be_uncheckable(head: Usage, path: str) -> bool:
    suffix = splitext(path)[1].lower()
    if suffix in _ALWAYS_FOR_PYTHON or head.layout.is_doctest_file(path):
        return False
    is_native = suffix in NATIVE_SOURCES or basename(path) in _NATIVE_BUILD_FILES
    if is_native and _builds_an_extension(head, path):
        return False
    if _is_in_a_chart(head, path):
        return True
    if suffix in _FOR_A_BROWSER | _OTHER_LANGUAGES:
        return "templates" not in path.split("/")
    is_package_data = head.layout.in_package(path) and not _lies_beside_modules(head, path)
    if is_package_data or not _FOLDERS_THAT_FRAMEWORKS_READ.isdisjoint(path.split("/")):
        return False
    return bool(suffix) or not _PYTHON_SHEBANG.match(head.tree.skim(path))


def _lies_beside_modules(head: Usage, path: str) -> bool:
    """Whether it is a file such as `shop/port.yaml`. A package with no other module is a folder of data."""
    folder, suffix = dirname(path), splitext(path)[1]
    if not suffix or suffix in NATIVE_SOURCES:
        return False
    return head.layout.is_package(folder) and len(head.layout.python_files_in(folder)) > 1


def _builds_an_extension(head: Usage, path: str) -> bool:
    manifests = (join(folder, name) for folder in ancestors(path) for name in _MANIFESTS)
    return bool(head.trees.settings.build) or any(
        _BUILDS_AN_EXTENSION.search(head.tree.skim(name)) for name in manifests
    )


def _is_in_a_chart(head: Usage, path: str) -> bool:
    in_a_chart = any(folder and join(folder, "Chart.yaml") in head.tree for folder in ancestors(path))
    return in_a_chart and not head.layout.in_package(path)


def _words_for(path: str) -> set[str]:
    """`rates.csv`, `rates`, `*.csv`, `data` and `eu` for `data/eu/rates.csv`."""
    stem, suffix = splitext(basename(path))
    return {*path.split("/"), stem, f"*{suffix}"} - {"*"}


def _is_within_reach_of_tests(head: Usage, path: str) -> bool:
    """Whether Python code names the file. For data, it is enough to name a folder above it, its stem or its suffix."""
    suffix = splitext(path)[1].lower()
    readers = head.files_with(basename(path))
    if _is_in_a_chart(head, path):
        return any(head.layout.is_test_side(reader) for reader in readers)
    if suffix not in _FOR_A_BROWSER | _OTHER_LANGUAGES and _lies_beside_modules(head, path):
        # Its folder is named by every import, so that says nothing. Its suffix does, as in `f"{name}.yaml"`.
        names_its_kind = any(suffix in head.text(reader) for reader in head.files_with(suffix[1:]))
        return names_its_kind or _is_in_a_string(head, splitext(basename(path))[0])
    if suffix not in _FOR_A_BROWSER | _OTHER_LANGUAGES:
        return any(_is_in_a_string(head, word) for word in _words_for(path))
    if suffix in _OTHER_LANGUAGES and _is_in_a_string(head, basename(path)):
        return True
    if folder := basename(dirname(path)):
        readers = readers | head.files_with(folder)
    if suffix in _FOR_A_BROWSER:  # the product names such a file only to serve it
        readers = set(filter(head.layout.is_test_side, readers))
    return any(names_file(head.text(reader), path) for reader in readers)


def _is_in_a_string(head: Usage, word: str) -> bool:
    """Whether some code has the word as a part of a path. A name with a suffix may also stand in a command."""
    edge = r"""["'/ =]""" if "." in word else r"""["'/]"""
    pattern = re.compile(edge + re.escape(word) + edge)
    return any(pattern.search(head.text(path)) for path in head.files_with(word))
