"""Which file of the repository an import loads.

    finder.find("src/shop/cart.py", ".prices")      "src/shop/prices.py"
    finder.find("tests/test_cart.py", "shop")       "src/shop/__init__.py"
    finder.find("tests/test_cart.py", "json")       None

Nothing is run, so `sys.path` is not known. Every folder that is likely to be on it is tried, the nearest first.
"""

import sys
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from posixpath import dirname, join

from redproof.languages.python.layout import Layout
from redproof.project.paths import ancestors


class ModuleFinder:
    """Finds modules in one tree. The files in `removed` count as present, so that their importers can be found."""

    def __init__(self, layout: Layout, removed: Collection[str] = ()) -> None:
        self.layout, self.removed = layout, frozenset(removed)
        self._modules: dict[tuple[str, str], str | None] = {}

    def find(self, importer: str, name: str) -> str | None:
        """The file (or, for a namespace package, the folder) that importing `name` in the file `importer` loads."""
        memo = (dirname(importer), name)
        if memo not in self._modules:
            find = self._find_relative if name.startswith(".") else self._find_absolute
            self._modules[memo] = find(importer, name)
        return self._modules[memo]

    def module_at(self, place: str) -> str | None:
        """For the place `a/b`: `a/b/__init__.py`, `a/b.py`, or the folder `a/b` if it holds Python files."""
        for path in (join(place, "__init__.py"), f"{place}.py"):
            if path in self.layout.tree or path in self.removed:
                return path
        return place if self.layout.python_files_in(place) else None

    def _find_relative(self, importer: str, name: str) -> str | None:
        rest = name.lstrip(".")
        dots, folders_above = len(name) - len(rest), list(ancestors(importer))
        if dots > len(folders_above):
            return None
        return self.module_at(join(folders_above[dots - 1], rest.replace(".", "/")).rstrip("/"))

    def _find_absolute(self, importer: str, name: str) -> str | None:
        place = name.replace(".", "/")
        top_name = place.partition("/")[0]
        roots = self._likely_roots(importer, top_name)
        modules = [module for root in roots if (module := self.module_at(join(root, place)))]
        files = [module for module in modules if module.endswith(".py")]  # as in Python, they go before bare folders
        return next(iter(files or modules), None) or self._in_renamed_package(top_name, place)

    def _likely_roots(self, importer: str, top_name: str) -> list[str]:
        """The folders that may be on `sys.path`, the likeliest first."""
        layout = self.layout
        roots = [folder for folder in ancestors(importer) if not layout.is_package(folder)]
        roots += layout.import_roots(layout.project_of(importer))
        if top_name not in sys.stdlib_module_names:  # a folder that is put on the path, or a sibling project
            folders = map(dirname, self._places_by_name.get(top_name, ()))
            roots += [folder for folder in folders if not layout.is_package(folder)]
            roots += [root for project in layout.projects for root in layout.import_roots(project)]
        return roots

    @cached_property
    def _places_by_name(self) -> dict[str, list[str]]:
        """Such as `{"cart": ["src/shop/cart", "tools/cart"]}`."""
        places = defaultdict(list)
        for path in (*self.layout.python_files, *sorted(self.removed)):
            place = path.removesuffix(".py").removesuffix("/__init__")
            places[place.rpartition("/")[2]].append(place)
        return places

    def _in_renamed_package(self, top_name: str, place: str) -> str | None:
        """The module in a package that is installed under its project's name: `shop.cart` as `lib/cart.py`."""
        for project in self.layout.projects:
            folders = [folder for name in ("src", "lib") if self.layout.is_package(folder := join(project, name))]
            if folders and (self.layout.project_name(project) or "").replace("-", "_") == top_name:
                return self.module_at(folders[0] + place[len(top_name) :])
        return None
