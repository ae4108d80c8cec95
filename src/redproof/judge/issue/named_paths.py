"""Which file a path in a text stands for, and whether it is meant to be this project's at all."""

import re
from collections import defaultdict
from collections.abc import Collection
from posixpath import basename, normpath

from redproof.model.claims import Mention
from redproof.model.conventions import Conventions

_USUAL_FOLDERS = frozenset({"src", "test", "tests"})
_NEVER_PROSE = (".md", ".rst", ".toml", ".cfg", ".ini", ".yml", ".yaml")
_OUTSIDE = re.compile(r"^(/|~|\.\./)|(^|/)(site-packages|dist-packages|node_modules|\.?venv|path/to)/|\.\.\.")


class PathIndex:
    """A project's paths, for looking up those that a text names."""

    def __init__(self, paths: Collection[str], conventions: Conventions) -> None:
        self._paths, self._conventions = paths, conventions
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            self._by_name[basename(path)].append(path)
        self._top_folders = _USUAL_FOLDERS | {folder for path in paths for folder in _top_folders_of(path)}

    def files_meant(self, written: str) -> list[str]:
        """The files that a path may stand for.

        It may be written in full, from a folder below the root, from outside the root, or as in a diff.
        """
        path = normpath(written)
        if path in self._paths:
            return [path]
        namesakes = self._by_name.get(basename(path), [])
        if re.match(r"/|[ab]/", path) and "-packages/" not in path:
            return sorted((known for known in namesakes if path.endswith("/" + known)), key=len)[-1:]
        return [known for known in namesakes if known.endswith("/" + path)]

    def is_meant_as_ours(self, mention: Mention) -> bool:
        """Whether the text claims that this project has the path. If the project lacks it, the text is then wrong."""
        path = normpath(mention.path)
        if mention.said_to_be_foreign or _OUTSIDE.search(path):
            return False
        if "/" in path:
            return self._starts_in_our_folder(path) or mention.said_to_be_changed
        if mention.name:
            return True
        if path in self._conventions.common_file_names:
            return mention.said_to_be_changed
        if path.endswith(self._conventions.source_suffix):
            return mention.in_code or "_" in path or mention.said_to_be_changed
        # `Node.js` is prose, and `report.json` may be something that the program writes.
        is_surely_a_file = mention.in_code or path.endswith(_NEVER_PROSE)
        return is_surely_a_file and mention.said_to_be_changed

    def _starts_in_our_folder(self, path: str) -> bool:
        top, below, *rest = path.split("/")
        # Any project may have `src`. Source below `src/flask/` is ours only if we have that package.
        names_a_package = top == "src" and rest and path.endswith(self._conventions.source_suffix)
        return (below if names_a_package else top) in self._top_folders


def _top_folders_of(path: str) -> list[str]:
    """The first folder of a path, and the second too if the first is `src`."""
    folders = path.split("/")[:-1]
    return folders[:2] if path.startswith("src/") else folders[:1]
