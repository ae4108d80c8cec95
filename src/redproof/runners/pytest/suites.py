"""The places where a project starts pytest. A repository with sub-projects has several.

pyproject.toml  tests/                         the suite ""
plugins/pay/pyproject.toml  plugins/pay/tests/    the suite "plugins/pay", which "" then leaves out
"""

from collections import Counter
from collections.abc import Sequence
from posixpath import join

from redproof.languages.python.layout import Layout
from redproof.languages.python.tests.pytest_config import PytestConfig
from redproof.project.paths import in_example_folder, is_within, matches_any


def suite_folders(layout: Layout) -> set[str]:
    """Each folder that has tests, and a configuration or a project of its own."""
    folders = {_folder_of(layout, path) for path in layout.test_modules_in("") if layout.is_in_suite(path)}
    if config_of(layout, "").path or "conftest.py" in layout.tree:  # a plugin may collect files of any kind
        folders.add("")
    return folders


def suites_to_run(layout: Layout, changed_paths: Sequence[str]) -> list[str]:
    """The suites with changed files, the most changed first, and then the others that a run from the root visits."""
    folders = sorted(suite_folders(layout), key=len, reverse=True)
    changes = Counter(next((folder for folder in folders if is_within(path, folder)), None) for path in changed_paths)
    testpaths = config_of(layout, "").testpaths

    def is_visited(folder: str) -> bool:
        is_listed = not testpaths or "." in testpaths or matches_any(folder, testpaths)
        is_listed = is_listed or any(is_within(path, folder) for path in testpaths)
        return is_listed and not in_example_folder(f"{folder}/")  # an example has an environment of its own

    wanted = [folder for folder in folders if changes[folder] or is_visited(folder)]
    return sorted(wanted, key=lambda folder: (-changes[folder], folder))


def config_of(layout: Layout, suite: str) -> PytestConfig:
    return layout.config_for(join(suite, "test"))


def _folder_of(layout: Layout, path: str) -> str:
    folder = max(layout.config_for(path).folder, layout.project_of(path), key=len)
    is_a_sample = layout.is_project(folder) and folder and layout.in_test_folder(folder)
    return _folder_of(layout, folder) if is_a_sample else folder  # a project among the tests belongs to their suite
