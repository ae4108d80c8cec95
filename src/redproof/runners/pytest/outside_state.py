"""State outside the snapshot that could carry from one side to the other: the user's caches, and databases."""

import contextlib
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from redproof.languages.python.trees import PythonTrees

# Each names a cache of results that are made from the project's code. Unset, most lie in the snapshot or in TMPDIR.
_RESULT_CACHES = ("NUMBA_CACHE_DIR", "MYPY_CACHE_DIR", "RUFF_CACHE_DIR", "CYTHON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR")
_SCHEMA_FILE = re.compile(r"(?:^|/)(?:models?\.py$|(?:models|\w*migrations)/)")
_MOST_FILES, _MOST_BYTES = 1000, 8 << 20  # a larger cache holds downloads, which no session should have to repeat


def changes_the_schema(paths: Iterable[str]) -> bool:
    """Whether any of the paths is one of a Django project's models or migrations."""
    return any(map(_SCHEMA_FILE.search, paths))


class UserCaches:
    """Gives each session a cache folder of its own, in place of `~/.cache`.

    Other programs' caches, such as browsers and models, are linked into it. The project's own starts empty.
    """

    def __init__(self, trees: PythonTrees) -> None:
        self._home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute()
        self._shared: list[str] = []
        with contextlib.suppress(OSError):
            names, projects = os.listdir(self._home), _project_names(trees)
            self._shared = [name for name in names if _plain(name) not in projects or _is_large(self._home / name)]

    def environment(self, folder: Path) -> dict[str, str]:
        """Make `folder`, and return the variables that send a session's caches there."""
        folder.mkdir()
        for name in self._shared:
            os.symlink(self._home / name, folder / name)
        results = {name: str(folder / name.lower()) for name in _RESULT_CACHES if name in os.environ}
        return {"XDG_CACHE_HOME": str(folder), **results}


def _project_names(trees: PythonTrees) -> set[str]:
    """The names of the projects, and of the packages that the change touches."""
    layout = trees.layout
    names = {layout.project_name(project) or "" for project in layout.projects}
    for path in trees.product_paths:
        names.update(path.removeprefix("src/").removesuffix(".py").split("/")[:1])
    return set(map(_plain, names))


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _is_large(folder: Path) -> bool:
    paths = list(islice(folder.rglob("*"), _MOST_FILES + 1))
    return len(paths) > _MOST_FILES or sum(path.lstat().st_size for path in paths) > _MOST_BYTES
