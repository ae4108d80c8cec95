"""Why a layout is read as it is, for `redproof doctor`. Each `Choice` is a finding and its reason.

For example:

    tests/helpers.py        in the test folder tests/
    src                     a usual source folder, with shop
"""

from collections.abc import Iterator
from posixpath import basename, join

from redproof.languages.python.layout import Layout
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES
from redproof.model.diagnosis import Choice


def test_side_files(layout: Layout) -> Iterator[Choice]:
    """Each test-side file, with the rule that makes it one."""
    for path in filter(layout.is_test_side, layout.tree.entries):
        if basename(path) in ("conftest.py", *DEDICATED_FILES):
            yield Choice(path, "configuration for pytest")
        elif layout.is_test_module(path):
            yield Choice(path, f"a test module, by the name patterns {' '.join(layout.config_for(path).test_files)}")
        elif layout.test_paths is not None:
            yield Choice(path, "matched by the setting test-paths")
        elif folders := layout.test_folders_above(path):
            yield Choice(path, f"in the test folder {min(folders, key=len)}/")
        else:
            yield Choice(path, "part of a local pytest plugin: fixtures or hooks that the project does not ship")


def pytest_configurations(layout: Layout) -> Iterator[Choice]:
    """Each configuration that applies to a test module, with the folder in which pytest starts."""
    for config in dict.fromkeys(map(layout.config_for, layout.test_modules_in("") or [""])):
        start = f"pytest starts in {layout.working_folder(config) or 'the root'}"
        if config.path is None:
            yield Choice("none", f"no file above these tests configures pytest; {start}")
        else:
            addopts = f"; addopts: {' '.join(config.addopts)}" if config.addopts else ""
            yield Choice(config.path, f"the nearest file above its tests that configures pytest; {start}{addopts}")


def import_roots(layout: Layout) -> Iterator[Choice]:
    """Each folder from which a project's code is imported, with how it was found."""
    for project in layout.projects:
        for root in layout.import_roots(project):
            if root == project:
                yield Choice(root or ".", "a project's own folder" if root else "the repository's root")
            else:
                is_usual = root in (join(project, name) for name in ("src", "lib", "python"))
                origin = "a usual source folder" if is_usual else "named in pyproject.toml"
                names = ", ".join(sorted(layout.top_level_names(root))[:5])
                yield Choice(root, f"{origin}, with {names}")
