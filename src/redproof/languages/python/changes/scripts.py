"""Telling the scripts and documents that lie beside the product from those that it imports or reads.

    scripts/release.py    a script, unless the product has `from scripts import release`
    prompts/system.md     a document, unless the product has `open(f"prompts/{name}.md")`

An edit of a script or a document needs no test. An edit of what the product uses does.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, splitext

from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.links import module_word
from redproof.project.paths import ancestors, in_example_folder, in_script_folder

_RUNS_AS_SCRIPT = re.compile(rb"""\A#!|^if __name__ == ["']__main__["']""", re.MULTILINE)
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) )?import (\([^)]*|.*)", re.MULTILINE)
_TOP_FOLDERS_OF_SCRIPTS = ("examples", "docs", "scripts", "benchmarks")


def scripts_among(layout: Layout, paths: Collection[str]) -> set[str]:
    """The scripts and examples outside the packages, which are judged only if a test reaches them."""
    scripts = {path for path in paths if _looks_like_a_script(layout, path)}
    places = {path: _place_to_import(path) for path in scripts if path.endswith(".py")}
    imported = _imported_by_the_product(layout, {place[-1] for place in places.values()})
    return scripts - {path for path, place in places.items() if place in imported}


def _place_to_import(path: str) -> tuple[str, ...]:
    """In parts, the outermost folder of scripts above the file, or else the file's own module."""
    script_folders = [folder for folder in ancestors(path) if in_script_folder(f"{folder}/")]
    place = script_folders[-1] if script_folders else path
    return *place.split("/")[:-1], module_word(place)


def _looks_like_a_script(layout: Layout, path: str) -> bool:
    """Whether the file's place, or its `#!` line or main guard, marks it as a script."""
    package = _outermost_package(layout, path)
    project = layout.project_of(path)
    if project and layout.in_package(path) and not in_example_folder(f"{project}/"):
        # A monorepo's `tools/web` is a project like the others, so only the path inside it counts.
        inside_project = package.removeprefix(f"{project}/")
        return in_script_folder(inside_project) and not inside_project.startswith("src/")
    if in_script_folder(package) and not layout.in_package(package) and not path.startswith("src/"):
        return True
    if not layout.in_package(path) and _RUNS_AS_SCRIPT.search(layout.tree.skim(path)):
        return _has_a_product_package(layout)  # without one, this script is the product
    return path.partition("/")[0] in _TOP_FOLDERS_OF_SCRIPTS


def _outermost_package(layout: Layout, path: str) -> str:
    """The folder of the top-level package that holds the file, or else the file itself."""
    while layout.is_package(dirname(path)):
        path = dirname(path)
    return path


@functools.lru_cache(maxsize=2)
def _has_a_product_package(layout: Layout) -> bool:
    return any(path.endswith("/__init__.py") and not layout.is_test_side(path) for path in layout.python_files)


def _imported_by_the_product(layout: Layout, words: Collection[str]) -> set[tuple[str, ...]]:
    """The files and folders that product code with one of the words imports, as it can without any `__init__.py`."""
    return {
        tuple(imported[: end + 1])
        for path, text, _ in _product_code(layout, words)
        for imported in _imported_places(layout, path, text)
        for end in range(len(imported))
    }


def _imported_places(layout: Layout, importer: str, text: str) -> Iterator[list[str]]:
    """Each path, in parts, that an import may mean: `app/jobs/mail` for `from .jobs import mail` in `app/main.py`."""
    for origin, names in _IMPORT.findall(text):
        for root in _import_roots(layout, importer, origin):
            for name in re.findall(r"[\w.]+", names):
                yield [*filter(None, root.split("/")), *f"{origin}.{name}".strip(".").split(".")]


def _import_roots(layout: Layout, importer: str, origin: str) -> list[str]:
    """The folders where `from origin import ...` may start: the one that its dots name, or any that is no package."""
    folders = list(ancestors(importer))
    if dots := len(origin) - len(origin.lstrip(".")):
        return folders[dots - 1 : dots]
    return [folder for folder in folders if not layout.is_package(folder)]


def read_by_the_product(layout: Layout, paths: Collection[str]) -> set[str]:
    """Those of the files, such as prompts in Markdown, that the product's code names."""
    words = {word for path in paths for word in (basename(path), basename(dirname(path))) if word}
    texts_by_word = defaultdict(list)
    for _, text, words_in_text in _product_code(layout, words):
        for word in words_in_text:
            texts_by_word[word].append(text)
    return {
        path
        for path in paths
        if any(names_file(text, path) for word in path.split("/")[-2:] for text in texts_by_word[word])
    }


def names_file(text: str, path: str) -> bool:
    """Whether the strings in some code name a file, either directly or by its folder and its suffix.

    `prompts/system.md` is named by `"system.md"`, and by `f"prompts/{name}.md"`.
    """

    def has(pattern: str) -> bool:
        return bool(re.search(pattern, text))

    name, folder, suffix = (re.escape(part) for part in (basename(path), basename(dirname(path)), splitext(path)[1]))
    by_folder = bool(folder and suffix) and has(rf"[\"'/]{folder}[\"'/]") and has(rf"{suffix}[\"']")
    return by_folder or has(rf"[\"'/]{name}[\"']")


def _product_code(layout: Layout, words: Collection[str]) -> Iterator[tuple[str, str, set[str]]]:
    """The path and text of each of the product's Python files that mentions some of the words, and those words."""
    for path, words_in_file in sorted(layout.tree.mentions(words, ["*.py"]).items()):
        is_beside_the_product = routine_kind(path, layout.in_package(path)) or _looks_like_a_script(layout, path)
        if not is_beside_the_product and not layout.is_test_side(path):
            yield path, layout.tree.skim(path).decode(errors="replace"), words_in_file
