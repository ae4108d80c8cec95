"""Which pytest configuration applies to a file, and where pytest is started for it.

For `api/tests/test_cart.py`, an `api/pytest.ini` goes before the root's `pyproject.toml`, and pytest starts in `api`.
"""

from redproof.git.tree import Tree
from redproof.languages.python.layout.import_roots import ImportRoots
from redproof.languages.python.tests.pytest_config import PytestConfig, config_in
from redproof.project.paths import ancestors, is_test_folder_name, matches_any


class PytestConfigs(ImportRoots):
    """The part of `Layout` that knows pytest's configuration."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._configs: dict[str, PytestConfig | None] = {}

    def config_for(self, path: str) -> PytestConfig:
        """The nearest configuration above the file, or else pytest's defaults in the file's project."""
        for folder in ancestors(path):
            if folder not in self._configs:
                self._configs[folder] = config_in(self.tree, folder)
            if config := self._configs[folder]:
                return config
        return PytestConfig(self.project_of(path))

    def working_folder(self, config: PytestConfig) -> str:
        """Where people start pytest: beside its configuration, unless that lies among the tests."""
        in_tests = any(map(is_test_folder_name, config.folder.split("/"))) and not self.is_project(config.folder)
        return self.project_of(config.folder) if in_tests else config.folder

    def is_in_suite(self, path: str) -> bool:
        """Whether `pytest` without arguments looks there."""
        testpaths = self.config_for(path).testpaths
        return not testpaths or "." in testpaths or matches_any(path, testpaths)
