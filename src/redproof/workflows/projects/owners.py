"""Which project a file belongs to.

web/src/cart.ts           the nearest project of its language above it
web/src/cart.css          the nearest project above it
rates.csv                 where several are as near, the one with the most source files around it
tests/data/sample.js      a sample, which belongs to the project whose tests lie around it
"""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname

from redproof.git.tree import Tree
from redproof.languages.registry import LANGUAGES, MANIFESTS, SUFFIXES, language_name_of
from redproof.model.project import Project
from redproof.project.paths import ancestors, in_test_folder, is_sample, is_test_file, is_within, matches_any

_OF_A_PYTHON_FOLDER = ("__init__.py", "pyproject.toml", "setup.py", "setup.cfg")


class Owners:
    """The projects of a pair of trees, and the owner of each path."""

    def __init__(self, base: Tree, head: Tree, projects: Sequence[Project]) -> None:
        self.base, self.head, self.projects = base, head, projects

    def of(self, path: str) -> Project | None:
        """None if the path lies in no project. Python's reaches over the whole repository."""
        around = [project for project in self.projects if project.language == "python" or is_within(path, project.root)]
        if len(around) < 2:
            return next(iter(around), None)
        if claiming := [project for project in around if matches_any(path, project.tests)]:
            around = claiming
        languages = {project.language for project in around}
        language = self._language_of_tests_around(path, languages) or self._language_of(path, languages)
        around = [project for project in around if project.language in (language, "files")] if language else around
        return self._nearest(path, around or self.projects, language)

    def _language_of(self, path: str, languages: set[str]) -> str | None:
        """That of a source file or a manifest, if it is one of `languages`."""
        if (language := language_name_of(path)) in languages:
            return language
        name = basename(path)
        for language in sorted(languages - {"files"}):
            conventions = LANGUAGES[language].conventions
            patterns = (*conventions.main_manifests, *conventions.other_manifests, *conventions.tooling)
            if name == MANIFESTS.get(language) or any(fnmatchcase(name, pattern) for pattern in patterns):
                return language
        return None

    def _language_of_tests_around(self, path: str, languages: set[str]) -> str | None:
        """For a sample or a helper, the language of the nearest tests, unless tests in its own are as near."""
        is_a_sample = is_sample(path, among_tests=False)
        if not is_a_sample and (is_test_file(path) or not in_test_folder(path)):
            return None
        for folder in ancestors(path):
            if not is_a_sample and not in_test_folder(f"{folder}/"):
                break
            if counts := Counter({name: count for name in sorted(languages) if (count := self._tests[name, folder])}):
                own = language_name_of(path)
                return own if own in counts else counts.most_common(1)[0][0]
        return None

    def _nearest(self, path: str, projects: Sequence[Project], language: str | None) -> Project:
        depths = {project: len(self._start_of(project, path, language)) for project in projects}
        nearest = [project for project in projects if depths[project] == max(depths.values())]
        if len(nearest) == 1 or language:
            return min(nearest, key=lambda project: project.language != language)
        for folder in ancestors(path):
            best = max(nearest, key=lambda project: self._sources[project.language, folder])
            if self._sources[best.language, folder]:
                return best
        return nearest[0]

    def _start_of(self, project: Project, path: str, language: str | None) -> str:
        """The project's root. Python's reaches down to the nearest package or manifest above a file that is no code."""
        if project.language != "python":
            return project.root
        if language == "python":
            return project.root if is_within(path, project.root) else ""
        return self.python_folder_of(path, _OF_A_PYTHON_FOLDER)

    def python_folder_of(self, path: str, marks: Sequence[str] = _OF_A_PYTHON_FOLDER[1:]) -> str:
        """The nearest folder above the path that has a Python manifest, or else the root."""
        tree = self.head if path in self.head else self.base
        return next((folder for folder in ancestors(path) if any(f"{folder}/{mark}" in tree for mark in marks)), "")

    @cached_property
    def _code(self) -> list[tuple[str, str]]:
        """Each source file that is no sample, with its language. A command's project has whatever no other has."""
        suffixes = tuple(suffix for project in self.projects for suffix in SUFFIXES.get(project.language, ()))
        code = []
        for path in self.head.entries.keys() | self.base.entries.keys():
            language = language_name_of(path) if path.endswith(suffixes) else "files"
            if language and not is_sample(path, among_tests=False):
                code.append((path, language))
        return code

    @cached_property
    def _sources(self) -> Counter[tuple[str, str]]:
        """How many files of each language lie at any depth in each folder."""
        return _by_folder(self._code)

    @cached_property
    def _tests(self) -> Counter[tuple[str, str]]:
        return _by_folder([(path, language) for path, language in self._code if is_test_file(path)])


def _by_folder(files: Sequence[tuple[str, str]]) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for (language, folder), count in Counter((language, dirname(path)) for path, language in files).items():
        for holder in (folder, *ancestors(folder)):
            counts[language, holder] += count
    return counts
