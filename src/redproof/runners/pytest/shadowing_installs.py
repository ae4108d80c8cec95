"""The project's modules that a run in the working tree took from some other copy: an install, another checkout."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from posixpath import join

from redproof.languages.python.layout import Layout


def other_copies(layout: Layout, modules: Mapping[str, str]) -> dict[str, str]:
    """For each path of the tree, the file that ran in its place, where that holds other code.

    `modules` gives the file of each module that the run imported.
    """
    tree, root = layout.tree, layout.tree.repository.root
    import_roots = [folder for project in layout.projects for folder in layout.import_roots(project)]
    copies = {}
    for module, file in modules.items():
        relative = module.replace(".", "/") + ("/__init__.py" if file.endswith("/__init__.py") else ".py")
        paths = [path for folder in import_roots if (path := join(folder, relative)) in tree]
        if paths and file.endswith(".py") and os.path.realpath(file).removeprefix(f"{root}/") not in tree:
            with contextlib.suppress(OSError):
                if all(Path(file).read_bytes() != (root / path).read_bytes() for path in paths):
                    copies[paths[0]] = file
    return copies
