"""Which file a path in a text stands for, and whether it is meant to be this project's at all."""

import re
from collections import defaultdict
from collections.abc import Collection
from posixpath import basename, normpath

from redproof.model.claims import Mention

_USUAL_FOLDERS = frozenset({"src", "test", "tests"})
# Names that stand for a kind of file, which any project may have.
_CONVENTIONAL = frozenset(
    "__init__.py __main__.py conftest.py setup.py manage.py settings.py conf.py noxfile.py sitecustomize.py".split()
)
_NEVER_PROSE = (".md", ".rst", ".toml", ".cfg", ".ini", ".yml", ".yaml")
_OUTSIDE = re.compile(r"^(/|~|\.\./)|(^|/)(site-packages|dist-packages|node_modules|\.?venv|path/to)/|\.\.\.")


class PathIndex:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            self._by_name[basename(path)].append(path)
        self._own_folders = _USUAL_FOLDERS | {
            folder for path in paths for folder in path.split("/")[:-1][: 2 if path.startswith("src/") else 1]
        }

    def files_meant(self, written: str) -> list[str]:
        """A path may be written in full, from a folder below the root, from outside it, or as in a diff."""
        path = normpath(written)
        if path in self._paths:
            return [path]
        namesakes = self._by_name.get(basename(path), [])
        if re.match(r"/|[ab]/", path) and "-packages/" not in path:
            return sorted((known for known in namesakes if path.endswith("/" + known)), key=len)[-1:]
        return [known for known in namesakes if known.endswith("/" + path)]

    def is_meant_as_ours(self, mention: Mention) -> bool:
        """For a path that is not here: whether that makes the text wrong."""
        path = normpath(mention.path)
        if mention.said_to_be_foreign or _OUTSIDE.search(path):
            return False
        if "/" in path:
            top, below, *rest = path.split("/")
            # `src/flask/app.py` is another package's.
            folder = below if top == "src" and rest and path.endswith(".py") else top
            return folder in self._own_folders or mention.said_to_be_changed
        if path in _CONVENTIONAL and not mention.name:
            return mention.said_to_be_changed
        # `Node.js` is prose, and `report.json` may be something that the program writes.
        is_python = path.endswith(".py") and (mention.in_code or "_" in path or mention.said_to_be_changed)
        is_surely_a_file = mention.in_code or path.endswith(_NEVER_PROSE)
        return bool(mention.name) or is_python or (is_surely_a_file and mention.said_to_be_changed)
