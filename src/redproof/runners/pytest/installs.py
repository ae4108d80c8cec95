"""The other copies of the project that an interpreter could import: the checkout, and what is installed."""

import contextlib
import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from posixpath import basename, dirname, join
from urllib.parse import unquote, urlsplit

from redproof.languages.python.layout import Layout
from redproof.project.paths import is_within
from redproof.runners.pytest.fork_server import Interpreter


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _distribution_of(metadata: str) -> str:
    """The canonical name in a path such as `src/Shop.egg-info` or `shop-1.0.dist-info`."""
    return _canonical(basename(metadata).rpartition(".")[0].partition("-")[0])


class Installs:
    """Where else than in a snapshot the interpreter could find the project. `layouts` starts with the head's.

    `copies` maps each copy to its place in the repository, such as `…/site-packages/shop` to `src/shop`. None marks a
    part of a copy that is not the project, such as an environment inside the checkout.
    `installed` says whether the interpreter can import the project without any help.
    `metadata` maps each installed `.dist-info` or `.egg-info` folder to its project, and `metadata_in_checkout` does
    so for those among the `carried` files, which git ignores and each snapshot gets.
    """

    def __init__(self, layouts: list[Layout], interpreter: Interpreter, carried: Sequence[str] = ()) -> None:
        self._layouts, self._head = layouts, layouts[0]
        self._root = self._head.tree.repository.root
        self.copies: dict[str, str | None] = {str(self._root): "."}
        self.installed = False
        self.python = interpreter.executable
        self.metadata: dict[Path, str] = {}
        head = self._head
        self._projects = {
            _canonical(name): project for project in head.projects if (name := head.project_name(project))
        }
        folders = (dirname(path) for path in carried if path.endswith((".egg-info/PKG-INFO", ".dist-info/METADATA")))
        self.metadata_in_checkout = {folder: head.project_of(folder) for folder in folders if self._is_ours(folder)}

        import_path = [Path(os.path.realpath(entry)) for entry in interpreter.path if os.path.isdir(entry)]
        prefixes = [Path(os.path.realpath(prefix)) for prefix in interpreter.prefixes]
        self._sites = [folder for folder in import_path if folder.name in ("site-packages", "dist-packages")]
        for folder in (*prefixes, *import_path):
            if folder.is_relative_to(self._root):
                self._add_folder_of_checkout(folder)
        self._add_distributions()
        self._add_namesakes()

    def is_imported_by_pytest(self, interpreter: Interpreter) -> bool:
        """Whether importing pytest imported the project too, so that a fork of the parent could not choose its side."""
        head = self._head
        project_names = {
            name
            for root in head.import_roots("")
            for name in head.top_level_names(root)
            if head.is_package(join(root, name)) or join(root, f"{name}.py") in head.tree
        }
        return any(
            name in project_names or self._is_in_a_copy(file)
            for name, file in interpreter.modules.items()
            if not name.startswith(("_redproof_probe", "__main__"))
        )

    def _is_in_a_copy(self, file: str) -> bool:
        enclosing = [folder for folder in self.copies if f"{file}/".startswith(f"{folder}/")]
        return bool(enclosing) and self.copies[max(enclosing, key=len)] is not None

    def _place_of(self, folder: Path) -> str:
        return "" if folder == self._root else folder.relative_to(self._root).as_posix()

    def _add_folder_of_checkout(self, folder: Path) -> None:
        """A folder that the interpreter uses inside the checkout holds either the project or an environment."""
        place = self._place_of(folder)
        if any(layout.python_files_in(place) for layout in self._layouts) or "__editable__" in place:
            self.installed = True
        else:
            self.copies[str(folder)] = None

    def _add_distributions(self) -> None:
        """Add the installed distributions that have a project's name, or were installed from a project's folder."""
        for site in self._sites:
            for name in os.listdir(site):
                if name.endswith(".dist-info"):
                    self._add_if_ours(site / name)
                elif name.endswith(".egg-info") and self._is_ours(name):
                    self.metadata[site / name] = self._projects[_distribution_of(name)]

    def _is_ours(self, metadata: str) -> bool:
        return _distribution_of(metadata) in self._projects

    def _add_if_ours(self, metadata: Path) -> None:
        source, is_editable = _source_of(metadata)
        project = self._projects.get(_distribution_of(metadata.name))
        if project is None:
            project = self._project_at(source)
        if project is not None:
            self.metadata[metadata] = project
            self._add_distribution(metadata, project, source, is_editable)

    def _project_at(self, folder: Path | None) -> str | None:
        if folder is None or not folder.is_relative_to(self._root) or not folder.is_dir():
            return None
        place = self._place_of(folder)
        return place if self._head.is_project(place) else None

    def _add_distribution(self, metadata: Path, project: str, source: Path | None, is_editable: bool) -> None:
        self.installed = True
        if not is_editable:
            self.copies |= dict(self._installed_parts(metadata, project))
        elif source and not source.is_relative_to(self._root):  # another clone or worktree
            self.copies[str(source)] = project or "."
            self.copies |= {str(site): None for site in self._sites}

    def _installed_parts(self, metadata: Path, project: str) -> Iterator[tuple[str, str]]:
        """Each package or module that a distribution installed, with its place in the repository."""
        installed_files = _recorded_python_files(metadata)
        project_files = {path for layout in self._layouts for path in layout.python_files_in(project)}
        for part in _outermost_parts(installed_files):
            matches = _count_matching_files(part, installed_files, project_files)
            if place := self._likeliest_place(part, project, matches):
                yield str(metadata.parent / part), place

    def _likeliest_place(self, part: str, project: str, matches: Counter[str]) -> str | None:
        """The place under an import root, or else the one outside the tests that has the most of the part's files."""
        usual = [join(root, part) for root in self._head.import_roots(project)]
        places = [place for place in matches if place in usual or not self._head.in_test_folder(place + "/x")]
        return max(places, key=lambda place: (place in usual, matches[place], -len(place)), default=None)

    def _add_namesakes(self) -> None:
        """Add the installed packages and modules that merely have the name of one of the project's.

        The snapshot hides them on a side that has that name. On a side that lacks it, they must not stand in for it.
        """
        for layout in self._layouts:
            roots = dict.fromkeys(root for project in layout.projects for root in layout.import_roots(project))
            for root in roots:
                if root in layout.import_roots(""):
                    for site in self._sites:
                        self._add_namesakes_in(layout, root, site)

    def _add_namesakes_in(self, layout: Layout, folder: str, site: Path) -> None:
        for name in layout.top_level_names(folder):
            place, namesake = join(folder, name), site / name
            if f"{place}.py" in layout.tree and os.path.isfile(f"{namesake}.py"):
                self._add_namesake(layout, f"{place}.py", site / f"{name}.py")
            elif layout.is_package(place):
                self._add_namesake(layout, place, namesake)
            elif namesake.is_dir() and not (namesake / "__init__.py").exists():  # a namespace package
                self._add_namesakes_in(layout, place, namesake)

    def _add_namesake(self, layout: Layout, place: str, namesake: Path) -> None:
        # What only the base has may be a vendored library that became a dependency.
        is_at_head = place in self._head.tree or self._head.is_package(place)
        if is_at_head and namesake.exists() and not layout.is_test_side(join(place, "x")):
            self.copies.setdefault(str(namesake), place)
            self.installed = True


def _recorded_python_files(metadata: Path) -> set[str]:
    """The Python files that a distribution put into its site folder."""
    try:
        rows = csv.reader((metadata / "RECORD").read_text(errors="replace").splitlines())
    except OSError:
        return set()
    return {row[0] for row in rows if row and row[0].endswith(".py") and not row[0].startswith("..")}


def _outermost_parts(files: set[str]) -> set[str]:
    """The packages that lie in no other package, and the modules that lie in none."""
    packages = {file.removesuffix("/__init__.py") for file in files if file.endswith("/__init__.py")}
    outermost = {package for package in packages if not any(package.startswith(other + "/") for other in packages)}
    return outermost | {file for file in files if not any(is_within(file, package) for package in outermost)}


def _count_matching_files(part: str, installed_files: set[str], project_files: set[str]) -> Counter[str]:
    """For each place in the repository, how many files of an installed package or module it has.

    The installed `shop/cart.py` and the project's `lib/cart.py` give the part `shop` one match in `lib`.
    """
    inner_paths = {file[len(part) :] for file in installed_files if is_within(file, part)}
    matches: Counter[str] = Counter()
    for path in project_files:
        cuts = [slash.start() for slash in re.finditer("/", path)]
        if path.endswith(part):  # a single module, whose place is the file itself
            cuts.append(len(path))
        matches.update(path[:cut] for cut in cuts if path[cut:] in inner_paths)
    return matches


def _source_of(metadata: Path) -> tuple[Path | None, bool]:
    """The folder that a distribution was installed from, and whether the install is editable."""
    with contextlib.suppress(OSError, ValueError, KeyError):
        origin = json.loads((metadata / "direct_url.json").read_bytes())
        url = urlsplit(origin["url"])
        if url.scheme == "file":
            return Path(os.path.realpath(unquote(url.path))), bool(origin.get("dir_info", {}).get("editable"))
    return None, False
