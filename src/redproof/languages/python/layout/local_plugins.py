"""Pytest plugins that lie beside the product, but only serve the project's own tests.

    shop/               the product
    fixtures/db.py      defines fixtures, and no manifest names it: a local plugin, and so on the test side
    tests/

A project that publishes a pytest plugin looks much the same. There the plugin is the product.
"""

import re
from posixpath import basename, join

from redproof.languages.python.layout.detect_tests import TestDetection
from redproof.languages.python.layout.packaging import PROJECT_FILES
from redproof.project.paths import is_within

_EXTENDS_PYTEST = re.compile(rb"^(@pytest\w*\.\w*fixture|def pytest_\w+\(|from pytest import .*fixture)", re.MULTILINE)
_NAMED_AS_TEST_SUPPORT = re.compile(r"(^|_)(test|fixture)")
_PLUGIN_OPTION = re.compile(r"""(?<![\w-])-p['",\s]*[\w.]+""")  # pytest's `-p name`
_TOOL_SCRIPTS = ("setup.py", "noxfile.py", "conf.py")


class LocalPlugins:
    """Judges each top-level module or folder of a project as a whole."""

    def __init__(self, layout: TestDetection) -> None:
        self.layout = layout
        self._is_plugin: dict[str, bool] = {}

    def hold(self, path: str) -> bool:
        """Whether the file is a local plugin, or lies in one."""
        project = self.layout.project_of(path)
        top_level = join(project, path[len(project) :].lstrip("/").partition("/")[0])
        if top_level not in self._is_plugin:
            self._is_plugin[top_level] = self._extends_pytest(top_level) and not self._is_shipped(top_level, project)
        return self._is_plugin[top_level]

    def _extends_pytest(self, top_level: str) -> bool:
        """Whether all of its modules define fixtures or hooks. With a name like `test_support`, half are enough."""
        layout = self.layout
        files = [top_level] if top_level.endswith(".py") else layout.python_files_in(top_level)
        # A file that is too large to read counts as a module without fixtures, not as an empty one.
        contents = (layout.tree.skim(path, b"?") for path in files if not layout.is_among_tests(path))
        extends = (bool(_EXTENDS_PYTEST.search(content)) for content in contents if content.strip())
        if _NAMED_AS_TEST_SUPPORT.search(basename(top_level)):
            votes = list(extends)
            return any(votes) and 2 * sum(votes) >= len(votes)
        return next(extends, False) and all(extends)  # for most products, the first file settles it

    def _is_shipped(self, top_level: str, project: str) -> bool:
        """Whether an install would find it, a manifest names it, or the project has no other code."""
        layout = self.layout
        if top_level in layout.import_roots(project) or self._is_named_in_manifest(top_level, project):
            return True
        others = (path for path in layout.python_files_in(project) if not is_within(path, top_level))
        return all(basename(path) in _TOOL_SCRIPTS or layout.is_among_tests(path) for path in others)

    def _is_named_in_manifest(self, top_level: str, project: str) -> bool:
        """Whether a manifest names it, other than to load it into pytest."""
        name = basename(top_level).removesuffix(".py")
        manifests = b"\n".join(self.layout.tree.skim(join(project, file)) for file in PROJECT_FILES)
        text = _PLUGIN_OPTION.sub("", manifests.decode(errors="replace")).replace("-", "_")
        return bool(re.search(rf"(?i)(?<![\w/.]){re.escape(name)}\b", text))
