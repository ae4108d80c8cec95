"""What `go.mod` and `go.work` say, and which modules of a repository use each other."""

import re
from collections.abc import Iterator, Sequence
from posixpath import join, normpath
from typing import NamedTuple

from redproof.git.tree import Tree
from redproof.model.project import Project
from redproof.project.paths import ancestors

_WORD = re.compile(r'"([^"]*)"|`([^`]*)`|(=>|[()]|(?:(?!=>)[^\s()])+)')


class Manifest(NamedTuple):
    """A `go.mod` or a `go.work`. `folders` are the local ones that it uses, as it spells them."""

    module: str
    requires: frozenset[str]
    folders: tuple[str, ...]


def read_manifest(content: bytes) -> Manifest:
    module, requires, folders = "", set(), []
    for verb, *words in _directives(content.decode("utf-8-sig", errors="replace")):
        if verb == "module":
            module = words[0]
        elif verb == "require":
            requires.add(words[0])
        elif verb == "use" or (verb == "replace" and words[-1].startswith((".", "/"))):
            folders.append(words[-1])
    return Manifest(module, frozenset(requires), tuple(folders))


def _directives(text: str) -> Iterator[list[str]]:
    """Each directive's words. One in a block such as `require ( ... )` gets the block's verb."""
    block: list[str] = []
    for line in text.splitlines():
        words = ["".join(groups) for groups in _WORD.findall(line.partition("//")[0])]
        if words[-1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif len(block + words) > 1:
            yield block + words


def is_left_out(path: str) -> bool:
    """Whether `./...` passes over a file, given by its path from its module's root."""
    *folders, name = path.split("/")
    is_hidden = any(part.startswith((".", "_")) for part in (*folders, name))
    return is_hidden or "testdata" in folders or "vendor" in folders


def module_root(tree: Tree, path: str) -> str | None:
    """The folder of the nearest `go.mod` above a path."""
    return next((folder for folder in ancestors(path) if join(folder, "go.mod") in tree), None)


def used_modules(tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
    """Those of the other modules that this one takes from the repository, by `replace` or through a workspace."""
    folders = _local_folders(tree, project.root, "go.mod")
    above = (folder for folder in ancestors(join(project.root, "go.mod")) if join(folder, "go.work") in tree)
    if (workspace := next(above, None)) is not None:
        members = _local_folders(tree, workspace, "go.work")
        neighbours = (other.root for other in others if {project.root, other.root} <= members)
        folders |= {root for root in neighbours if _imports(tree, project.root, root)}
    return [other for other in others if other.root in folders and other.root != project.root]


def _local_folders(tree: Tree, folder: str, name: str) -> set[str]:
    spelled = read_manifest(tree.skim(join(folder, name))).folders
    inside = (each.replace(str(tree.repository.root), "/", 1) if each.startswith("/") else each for each in spelled)
    paths = {normpath(join(folder, each)).lstrip("/") for each in inside}
    return {"" if path == "." else path for path in paths}


def _imports(tree: Tree, root: str, other_root: str) -> bool:
    """Whether a module names another. In a workspace it need not require it."""
    name = read_manifest(tree.skim(join(other_root, "go.mod"))).module
    naming = tree.mentions([name], [f":(glob){join(root, '**/*.go')}"]) if name else {}
    return any(module_root(tree, path) == root for path in naming)
