"""The files that git ignores, and that `go test` needs all the same."""

import os
from collections.abc import Iterator
from posixpath import basename

from redproof.git.tree import ignored_paths
from redproof.languages.go.layout import GoLayout
from redproof.project.tree_pair import TreePair

_COMPILED = (".go", ".s", ".c", ".h", ".syso")
_NOT_GO = frozenset({"node_modules", "__pycache__", "venv", "target"})


def needed_ignored_files(trees: TreePair) -> list[str]:
    """Generated code, a workspace file, `vendor/`, what is embedded and, outside a sandbox, data in `testdata/`."""
    layout = GoLayout(trees)

    def is_needed(path: str) -> bool:
        if (
            path.endswith(_COMPILED)
            or basename(path) in ("go.work", "go.work.sum", "go.sum")
            or "/vendor/" in f"/{path}"
        ):
            return True
        return bool(layout.embedders_of(path)) or ("/testdata/" in f"/{path}" and not trees.settings.sandbox)

    repository = trees.head.repository
    paths = (path for listed in ignored_paths(repository) for path in _files_at(str(repository.root), listed))
    return list(filter(is_needed, paths))


def _files_at(root: str, listed: str) -> Iterator[str]:
    """A file, or the files in a folder. Hidden folders and other tools' are passed over."""
    if not listed.endswith("/"):
        yield listed
        return
    if _is_foreign(basename(listed.rstrip("/"))):
        return
    for folder, folders, names in os.walk(os.path.join(root, listed)):
        is_another_checkout = "go.mod" in names and "/vendor/" not in folder
        if is_another_checkout or "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _is_foreign(name)]
        yield from (os.path.relpath(os.path.join(folder, name), root) for name in names)


def _is_foreign(name: str) -> bool:
    return name.startswith(".") or name in _NOT_GO
