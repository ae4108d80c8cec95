"""The other copies of the project that an interpreter could import: the checkout, and what is installed."""

import contextlib
import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from posixpath import join
from urllib.parse import unquote, urlsplit

from redproof.languages.python.layout import Layout
from redproof.project.paths import is_within
from redproof.runners.pytest.fork_server import Interpreter


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


class Installs:
    """`copies` maps each copy to its place in the repository; None marks a part that is no copy after all."""

    def __init__(self, layouts: list[Layout], interpreter: Interpreter) -> None:
        self.layouts, self.root = layouts, layouts[0].tree.repository.root
        self.copies: dict[str, str | None] = {str(self.root): "."}
        self.folders = [Path(os.path.realpath(entry)) for entry in interpreter.path if os.path.isdir(entry)]
        self.installed = False
        for folder in (*map(Path, map(os.path.realpath, interpreter.prefixes)), *self.folders):
            if folder.is_relative_to(self.root):
                place = "" if folder == self.root else folder.relative_to(self.root).as_posix()
                if any(layout.python_files_in(place) for layout in layouts) or "__editable__" in place:
                    self.installed = True
                else:
                    self.copies[str(folder)] = None
        self._find_distributions()
        self._find_namesakes()

    def _site_folders(self) -> list[Path]:
        return [folder for folder in self.folders if folder.name in ("site-packages", "dist-packages")]

    def _find_distributions(self) -> None:
        layout = self.layouts[0]
        projects = {_canonical(name): project for project in layout.projects if (name := layout.project_name(project))}
        for site in self._site_folders():
            for metadata in site.glob("*.dist-info"):
                source, editable = _source_of(metadata)
                project = projects.get(_canonical(metadata.name.partition("-")[0]))
                if project is None and source and source.is_relative_to(self.root) and source.is_dir():
                    project = "" if source == self.root else source.relative_to(self.root).as_posix()
                    if not layout.is_project(project):
                        continue
                if project is None:
                    continue
                self.installed = True
                if source and editable and not source.is_relative_to(self.root):  # another clone or worktree
                    self.copies[str(source)] = project or "."
                    self.copies |= {str(folder): None for folder in self._site_folders()}
                elif not editable:
                    self.copies |= dict(self._installed_parts(site, metadata, project))

    def _installed_parts(self, site: Path, metadata: Path, project: str) -> Iterator[tuple[str, str]]:
        """Each installed package or module, and the folder of the repository that has most of its files."""
        try:
            rows = csv.reader((metadata / "RECORD").read_text(errors="replace").splitlines())
            files = {row[0] for row in rows if row and row[0].endswith(".py") and not row[0].startswith("..")}
        except OSError:
            return
        packages = {file.removesuffix("/__init__.py") for file in files if file.endswith("/__init__.py")}
        tops = {package for package in packages if not any(package.startswith(other + "/") for other in packages)}
        own = {path for layout in self.layouts for path in layout.python_files_in(project)}
        for top in tops | {file for file in files if not any(is_within(file, package) for package in tops)}:
            inner = {file[len(top) :] for file in files if is_within(file, top)}
            votes: Counter[str] = Counter()
            for path in own:
                cuts = [match.start() for match in re.finditer("/", path)] + [len(path)] * path.endswith(top)
                votes.update(path[:cut] for cut in cuts if path[cut:] in inner)
            usual = [join(root, top) for root in self.layouts[0].import_roots(project)]
            places = [place for place in votes if place in usual or not self.layouts[0].in_test_folder(place + "/x")]
            if places:
                yield str(site / top), max(places, key=lambda place: (place in usual, votes[place], -len(place)))

    def _find_namesakes(self) -> None:
        """What the snapshot hides on one side must not be supplied from elsewhere on the side that lacks it."""
        for layout in self.layouts:
            roots = dict.fromkeys(root for project in layout.projects for root in layout.import_roots(project))
            for root in roots:
                for site in self._site_folders() if root in layout.import_roots("") else ():
                    self._match(layout, root, site)

    def _match(self, layout: Layout, folder: str, site: Path) -> None:
        for name in layout.top_level_names(folder):
            place, twin = join(folder, name), site / name
            if f"{place}.py" in layout.tree and os.path.isfile(f"{twin}.py"):
                place, twin = f"{place}.py", site / f"{name}.py"
            elif not layout.is_package(place):
                if twin.is_dir() and not (twin / "__init__.py").exists():
                    self._match(layout, place, twin)
                continue
            # What only the base has may be a vendored library that became a dependency.
            at_head = place in self.layouts[0].tree or self.layouts[0].is_package(place)
            if at_head and twin.exists() and not layout.is_test_side(join(place, "x")):
                self.copies.setdefault(str(twin), place)
                self.installed = True

    def is_imported_by_pytest(self, interpreter: Interpreter) -> bool:
        """Whether a parent that has imported pytest has already chosen a side."""
        layout = self.layouts[0]
        names = {
            name
            for root in layout.import_roots("")
            for name in layout.top_level_names(root)
            if layout.is_package(join(root, name)) or join(root, f"{name}.py") in layout.tree
        }
        folders = [folder + "/" for folder in sorted(self.copies, key=len, reverse=True)]
        for name, file in interpreter.modules.items():
            nearest = next((folder[:-1] for folder in folders if (file + "/").startswith(folder)), None)
            is_copy = nearest is not None and self.copies[nearest] is not None
            if not name.startswith(("_redproof_probe", "__main__")) and (is_copy or name in names):
                return True
        return False


def _source_of(metadata: Path) -> tuple[Path | None, bool]:
    """The folder that a distribution was installed from, and whether the install is editable."""
    with contextlib.suppress(OSError, ValueError, KeyError):
        origin = json.loads((metadata / "direct_url.json").read_bytes())
        url = urlsplit(origin["url"])
        if url.scheme == "file":
            return Path(os.path.realpath(unquote(url.path))), bool(origin.get("dir_info", {}).get("editable"))
    return None, False
