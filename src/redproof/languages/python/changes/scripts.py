"""Scripts and documents that lie beside the product, told from those that it imports or reads."""

import functools
import re
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, splitext

from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.links import module_word
from redproof.project.paths import ancestors, in_example_folder, in_script_folder

_RUNS_AS_SCRIPT = re.compile(rb"""\A#!|^if __name__ == ["']__main__["']""", re.MULTILINE)


def is_script(layout: Layout, path: str) -> bool:
    """Whether a file is a script or an example outside the packages, and so judged only if a test reaches it."""
    if not _looks_like_a_script(layout, path):
        return False
    folder = next((own for own in reversed(list(ancestors(path))) if in_script_folder(f"{own}/")), None)
    return not path.endswith(".py") or not _is_imported(layout, folder or path)


def _looks_like_a_script(layout: Layout, path: str) -> bool:
    package = path
    while layout.is_package(dirname(package)):
        package = dirname(package)
    project = layout.project_of(path)
    if project and layout.in_package(path) and not in_example_folder(f"{project}/"):
        package = path = package.removeprefix(f"{project}/")  # a monorepo's `tools/web` is a project like the others
        return in_script_folder(package) and not package.startswith("src/")
    if in_script_folder(package) and not layout.in_package(package) and not path.startswith("src/"):
        return True
    if layout.in_package(path) or not _RUNS_AS_SCRIPT.search(layout.tree.skim(path)):
        return path.partition("/")[0] in ("examples", "docs", "scripts", "benchmarks")
    return any(other.endswith("/__init__.py") and not layout.is_test_side(other) for other in layout.python_files)


@functools.lru_cache(maxsize=16)
def _is_imported(layout: Layout, place: str) -> bool:
    """Whether the product imports this file or from this folder, as it can without any `__init__.py`."""
    parts = [*place.split("/")[:-1], module_word(place)]
    for path, text in _product_code(layout, [parts[-1]]):
        for origin, names in re.findall(r"^\s*(?:from ([\w.]+) )?import (\([^)]*|.*)", text, re.MULTILINE):
            for name in re.findall(r"[\w.]+", names):
                steps = f"{origin}.{name}".strip(".").split(".")
                dots = len(origin) - len(origin.lstrip("."))
                roots = list(ancestors(path))
                roots = roots[dots - 1 : dots] if dots else [root for root in roots if not layout.is_package(root)]
                if any([*filter(None, root.split("/")), *steps][: len(parts)] == parts for root in roots):
                    return True
    return False


def read_by_the_product(layout: Layout, paths: Collection[str]) -> set[str]:
    """The files, such as prompts in Markdown, that the product's code names, or whose folder and suffix it names."""
    words = {word for path in paths for word in (basename(path), basename(dirname(path))) if word}
    texts = [text for _, text in _product_code(layout, words)]
    return {path for path in paths if any(names_file(text, path) for text in texts)}


def names_file(text: str, path: str) -> bool:
    """Whether a string in the text holds the file's name; or one holds its folder's, and one its suffix."""

    def has(pattern: str) -> bool:
        return bool(re.search(pattern, text))

    name, folder, suffix = (re.escape(part) for part in (basename(path), basename(dirname(path)), splitext(path)[1]))
    by_folder = bool(folder and suffix) and has(rf"[\"'/]{folder}[\"'/]") and has(rf"{suffix}[\"']")
    return by_folder or has(rf"[\"'/]{name}[\"']")


def _product_code(layout: Layout, words: Collection[str]) -> Iterator[tuple[str, str]]:
    for path in sorted(layout.tree.mentions(words)):
        is_aside = routine_kind(path, layout.in_package(path)) or _looks_like_a_script(layout, path)
        if not is_aside and not layout.is_test_side(path):
            yield path, layout.tree.skim(path).decode(errors="replace")
